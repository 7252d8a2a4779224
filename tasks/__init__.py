"""The Celery app. Each module of this package is loaded by itself, and holds thin tasks or hooks."""

import pkgutil
from importlib import import_module

from tasks.application import app

for _module in pkgutil.iter_modules(__path__):
    if _module.name != "__main__":
        import_module(f"{__name__}.{_module.name}")

__all__ = ["app"]
