"""Brings a database, new or an app's own, to the format that this release works with."""

from podsync.store.migrations.indexes import pending_index_steps
from podsync.store.migrations.record import FORMAT_VERSION, require_migrated
from podsync.store.migrations.run import migrate, migrate_patiently
from podsync.store.migrations.step import Step

__all__ = [
    "FORMAT_VERSION",
    "Step",
    "migrate",
    "migrate_patiently",
    "pending_index_steps",
    "require_migrated",
]
