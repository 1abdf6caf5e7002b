"""Marbled: secure multi-party computation with a dishonest majority."""

__version__ = "0.1.0"
