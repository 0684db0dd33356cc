"""Each feature set computes what it computed in release 0.1.

Stored vectors are compared with new ones, so a changed formula requires a new name for the feature
set, or a migration.
"""

import functools

import numpy as np
import pytest
import soundfile

from tests.audio.ebur128 import measure_reference_loudness
from tests.compatibility import golden_sounds

# docs/format.md relates each tolerance to the differences measured between instruction sets.
FEATURE_TOLERANCE = 2e-3
DISTANCE_TOLERANCE = 2e-4
DESCRIPTOR_TOLERANCE = 2e-4
# The lasso solver stops early, and its order of updates depends on the SIMD width.
SPARSE_TOLERANCE = 2e-2
# A fraction of the median column magnitude. A column near zero is mostly rounding error.
MIN_COLUMN_SCALE = 1e-2

DENSE_CASE_NAMES = [name for name in golden_sounds.CASE_NAMES if name != "sparse"]

for_each_case = pytest.mark.parametrize("case_name", golden_sounds.CASE_NAMES)
for_each_slicing = pytest.mark.parametrize("case_name", golden_sounds.SLICE_OPTIONS)
# Descriptors are computed with the default feature set, for whole files and for slices.
for_each_descriptor_case = pytest.mark.parametrize("case_name", ["timbre", "slices"])


@pytest.fixture(scope="module")
def golden():
    with np.load(golden_sounds.GOLDEN_DIRECTORY / "golden.npz") as arrays:
        return dict(arrays)


@pytest.fixture(scope="module")
def sound_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("golden") / "sounds"
    golden_sounds.write_golden_sounds(directory)
    return directory


@pytest.fixture(scope="module")
def extract_dataset(sound_directory, tmp_path_factory):
    @functools.cache
    def extract_once(case_name):
        scratch_directory = tmp_path_factory.mktemp(case_name)
        return golden_sounds.extract_case(case_name, sound_directory, scratch_directory)

    return extract_once


def test_synthesized_sounds_are_the_captured_ones(sound_directory, golden):
    assert golden_sounds.compute_sound_digests(sound_directory) == list(golden["sound_digests"])


@for_each_case
def test_item_ids_match(extract_dataset, golden, case_name):
    assert list(extract_dataset(case_name).ids) == list(golden[f"{case_name}/ids"])


@for_each_case
def test_column_names_match(extract_dataset, golden, case_name):
    assert list(extract_dataset(case_name).columns) == list(golden[f"{case_name}/columns"])


@pytest.mark.parametrize("case_name", DENSE_CASE_NAMES)
def test_vectors_match(extract_dataset, golden, case_name):
    """Each error is relative to the largest magnitude in its column."""
    dataset = extract_dataset(case_name)
    expected = golden[f"{case_name}/matrix"]
    magnitudes = np.abs(expected).max(axis=0)
    scales = np.maximum(magnitudes, MIN_COLUMN_SCALE * np.median(magnitudes))
    errors = np.abs(dataset.matrix - expected) / scales
    row, column = np.unravel_index(errors.argmax(), errors.shape)
    assert errors.max() <= FEATURE_TOLERANCE, f"{dataset.columns[column]} of {dataset.ids[row]}"


def test_sparse_vectors_match(extract_dataset, golden):
    """Each error is relative to the vector's norm, because similar atoms can trade weight."""
    expected = golden["sparse/matrix"]
    errors = np.linalg.norm(extract_dataset("sparse").matrix - expected, axis=1)
    np.testing.assert_array_less(errors / np.linalg.norm(expected, axis=1), SPARSE_TOLERANCE)


@for_each_case
def test_standardized_distances_match(extract_dataset, golden, case_name):
    """The distances also depend on each column group's weight and minimum deviation."""
    actual = _compute_pairwise_distances(extract_dataset(case_name).standardized())
    expected = _compute_pairwise_distances(golden[f"{case_name}/standardized"])
    tolerance = SPARSE_TOLERANCE if case_name == "sparse" else DISTANCE_TOLERANCE
    np.testing.assert_allclose(actual, expected, rtol=tolerance)


@for_each_descriptor_case
@pytest.mark.parametrize(
    "descriptor", ["seconds", "brightness", "noisiness", "pitch", "tempo", "highlight"]
)
def test_numeric_descriptor_matches(extract_dataset, golden, case_name, descriptor):
    np.testing.assert_allclose(
        extract_dataset(case_name).metadata[descriptor],
        golden[f"{case_name}/metadata/{descriptor}"],
        rtol=DESCRIPTOR_TOLERANCE,
    )


@for_each_descriptor_case
def test_loudness_matches_ffmpeg(extract_dataset, case_name):
    """The values of release 0.1 were wrong for treble and surround, so they are no reference."""
    dataset = extract_dataset(case_name)
    rows = np.flatnonzero(dataset.metadata["seconds"] >= 0.4)  # FFmpeg needs one whole window
    expected = []
    for path, start, end in (dataset.clips[row] for row in rows):
        samples, rate = soundfile.read(path)
        span = slice(round(start * rate), None if end is None else round(end * rate))
        expected.append(measure_reference_loudness(samples[span], rate))
    np.testing.assert_allclose(dataset.metadata["loudness"][rows], expected, rtol=0, atol=0.1)


@for_each_descriptor_case
@pytest.mark.parametrize("descriptor", ["key", "kind"])
def test_categorical_descriptor_matches(extract_dataset, golden, case_name, descriptor):
    values = extract_dataset(case_name).metadata[descriptor]
    assert list(values) == list(golden[f"{case_name}/metadata/{descriptor}"])


@for_each_slicing
@pytest.mark.parametrize("column", ["start", "seconds"])
def test_slice_boundaries_match(extract_dataset, golden, case_name, column):
    values = extract_dataset(case_name).metadata[column]
    np.testing.assert_allclose(values, golden[f"{case_name}/metadata/{column}"], rtol=0, atol=1e-9)


def _compute_pairwise_distances(matrix):
    return np.linalg.norm(matrix[:, np.newaxis] - matrix, axis=2)
