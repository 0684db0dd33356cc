import numpy as np

from sonomap.audio.dsp.k_weighting import KWeightingFilter
from tests.support import SAMPLE_RATE, generate_noise, generate_tone


def test_filter_output_is_independent_of_block_lengths():
    samples = np.array([generate_noise(0.1), generate_tone(30, 0.1)], np.float32)
    expected = KWeightingFilter(SAMPLE_RATE, (1, 1)).compute_power(samples)
    k_filter = KWeightingFilter(SAMPLE_RATE, (1, 1))
    parts = [k_filter.compute_power(part) for part in np.split(samples, [0, 3, 100, 1001], axis=1)]
    np.testing.assert_allclose(np.concatenate(parts), expected, atol=1e-5)
