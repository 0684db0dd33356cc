"""Generators of the fixtures. They run under release 0.1 only: see ``docs/format.md``."""
