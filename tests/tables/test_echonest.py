"""Echo Nest analyses in JSON and HDF5."""

import json
import sys

import numpy as np
import pytest

import sonomap
from sonomap import SonomapError
from tests.support import generate_tone, write_audio

SEGMENTS = [
    {
        "start": start,
        "duration": duration,
        "confidence": 0.5,
        "loudness_start": -30,
        "loudness_max": loudness,
        "loudness_max_time": 0.1,
        "pitches": [0.25] * 12,
        "timbre": list(range(12)),
    }
    for start, duration, loudness in ((0, 1, -10), (1, 2, -20), (3, 6, -60))
]


@pytest.fixture
def analyses_directory(tmp_path):
    directory = tmp_path / "analyses"
    directory.mkdir()
    analysis = {"meta": {"artist": "A"}, "segments": SEGMENTS}
    (directory / "song.json").write_text(json.dumps(analysis))
    return directory


def test_echo_nest_json_gives_segment_statistics(analyses_directory):
    dataset = sonomap.build(analyses_directory, features="echonest").map().dataset
    assert dataset.ids == ["song.json"]
    assert dataset.matrix.shape == (1, 232)
    values = dict(zip(dataset.columns, dataset.matrix[0], strict=True))
    assert values["duration_median"] == 2
    assert values["loudness_max_mean"] == -30
    assert values["loudness_max_range"] == 50
    assert values["timbre_mean_5"] == 4


def test_json_that_is_not_an_analysis_is_skipped(analyses_directory):
    (analyses_directory / "other.json").write_text("[]")
    project = sonomap.build(analyses_directory, features="echonest")
    assert [entry["item"] for entry in project.status()["skipped"]] == ["other.json"]


def test_audio_cannot_join_a_project_of_analyses(analyses_directory, tmp_path):
    project = sonomap.build(analyses_directory, features="echonest")
    audio_path = write_audio(tmp_path / "audio" / "a.wav", generate_tone(440))
    with pytest.raises(SonomapError, match="holds a table"):
        sonomap.build(audio_path.parent, project.path, features="echonest")


def test_million_song_file_gives_the_same_values_as_json(analyses_directory):
    h5py = pytest.importorskip("h5py", reason="needs h5py: make test EXTRAS=deep,cluster,hdf5")
    field_names = [name for name in SEGMENTS[0] if name != "duration"]
    offset_columns = [(f"idx_segments_{name}", "i4") for name in field_names]
    song_dtype = [("track_id", "S4"), ("duration", "f8"), *offset_columns]
    songs = [(f"TR{index}", 9, *[3 * index] * len(field_names)) for index in range(2)]
    tag_dtype = [("artist_name", "S4"), ("title", "S4")]
    with h5py.File(analyses_directory / "two.h5", "w") as file:
        for name in field_names:
            file[f"analysis/segments_{name}"] = [segment[name] for segment in SEGMENTS * 2]
        file["analysis/songs"] = np.array(songs, song_dtype)
        file["metadata/songs"] = np.array([("B", "T")] * 2, tag_dtype)

    dataset = sonomap.build(analyses_directory, features="echonest").map().dataset
    assert dataset.ids == ["song.json", "TR0", "TR1"]
    assert dataset.metadata["artist"].tolist() == ["A", "B", "B"]
    assert (dataset.matrix == dataset.matrix[0]).all()


def test_hdf5_file_without_h5py_names_the_extra(analyses_directory, monkeypatch):
    monkeypatch.setitem(sys.modules, "h5py", None)
    (analyses_directory / "song.h5").touch()
    with pytest.raises(SonomapError, match=r'pip install "\.\[hdf5\]"'):
        sonomap.build(analyses_directory, features="echonest")
