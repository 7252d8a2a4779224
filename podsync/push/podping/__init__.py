"""Follows Podping on the Hive blockchain. `docs/push.md` has the rules."""
