"""Flower with queue ages, closed to strangers. It leans on Flower's internals, so its version is pinned."""
