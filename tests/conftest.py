import os
import shutil
import signal
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

lazy import sonomap
lazy from sonomap.demo import write_demo_library
lazy from tests.support import run_python

# Each test process has its own Numba cache: two that compile one of librosa's gufuncs at once can
# leave one that crashes whoever reads it (https://github.com/numba/numba/issues/10128).
os.environ["NUMBA_CACHE_DIR"] = os.path.join(
    tempfile.gettempdir(),
    "sonomap-numba",
    os.environ.get("PYTEST_XDIST_WORKER", "gw0"),
)

# A shell's background job ignores SIGINT, and the commands that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def isolate_home_directory(tmp_path_factory):
    os.environ["SONOMAP_HOME"] = str(tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    """96 synthesised sounds in seven directories. Tests must not change it."""
    return write_demo_library(tmp_path_factory.mktemp("sounds") / "library", variant_count=6)


@pytest.fixture
def library_copy(library, tmp_path):
    return Path(shutil.copytree(library, tmp_path / "library"))


@pytest.fixture
def project(library, tmp_path):
    return sonomap.build(library, tmp_path / "project")


@pytest.fixture(scope="session")
def reference_directory():
    """SONOMAP_REFERENCE, which has real audio in data/ and generators in tools/."""
    directory = Path(os.environ.get("SONOMAP_REFERENCE", "-"))
    if not directory.is_dir():
        pytest.skip("SONOMAP_REFERENCE is not set")
    return directory


@pytest.fixture(scope="session")
def awkward_library(reference_directory, tmp_path_factory):
    directory = tmp_path_factory.mktemp("sounds") / "awkward"
    run_python(reference_directory / "tools" / "make_awkward_library.py", directory)
    return directory
