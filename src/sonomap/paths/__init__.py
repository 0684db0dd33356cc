"""Resolving paths, writing files atomically, and the differences between file systems."""

from sonomap.paths.atomic import write_atomically
from sonomap.paths.resolution import (
    AnyPath,
    is_path,
    is_unreachable,
    resolve_existing_paths,
    resolve_path,
    resolve_paths,
)

__all__ = [
    "AnyPath",
    "is_path",
    "is_unreachable",
    "resolve_existing_paths",
    "resolve_path",
    "resolve_paths",
    "write_atomically",
]
