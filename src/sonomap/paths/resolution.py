"""Converting the paths that users give to canonical absolute paths."""

import os
from collections.abc import Sequence

from sonomap.errors import NotFoundError
from sonomap.paths.spelling import PathSpellings

AnyPath = str | os.PathLike[str]  # not a `type` alias, because option types are read at run time


def is_path(source: object) -> bool:
    """Return whether ``source`` is one or more paths, as opposed to data in memory."""
    elements = source if isinstance(source, list | tuple) and source else [source]
    return all(isinstance(element, str | os.PathLike) for element in elements)


def resolve_path(path: AnyPath) -> str:
    """Return the absolute path, with ``~`` and symbolic links expanded."""
    return os.path.realpath(os.path.expanduser(path))


def resolve_paths(paths: AnyPath | Sequence[AnyPath]) -> list[str]:
    """Resolve one path or several, and remove duplicates in any spelling."""
    if isinstance(paths, str | os.PathLike):
        paths = [paths]
    spellings = PathSpellings()
    return list(dict.fromkeys(spellings.intern_path(resolve_path(path)) for path in paths))


def resolve_existing_paths(paths: AnyPath | Sequence[AnyPath]) -> list[str]:
    """Resolve as ``resolve_paths`` does, and raise ``NotFoundError`` if a path is missing."""
    resolved_paths = resolve_paths(paths)
    for path in resolved_paths:
        if not os.path.exists(path):
            raise NotFoundError(
                f"{path} does not exist: check the path, and that its drive is connected."
            )
    return resolved_paths


def is_unreachable(path: str) -> bool:
    """Return whether ``path`` is absent, or is empty as the mount point of an absent drive is."""
    try:
        with os.scandir(path) as entries:
            return next(entries, None) is None
    except OSError:
        return not os.path.exists(path)
