"""Hash the source files that a kernel's machine code can depend on.

Numba inlines helpers and freezes global constants. Both reach a kernel through its module's
imports, so the dependencies are that module and its transitive imports within the package.
"""

import re
from functools import cache
from pathlib import Path

import xxhash

_IMPORT_ROOT = Path(__file__).parents[2]
# Only unindented imports count: one inside a function defines no global. Every process that uses
# a kernel pays for this search, and ast.parse is far slower. A test compares the two.
_IMPORT_PATTERN = re.compile(
    r"^(?:lazy )?(?:from|import) (?P<module>sonomap[\w.]*)(?: import (?P<names>\([^)]*\)|.*))?",
    re.MULTILINE,
)


@cache
def _read_source(path: Path) -> str:
    """Read ``path`` once a process, as Python imports it once, so later edits are not seen."""
    return path.read_text("utf-8")


@cache
def _find_source(module_name: str) -> Path | None:
    """Return the file of ``module_name``, or None if the name is not that of a module."""
    stem = _IMPORT_ROOT.joinpath(*module_name.split("."))
    candidates = (stem / "__init__.py", stem.with_name(f"{stem.name}.py"))
    return next((path for path in candidates if path.is_file()), None)


@cache
def _find_direct_imports(path: Path) -> frozenset[Path]:
    module_names = []
    for statement in _IMPORT_PATTERN.finditer(_read_source(path)):
        module_name = statement["module"]
        module_names.append(module_name)
        # "from package import name" may name a submodule.
        for name in re.findall(r"\w+", statement["names"] or ""):
            module_names.append(f"{module_name}.{name}")
    return frozenset(filter(None, map(_find_source, module_names)))


def find_dependencies(path: Path) -> set[Path]:
    """Return ``path`` and the files of all sonomap modules that it imports, transitively."""
    dependencies = {path}
    pending = [path]
    while pending:
        unvisited = _find_direct_imports(pending.pop()) - dependencies
        dependencies.update(unvisited)
        pending.extend(unvisited)
    return dependencies


@cache
def compute_source_fingerprint(path: Path) -> str:
    """Return a hexadecimal hash of the contents of ``find_dependencies(path)``."""
    sources = [_read_source(dependency) for dependency in sorted(find_dependencies(path))]
    return xxhash.xxh3_64_hexdigest("\0".join(sources).encode())
