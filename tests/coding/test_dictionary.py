import numpy as np
import pytest

from sonomap.coding.dictionary import learn_dictionary
from tests.coding.signals import ATOM_COUNT, generate_sparse_signals

TRUE_ATOMS, SIGNALS = generate_sparse_signals(8000)


@pytest.fixture(scope="module")
def learned_atoms():
    """One dictionary for each of 12 seeds."""
    encoders = [
        learn_dictionary(SIGNALS, ATOM_COUNT, penalty=0.15, seed=seed) for seed in range(12)
    ]
    return np.array([encoder.atoms for encoder in encoders])


def test_generating_dictionary_is_recovered(learned_atoms):
    # About half of the seeds converge to a local minimum, in which two atoms are mixed.
    similarities = np.abs(learned_atoms @ TRUE_ATOMS.T).max(axis=1)
    recovered_counts = (similarities > 0.98).sum(axis=1)
    assert recovered_counts.max() == ATOM_COUNT
    assert np.median(recovered_counts) >= 37


def test_atoms_have_unit_norm(learned_atoms):
    np.testing.assert_allclose(np.linalg.norm(learned_atoms, axis=2), 1, atol=1e-4)
