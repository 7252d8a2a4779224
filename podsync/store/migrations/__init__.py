"""Brings a database, new or an app's own, to the format that this release works with."""

from podsync.store.migrations.run import migrate
from podsync.store.migrations.step import Step
from podsync.store.migrations.version import FORMAT_VERSION, require_migrated

__all__ = ["FORMAT_VERSION", "Step", "migrate", "require_migrated"]
