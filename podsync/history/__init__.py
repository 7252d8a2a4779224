"""Filling in the episodes that a feed no longer lists."""
