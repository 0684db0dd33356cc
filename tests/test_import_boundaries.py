"""The tests and the benchmarks are independent. What both need is in ``devtools``."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def find_imported_packages(path):
    """Return the top-level packages of the absolute imports in the module at ``path``."""
    module_names = []
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            module_names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.level == 0:
            module_names.append(node.module)
    return {name.partition(".")[0] for name in module_names}


@pytest.mark.parametrize(
    ("directory", "forbidden_packages"),
    [
        ("tests", {"benchmarks"}),
        ("benchmarks", {"tests"}),
        ("devtools", {"benchmarks", "tests"}),
        ("src", {"benchmarks", "devtools", "tests"}),
    ],
    ids=["tests", "benchmarks", "devtools", "src"],
)
def test_directory_imports_no_forbidden_package(directory, forbidden_packages):
    paths = list((ROOT / directory).rglob("*.py"))
    assert paths
    assert [path for path in paths if find_imported_packages(path) & forbidden_packages] == []
