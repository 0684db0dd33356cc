"""Helpers that the tests and the benchmarks share. They are not part of the wheel."""
