"""Finding a project from its directory, or from a source that it was built from."""

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from platformdirs import user_data_path

from sonomap.errors import NotFoundError, Operation, SonomapError
from sonomap.paths import AnyPath, resolve_path, write_atomically
from sonomap.paths.placeholders import is_placeholder
from sonomap.paths.spelling import PathSpellings
from sonomap.storage.store import DATABASE_NAME, Store

_MAX_NAME_LENGTH = 40


def get_home_directory() -> Path:
    """Return ``SONOMAP_HOME``, or else sonomap's directory in the user's data directory."""
    return Path(resolve_path(os.environ.get("SONOMAP_HOME") or user_data_path("sonomap", False)))


def is_project(path: AnyPath) -> bool:
    return os.path.isfile(os.path.join(path, DATABASE_NAME))


def get_default_directory(sources: Sequence[str]) -> Path:
    name = re.sub(r"[^\w-]+", "-", os.path.basename(min(sources))).strip("-")[:_MAX_NAME_LENGTH]
    return get_home_directory() / "projects" / f"{name or 'source'}-{_hash_paths(sources)}"


def iterate_default_directories(sources: Sequence[str]) -> Iterator[Path]:
    """Yield the default directory, and then the alternatives for when it is in use."""
    directory = get_default_directory(sources)
    yield directory
    for number in count(2):
        yield directory.with_name(f"{directory.name}-{number}")


def restrict_home_directory() -> None:
    """Close the default projects and the links to other users, including release 0.1's."""
    for name in ("projects", "sources"):
        with suppress(OSError):  # a project elsewhere works without them
            directory = get_home_directory() / name
            directory.mkdir(parents=True, exist_ok=True)
            directory.chmod(0o700)


def link_sources(sources: Sequence[str], directory: Path) -> None:
    """From now on, let each of ``sources`` stand for the project in ``directory``."""
    for source in sources:
        if find_linked_project(source) != directory:
            # A failure loses only a shorthand.
            with suppress(OSError), write_atomically(_get_link_path(source)) as link_path:
                link_path.write_bytes(os.fsencode(directory))


def find_linked_project(source: str) -> Path | None:
    """Return the project that ``source``, in this spelling, was last built into."""
    with suppress(OSError):
        directory = Path(os.fsdecode(_get_link_path(source).read_bytes()))
        if is_project(directory):
            return directory
    directory = get_default_directory([source])
    return directory if is_project(directory) else None


def adopt_known_spellings(sources: Sequence[str]) -> list[str]:
    """Spell each of ``sources`` as it was spelled when a project was built from it.

    Default directories and links are named by a digest of that spelling. A spelling that already
    has a project is kept, because release 0.1 made one project for each.
    """
    unknown_sources = {source for source in sources if find_linked_project(source) is None}
    if not unknown_sources or is_project(get_default_directory(sources)):
        return list(sources)
    spellings = PathSpellings(path for paths in load_known_projects().values() for path in paths)
    return [
        (spellings.find_spelling(source) or source) if source in unknown_sources else source
        for source in sources
    ]


def find_project_by_source(source: str) -> Path | None:
    """Return the project that ``source``, in any spelling, was last built into."""
    return find_linked_project(adopt_known_spellings([source])[0])


def load_known_projects() -> dict[Path, list[str]]:
    """Return the source paths of each default or linked project, by directory."""
    home = get_home_directory()
    directories = {path.parent for path in home.glob(f"projects/*/{DATABASE_NAME}")}
    for link_path in home.glob("sources/*"):
        with suppress(OSError):
            directories.add(Path(os.fsdecode(link_path.read_bytes())))
    source_paths = {}
    for directory in sorted(directories):
        if not is_placeholder(str(directory / DATABASE_NAME)):
            # An unrelated project that cannot be read must not fail this lookup.
            with suppress(OSError, SonomapError):
                source_paths[directory] = Store(directory).load_source_paths()
    return source_paths


def find_project(project_or_source: AnyPath) -> Path:
    """Return the directory of a project, given that or a source that it was built from."""
    path = resolve_path(project_or_source)
    if is_project(path):
        return Path(path)
    if directory := find_project_by_source(path):
        return directory
    raise NotFoundError(
        t"{path} is neither a project nor the source of one: run {Operation('build')} on it first."
    )


def _get_link_path(source: str) -> Path:
    return get_home_directory() / "sources" / _hash_paths([source])


def _hash_paths(paths: Sequence[str]) -> str:
    return hashlib.sha256(b"\0".join(sorted(map(os.fsencode, paths)))).hexdigest()[:12]
