import numpy as np
import pytest

from sonomap.embed.tsne.affinities import compute_conditional_probabilities
from tests.embed.tsne.support import convert_to_dense, generate_affinities


@pytest.fixture(scope="module")
def distances():
    return np.sort(np.random.default_rng(0).lognormal(0, 3, (200, 45))).astype(np.float32)


@pytest.fixture(scope="module")
def joint_probabilities():
    return convert_to_dense(generate_affinities(150))


def test_conditional_probabilities_sum_to_one_in_each_row(distances):
    p = compute_conditional_probabilities(distances, [12])
    assert np.allclose(p.sum(axis=1), 1, atol=1e-5)


def test_each_row_has_the_requested_perplexity(distances):
    p = compute_conditional_probabilities(distances, [12])
    entropies = -(p * np.log(p + 1e-30)).sum(axis=1)
    assert np.allclose(np.exp(entropies), 12, rtol=1e-3)


def test_multiple_perplexities_give_the_mean_distribution(distances):
    narrow = compute_conditional_probabilities(distances, [4])
    wide = compute_conditional_probabilities(distances, [12])
    mixture = compute_conditional_probabilities(distances, [4, 12])
    assert np.allclose(mixture, (narrow + wide) / 2, atol=1e-6)


def test_joint_probabilities_are_symmetric(joint_probabilities):
    assert np.allclose(joint_probabilities, joint_probabilities.T)


def test_joint_probabilities_sum_to_one(joint_probabilities):
    assert joint_probabilities.sum() == pytest.approx(1)
