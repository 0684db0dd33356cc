"""Files that users receive: the overwrite rule, and writers that take plain data."""
