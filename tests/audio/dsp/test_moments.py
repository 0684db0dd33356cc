import librosa
import numpy as np
from scipy import stats

from sonomap.audio.dsp.moments import compute_deltas, compute_moments, compute_power_sums
from sonomap.audio.dsp.ragged import RaggedIndex


def compute_moments_from_two_parts(values):
    return compute_moments(compute_power_sums(values, RaggedIndex([100, 400])).sum(axis=2))


def test_moments_of_added_power_sums_match_scipy():
    values = np.random.default_rng(0).gamma(2, size=(3, 500)).astype(np.float32)
    expected = [moment(values, axis=1) for moment in (np.mean, np.std, stats.skew, stats.kurtosis)]
    np.testing.assert_allclose(compute_moments_from_two_parts(values), expected, rtol=1e-4)


def test_constant_has_zero_deviation_skewness_and_kurtosis():
    moments = compute_moments_from_two_parts(np.full((1, 500), 3.3, np.float32))
    np.testing.assert_array_equal(moments[1:], 0)


def test_deltas_match_librosa_within_each_sequence():
    frame_index = RaggedIndex([7, 1, 2, 30, 3])
    values = np.random.default_rng(0).standard_normal((4, frame_index.frame_count), np.float32)
    expected = [
        librosa.feature.delta(sequence, width=5, mode="nearest")
        for sequence in frame_index.split(values)
    ]
    np.testing.assert_allclose(compute_deltas(values, frame_index), np.hstack(expected), atol=1e-6)
