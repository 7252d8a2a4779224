"""Brings a database, new or an app's own, to the format that this release works with."""

from podsync.store.migrations.record import FORMAT_VERSION, require_migrated
from podsync.store.migrations.run import migrate
from podsync.store.migrations.step import Step

__all__ = ["FORMAT_VERSION", "Step", "migrate", "require_migrated"]
