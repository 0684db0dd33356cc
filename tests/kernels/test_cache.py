"""The cache of compiled kernels, tested in subprocesses on a copy of the package."""

import json
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

import sonomap
from tests.support import run_python

PACKAGE_DIRECTORY = Path(sonomap.__file__).parent
SAMPLE_SOURCES = {
    "sample_constants.py": "OFFSET = 10\n",
    "sample_unrelated.py": "VALUE = 1\n",
    "sample_reexport.py": "from sonomap.sample_constants import OFFSET\n",
    "sample_helpers.py": """
from sonomap.kernels.jit import kernel_helper

@kernel_helper
def scale_value(x):
    return 2 * x
""",
    "sample_kernel.py": """
from sonomap.kernels.jit import kernel
from sonomap.sample_helpers import scale_value
from sonomap.sample_reexport import OFFSET

@kernel
def transform_value(x):
    return scale_value(x) + OFFSET
""",
}
SCRIPT = """
import json, os, sys

def deny_writes(event, arguments):
    if event == "os.mkdir" or event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR):
        raise PermissionError("read-only file system")

{before_import}
from sonomap.sample_kernel import transform_value
{before_call}
value = transform_value({argument})
print(json.dumps([value, bool(transform_value.stats.cache_hits)]))
"""
# File modes do not restrict root, so an audit hook simulates a read-only file system.
DENY_WRITES = "sys.addaudithook(deny_writes)"


@dataclass(frozen=True)
class KernelResult:
    value: float
    cache_hit: bool


@dataclass(frozen=True)
class PackageCopy:
    directory: Path

    def run_kernel(self, argument=1, *, before_import="", before_call=""):
        script = SCRIPT.format(
            argument=argument, before_import=before_import, before_call=before_call
        )
        environment = os.environ | {"PYTHONPATH": str(self.directory.parent)}
        environment.pop("NUMBA_CACHE_DIR", None)
        # -B: bytecode would hide an edit that keeps a file's size, within the same second.
        result = run_python("-B", "-W", "error", "-c", script, env=environment)
        assert result.stderr == ""
        return KernelResult(*json.loads(result.stdout))

    def edit_source(self, name, old, new):
        path = self.directory / name
        source = path.read_text("utf-8")
        assert old in source
        path.write_text(source.replace(old, new), "utf-8")

    def list_entries(self):
        return sorted(self.directory.glob("__pycache__/*.nb?"))


@pytest.fixture(scope="module")
def compiled_package(tmp_path_factory):
    directory = tmp_path_factory.mktemp("compiled") / "sonomap"
    ignore = shutil.ignore_patterns("__pycache__", "page")
    shutil.copytree(PACKAGE_DIRECTORY, directory, ignore=ignore)
    for name, source in SAMPLE_SOURCES.items():
        (directory / name).write_text(source)
    assert PackageCopy(directory).run_kernel() == KernelResult(12, cache_hit=False)
    return directory


@pytest.fixture
def package(compiled_package, tmp_path):
    """A package whose cache holds the sample kernel, compiled for an integer."""
    return PackageCopy(shutil.copytree(compiled_package, tmp_path / "sonomap"))


def test_unchanged_kernel_is_loaded_without_the_compiler(package):
    check_at_exit = """
import atexit
atexit.register(lambda: "scipy.linalg" in sys.modules and print("imported", file=sys.stderr))"""
    assert package.run_kernel(before_import=check_at_exit) == KernelResult(12, cache_hit=True)


def test_each_signature_has_its_own_entry(package):
    assert package.run_kernel(0.25) == KernelResult(10.5, cache_hit=False)
    assert package.run_kernel(0.25) == KernelResult(10.5, cache_hit=True)
    assert package.run_kernel(1) == KernelResult(12, cache_hit=True)


@pytest.mark.parametrize(
    ("name", "old", "new", "expected_value"),
    [
        ("sample_kernel.py", "+ OFFSET", "- OFFSET", -8),
        ("sample_helpers.py", "2 * x", "3 * x", 13),
        ("sample_constants.py", "10", "20", 22),
        ("kernels/jit.py", "nogil=True", "nogil=False", 12),
    ],
)
def test_edited_dependency_replaces_the_entry(package, name, old, new, expected_value):
    package.edit_source(name, old, new)
    assert package.run_kernel() == KernelResult(expected_value, cache_hit=False)
    assert len(package.list_entries()) == 1


def test_edited_unrelated_module_keeps_the_entry(package):
    package.edit_source("sample_unrelated.py", "1", "2")
    assert package.run_kernel() == KernelResult(12, cache_hit=True)


def test_library_upgrade_replaces_the_entry(package):
    upgrade = "import numba, llvmlite; llvmlite.__version__ += '.post1'"
    assert package.run_kernel(before_import=upgrade) == KernelResult(12, cache_hit=False)
    assert len(package.list_entries()) == 1


def test_upgrade_during_a_run_does_not_store_old_code_under_the_new_key(package):
    constants_path = str(package.directory / "sample_constants.py")
    upgrade = f"import pathlib; pathlib.Path({constants_path!r}).write_text('OFFSET = 20')"
    assert package.run_kernel(0.5, before_call=upgrade).value == 11
    assert package.run_kernel(0.5).value == 21


def test_save_deletes_stale_entries_and_nothing_else(package):
    cache_directory = package.directory / "__pycache__"
    stale_names = {
        "sample_kernel.transform_value-6.py311.nbi",
        "sample_kernel.transform_value-6.py311.1.nbc",
        "removed_module.0123.function.4567.nbc",
    }
    other_names = {"sample_helpers.0123.function.4567.nbc", "sample_kernel.cpython-315.pyc"}
    for name in stale_names | other_names:
        (cache_directory / name).touch()
    package.run_kernel(0.5)
    remaining_names = {path.name for path in cache_directory.iterdir()}
    assert remaining_names.isdisjoint(stale_names)
    assert remaining_names >= other_names


def overwrite_machine_code(content):
    """Damage the bytes in the middle, which leaves a valid pickle."""
    offset = len(content) // 2
    return content[:offset] + b"\xcc" * 8 + content[offset + 8 :]


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(lambda content: b"", id="empty"),
        pytest.param(lambda content: content[: len(content) // 2], id="truncated"),
        pytest.param(lambda content: bytes(len(content)), id="zeroed"),
        pytest.param(overwrite_machine_code, id="corrupt"),
    ],
)
def test_damaged_entry_is_a_miss_and_is_rewritten(package, damage):
    [entry] = package.list_entries()
    entry.write_bytes(damage(entry.read_bytes()))
    assert package.run_kernel() == KernelResult(12, cache_hit=False)
    assert package.run_kernel() == KernelResult(12, cache_hit=True)


def test_entry_that_cannot_be_opened_is_a_miss(package):
    [entry] = package.list_entries()
    entry.unlink()
    entry.mkdir()
    assert package.run_kernel() == KernelResult(12, cache_hit=False)


@pytest.mark.parametrize("phase", ["before_import", "before_call"])
def test_kernel_runs_on_a_read_only_file_system(package, phase):
    entries = package.list_entries()
    assert package.run_kernel(0.5, **{phase: DENY_WRITES}) == KernelResult(11, cache_hit=False)
    assert package.list_entries() == entries
