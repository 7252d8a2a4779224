"""The collections and their indexes. Every document in a module of this package is found by itself."""

import pkgutil
from importlib import import_module

from podsync.store.documents.base import NOT_BLANK, Base, Record, index_models
from podsync.store.documents.episodes import Episode, Event, JournalPart
from podsync.store.documents.podcasts import Favorite, Podcast

for _module in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")

DOCUMENTS: list[type[Base]] = Base.__subclasses__()

__all__ = [
    "DOCUMENTS",
    "NOT_BLANK",
    "Base",
    "Episode",
    "Event",
    "Favorite",
    "JournalPart",
    "Podcast",
    "Record",
    "index_models",
]
