"""The selection, imputation and scaling of features."""

import numpy as np
import pandas as pd
import pytest

from sonomap import read_table
from sonomap.dataset import Clip
from sonomap.errors import InputError
from tests.support import generate_tone, write_audio

CSV_WITH_EMPTY_CELLS = "a,b\n1,10\n,20\n5,NA\n"
MATRIX = np.random.default_rng(0).normal(5, [1, 100], (50, 2)).astype(np.float32)
STANDARDIZED_MATRIX = (MATRIX - MATRIX.mean(axis=0)) / MATRIX.std(axis=0)


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "n": range(9),
            "userId": rng.permutation(9),
            "x": rng.random(9),
            "y": rng.random(9),
            "Class": [1, 2, 3] * 3,
        }
    )


def test_counters_ids_and_labels_are_not_features(frame):
    assert read_table(frame).columns == ["x", "y"]


def test_selected_columns_are_logged(frame, caplog):
    read_table(frame)
    assert "Using 2 columns (x, y), standardised" in caplog.text


def test_columns_option_overrides_detection(frame):
    assert read_table(frame, columns="n,y").columns == ["n", "y"]


def test_dropped_column_becomes_metadata(frame):
    assert list(read_table(frame, drop=["x"]).metadata) == ["n", "userId", "x", "Class"]


def test_table_without_numeric_columns_is_rejected(read_csv):
    with pytest.raises(InputError, match="measurements"):
        read_csv("name,kind\nx,y\n")


def test_empty_cells_are_filled_with_median(read_csv):
    assert read_csv(CSV_WITH_EMPTY_CELLS).matrix.tolist() == [[1, 10], [3, 20], [5, 15]]


def test_empty_cell_count_is_logged(read_csv, caplog):
    read_csv(CSV_WITH_EMPTY_CELLS)
    assert "2 empty cells" in caplog.text


def test_infinite_value_is_rejected(read_csv):
    with pytest.raises(InputError, match="Row 1 of 'b'"):
        read_csv("a,b\n1,2\n3,inf\n")


def test_array_is_not_standardized():
    np.testing.assert_array_equal(read_table(MATRIX).standardized(), MATRIX)


@pytest.mark.parametrize("name", ["a.npy", "a.npz", "a.parquet"])
def test_array_file_is_not_standardized(tmp_path, name):
    np.save(tmp_path / "a.npy", MATRIX)
    np.savez(tmp_path / "a.npz", X=MATRIX, y=np.arange(50) % 2)
    pd.DataFrame({"embedding": list(MATRIX), "year": 2000}).to_parquet(tmp_path / "a.parquet")
    np.testing.assert_array_equal(read_table(tmp_path / name).standardized(), MATRIX)


def test_scale_option_standardizes_array():
    dataset = read_table(MATRIX, scale="standard")
    assert np.allclose(dataset.standardized(), STANDARDIZED_MATRIX, atol=1e-4)


def test_named_columns_with_large_offset_are_standardized():
    dataset = read_table(pd.DataFrame(MATRIX.astype(float) + 1e10, columns=["a", "b"]))
    assert np.allclose(dataset.standardized(), STANDARDIZED_MATRIX, atol=1e-4)


def test_existing_audio_paths_become_clips(read_csv, tmp_path):
    audio_path = write_audio(tmp_path / "audio" / "a.wav", generate_tone(440))
    dataset = read_csv("file,v\naudio/a.wav,1\naudio/missing.wav,2\n")
    assert dataset.clips == [Clip(str(audio_path), 0, None), None]
