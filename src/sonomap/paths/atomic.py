"""Writing a file so that a failure leaves its previous content intact."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sonomap.errors import UsageError
from sonomap.paths.resolution import AnyPath, resolve_path


@contextmanager
def write_atomically(path: AnyPath) -> Iterator[Path]:
    """Yield a temporary path with the same suffix, which replaces ``path`` on success."""
    target = Path(resolve_path(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    if target.is_dir():
        raise UsageError(f"{target} is a directory: give the name of a file.")
    temporary_path = target.with_name(f".partial-{os.urandom(6).hex()}{target.suffix}")
    try:
        yield temporary_path
        temporary_path.replace(target)
    except OSError as error:
        if error.filename in (temporary_path, str(temporary_path)):
            error.filename = str(target)  # the user does not know the temporary name
            error.filename2 = None
        raise
    finally:
        temporary_path.unlink(missing_ok=True)
