import numpy as np

from sonomap.coding.lasso import LassoEncoder
from tests.coding.signals import generate_sparse_signals


def test_codes_satisfy_the_optimality_conditions():
    penalty = 0.1
    tolerance = 2e-4
    atoms, signals = generate_sparse_signals(500)
    codes = LassoEncoder(atoms, penalty)(signals)
    correlations = (signals - codes @ atoms) @ atoms.T
    is_active = codes != 0
    assert np.abs(correlations).max() < penalty + tolerance
    expected = penalty * np.sign(codes[is_active])
    np.testing.assert_allclose(correlations[is_active], expected, atol=tolerance)
