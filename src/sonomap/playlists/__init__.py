"""Paths and random walks through the nearest-neighbor graph, on plain arrays."""
