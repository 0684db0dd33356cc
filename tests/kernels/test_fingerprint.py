"""The regular expression that finds imports, against Python's parser."""

import ast
from pathlib import Path

import sonomap
from sonomap.kernels.fingerprint import find_dependencies

PACKAGE_DIRECTORY = Path(sonomap.__file__).parent


def iterate_global_imports(node):
    """Yield the import statements under ``node`` that bind a global at run time."""
    for child in ast.iter_child_nodes(node):
        is_typing_only = isinstance(child, ast.If) and ast.unparse(child.test) == "TYPE_CHECKING"
        if isinstance(child, ast.Import | ast.ImportFrom):
            yield child
        elif not is_typing_only and not isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef):
            yield from iterate_global_imports(child)


def parse_imported_modules(path):
    module_names = set()
    for statement in iterate_global_imports(ast.parse(path.read_bytes())):
        if isinstance(statement, ast.Import):
            module_names.update(alias.name for alias in statement.names)
            continue
        assert statement.level == 0, f"the fingerprint ignores the relative import in {path}"
        module_names.add(statement.module)
        module_names.update(f"{statement.module}.{alias.name}" for alias in statement.names)
    return module_names


def test_dependencies_of_each_kernel_are_closed_under_import():
    paths_by_module = {}
    for path in PACKAGE_DIRECTORY.rglob("*.py"):
        parts = path.relative_to(PACKAGE_DIRECTORY.parent).with_suffix("").parts
        paths_by_module[".".join(parts).removesuffix(".__init__")] = path
    imports = {path: parse_imported_modules(path) for path in paths_by_module.values()}
    kernel_paths = [path for path, names in imports.items() if "sonomap.kernels.jit" in names]
    assert paths_by_module["sonomap.embed.tsne.forces"] in kernel_paths

    for kernel_path in kernel_paths:
        dependencies = find_dependencies(kernel_path)
        module_names = set().union(*(imports[path] for path in dependencies))
        expected = {paths_by_module[name] for name in module_names & paths_by_module.keys()}
        assert dependencies == expected | {kernel_path}
