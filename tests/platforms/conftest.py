from contextlib import ExitStack, closing

import pytest

from tests.platforms.simulation import SimulatedFileSystem, write_tones


@pytest.fixture(autouse=True)
def _isolate_home(tmp_path, monkeypatch):
    monkeypatch.setenv("SONOMAP_HOME", str(tmp_path / "home"))


@pytest.fixture
def file_system(tmp_path, monkeypatch):
    return SimulatedFileSystem(monkeypatch, tmp_path)


@pytest.fixture
def samples(tmp_path):
    return write_tones(tmp_path / "Samples", "Kick.wav", "snare.wav", "loops/beat.wav")


@pytest.fixture
def start_server():
    """Serve a project until the test ends, and return the page's URL."""
    with ExitStack() as stack:
        yield lambda project: stack.enter_context(closing(project.show(browser=False))).url
