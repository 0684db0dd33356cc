import numpy as np

ATOM_COUNT = 40
DIMENSION = 24


def generate_sparse_signals(signal_count):
    """Return random unit atoms, and noisy signals that each combine about three of them."""
    rng = np.random.default_rng(0)
    atoms = rng.standard_normal((ATOM_COUNT, DIMENSION))
    atoms /= np.linalg.norm(atoms, axis=1, keepdims=True)
    code_shape = (signal_count, ATOM_COUNT)
    codes = rng.standard_normal(code_shape) * (rng.random(code_shape) < 0.07)
    signals = codes @ atoms + 0.01 * rng.standard_normal((signal_count, DIMENSION))
    return atoms.astype(np.float32), signals.astype(np.float32)
