"""Read table files and in-memory arrays as a ``Dataset``."""
