import pandas as pd
import pytest

import sonomap
from tests.support import generate_blobs, generate_tone, write_audio


@pytest.fixture(autouse=True)
def home_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("SONOMAP_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def build_table(tmp_path):
    """Return a function that builds a project from 12 rows with the given metadata columns."""

    def build_project(metadata=None, name="table.csv", **options):
        frame = pd.DataFrame(generate_blobs(12, 3)[0]).add_prefix("f").assign(**metadata or {})
        frame.to_csv(tmp_path / name, index=False)
        return sonomap.build(tmp_path / name, method="pca", **options)

    return build_project


@pytest.fixture
def recordings(tmp_path):
    return [
        write_audio(tmp_path / "audio" / f"C#{index}.wav", generate_tone(200 + 50 * index, 0.2))
        for index in range(12)
    ]


@pytest.fixture
def playlist(build_table, recordings):
    project = build_table({"path": list(map(str, recordings))})
    return project.playlist_walk(project.map().ids[0], length=4, seed=0)
