"""Keeps a podcast catalogue in step with its feeds."""

__version__ = "1.0.0"
