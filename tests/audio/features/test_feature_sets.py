"""Properties that every built-in feature set has."""

import librosa
import numpy as np
import pytest

import sonomap
from sonomap.audio.chunks import AudioChunk, ChunkBatch
from sonomap.audio.features import FEATURE_SETS, get_feature_set
from sonomap.audio.pipeline.analysis import AnalysisConfig
from sonomap.audio.pipeline.worker import analyze_batch
from tests.audio.features import librosa_reference
from tests.audio.features.signals import generate_music
from tests.support import SAMPLE_RATE, generate_noise, write_audio

COLUMN_COUNTS = frozendict(
    {"timbre": 218, "dupont": 112, "sturm": 1150, "sturm-mean": 115, "echonest": 232, "sparse": 225}
)


@pytest.mark.parametrize(
    ("name", "rate", "compute_reference"),
    [
        ("dupont", 32_000, librosa_reference.compute_dupont),
        ("sturm", 22_050, librosa_reference.compute_sturm),
        ("echonest", 22_050, librosa_reference.compute_echonest),
    ],
)
def test_every_column_matches_librosa(name, rate, compute_reference):
    samples = librosa.resample(generate_music(30), orig_sr=SAMPLE_RATE, target_sr=rate)
    chunk = AudioChunk(samples.astype(np.float32), rate)
    feature_set = get_feature_set(name)
    actual = feature_set.combine_summaries(list(feature_set.summarize_batch(ChunkBatch([chunk]))))
    np.testing.assert_allclose(actual, compute_reference(chunk.samples), rtol=2e-3, atol=2e-3)


@pytest.fixture(scope="module", params=FEATURE_SETS)
def extraction(request, tmp_path_factory):
    """The name of a set, and its dataset of five sounds from 0.1 ms to 47 s."""
    directory = tmp_path_factory.mktemp("durations")
    for seconds in (0.0001, 0.005, 0.4, 29.99, 47):
        write_audio(directory / f"{seconds}.wav", generate_noise(seconds))
    return request.param, sonomap.extract(directory, features=request.param)


def test_any_duration_gives_the_documented_column_count(extraction):
    name, dataset = extraction
    assert dataset.matrix.shape == (5, COLUMN_COUNTS[name])


def test_column_names_are_unique(extraction):
    name, dataset = extraction
    assert len(set(dataset.columns)) == COLUMN_COUNTS[name]


def test_any_duration_gives_finite_values(extraction):
    _, dataset = extraction
    assert np.isfinite(dataset.standardized()).all()


@pytest.mark.parametrize("name", ["timbre", "dupont"])
def test_results_are_bitwise_independent_of_batch_composition(name, library, tmp_path):
    """Batch composition depends on the number of workers."""
    paths = sorted(library.glob("*/*01.wav"))
    for seconds in (0.0001, 0.005, 0.05, 0.15, 1.3, 5.2, 6.3, 47):
        samples = generate_music(max(1, seconds))[: int(seconds * SAMPLE_RATE)]
        paths.append(write_audio(tmp_path / f"{seconds}.wav", samples))
    padded_noise = np.pad(generate_noise(0.01), SAMPLE_RATE)
    paths.append(write_audio(tmp_path / "padded.wav", padded_noise, 22_050))
    batch = np.random.default_rng(0).permutation([str(path) for path in paths] * 3).tolist()
    config = AnalysisConfig(name)
    expected = {path: analyze_batch([path], config)[0] for path in set(batch)}
    for path, actual in zip(batch, analyze_batch(batch, config), strict=True):
        np.testing.assert_array_equal(actual.vectors, expected[path].vectors, path)
        np.testing.assert_array_equal(actual.descriptors, expected[path].descriptors, path)


@pytest.mark.parametrize("name", FEATURE_SETS)
def test_synthesized_classes_are_separated(name, library):
    dataset = sonomap.extract(library, features=name)
    labels = dataset.metadata["folder"]
    error = sonomap.metrics.knn_error(dataset.standardized(), labels, n_neighbors=1)
    max_error = 0.45 if name == "sparse" else 0.15  # chance is 0.85; sparse ends at 1 kHz
    assert error < max_error
