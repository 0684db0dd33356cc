"""The Free Music Archive's ``echonest.csv``."""

import numpy as np
import pandas as pd
import pytest

from sonomap import read_table


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    names = [("echonest", "audio_features", "tempo"), ("echonest", "metadata", "artist_name")]
    names += [("echonest", "temporal_features", f"{index:03}") for index in range(224)]
    rows = [[120.0, "A, B", *np.arange(224.0) + offset] for offset in range(3)]
    track_ids = pd.Index([2, 5, 9], name="track_id")
    path = tmp_path_factory.mktemp("fma") / "echonest.csv"
    pd.DataFrame(rows, track_ids, pd.MultiIndex.from_tuples(names)).to_csv(path)
    return read_table(path)


def test_track_ids_name_rows(dataset):
    assert dataset.ids == ["2", "5", "9"]


def test_temporal_features_are_named_columns(dataset):
    assert dataset.columns[200] == "loudness_max_time_mean"
    assert dataset.matrix[1, 200] == 201


def test_scaling_plan_covers_all_columns(dataset):
    assert dataset.standardized().shape == (3, 224)


def test_artist_is_metadata(dataset):
    assert dataset.metadata["artist"][0] == "A, B"
