"""Online dictionary learning (Mairal, Bach, Ponce and Sapiro, 2009)."""

import numpy as np

from sonomap.coding.lasso import LassoEncoder
from sonomap.dataset import Floats
from sonomap.kernels.jit import kernel
from sonomap.runtime.blas import limit_blas_threads
from sonomap.runtime.progress import track_progress

_BATCH_SIZE = 512
_CODE_TOLERANCE = 0.02
_FORGETTING_EXPONENT = 8

_TARGET_DENSITY = 0.075  # the fraction of coefficients that λ is tuned to leave nonzero
_TUNING_EXPONENT = 0.4
_INITIAL_PENALTY_RATIO = 0.1  # of the mean norm of the signals
_MIN_PENALTY_RATIO = 0.02
_MIN_PENALTY = 1e-6

_REINITIALIZATION_FRACTION = 0.8  # of the steps
_DUPLICATE_SIMILARITY = 0.98
_MIN_USAGE_RATIO = 1e-3  # of the mean over atoms
_JITTER_RATIO = 0.01


def learn_dictionary(
    signals: Floats,
    atom_count: int,
    *,
    penalty: float | None = None,
    step_count: int = 120,
    seed: int = 0,
) -> LassoEncoder:
    """Minimize ½‖X - ZD‖² + λ‖Z‖₁ over the atoms D and the codes Z, and return D's encoder.

    Args:
        signals: X, of shape (signal_count, dimension).
        atom_count: The number of rows of D.
        penalty: λ. By default it is tuned during the first half of the steps.
        step_count: The number of mini-batches.
        seed: Seeds the initial atoms and the mini-batches.
    """
    rng = np.random.default_rng(seed)
    atoms = _create_atoms(signals[rng.integers(len(signals), size=atom_count)], rng)
    tuning_step_count = step_count // 2 if penalty is None else 0
    penalty = penalty or max(_INITIAL_PENALTY_RATIO * _compute_mean_norm(signals), _MIN_PENALTY)
    # ZᵀZ and ZᵀX, which are A and Bᵀ in the paper.
    code_products = np.zeros((atom_count, atom_count), np.float32)
    signal_products = np.zeros_like(atoms)
    with (
        track_progress("Learning a dictionary", step_count, "steps") as advance,
        limit_blas_threads(),
    ):
        for step in range(1, step_count + 1):
            batch = signals[rng.integers(len(signals), size=_BATCH_SIZE)]
            codes = LassoEncoder(atoms, penalty, tolerance=_CODE_TOLERANCE)(batch)
            if step <= tuning_step_count:
                penalty = _tune_penalty(penalty, batch, codes)
            # Down-weight the codes that were computed with older atoms.
            decay = np.float32((1 - 1 / step) ** _FORGETTING_EXPONENT)
            code_products = decay * code_products + codes.T @ codes
            signal_products = decay * signal_products + codes.T @ batch
            _update_atoms(atoms, code_products, signal_products)
            if step < _REINITIALIZATION_FRACTION * step_count:
                residuals = batch - codes @ atoms
                _reinitialize_atoms(atoms, code_products, signal_products, residuals, rng)
            advance(1)
    return LassoEncoder(atoms, penalty)


def _compute_mean_norm(signals: Floats) -> float:
    return float(np.linalg.norm(signals, axis=1).mean())


def _tune_penalty(penalty: float, batch: Floats, codes: Floats) -> float:
    """Return a ``penalty`` that moves the density of ``codes`` toward ``_TARGET_DENSITY``."""
    density = np.count_nonzero(codes) / codes.size
    penalty *= float(np.clip(density / _TARGET_DENSITY, 0.5, 2)) ** _TUNING_EXPONENT
    return max(penalty, _MIN_PENALTY_RATIO * _compute_mean_norm(batch), _MIN_PENALTY)


def _create_atoms(rows: Floats, rng: np.random.Generator) -> Floats:
    """Scale ``rows`` to unit norm, after adding noise so that none is zero or a duplicate."""
    noise_scale = np.float32(_JITTER_RATIO * rows.std() + 1e-12)
    rows = rows + noise_scale * rng.standard_normal(rows.shape, np.float32)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def _reinitialize_atoms(
    atoms: Floats,
    code_products: Floats,
    signal_products: Floats,
    residuals: Floats,
    rng: np.random.Generator,
) -> None:
    """Replace unused and duplicate atoms with the largest ``residuals``, in place."""
    is_duplicate = np.triu(np.abs(atoms @ atoms.T), 1).max(axis=0) > _DUPLICATE_SIMILARITY
    usage = code_products.diagonal()
    is_unused = usage <= _MIN_USAGE_RATIO * usage.mean()
    atom_indices = np.flatnonzero(is_duplicate | is_unused)[: len(residuals)]
    if len(atom_indices):
        residual_indices = np.argsort(-np.vecdot(residuals, residuals))[: len(atom_indices)]
        atoms[atom_indices] = _create_atoms(residuals[residual_indices], rng)
        code_products[atom_indices] = 0
        code_products[:, atom_indices] = 0
        signal_products[atom_indices] = 0


@kernel
def _update_atoms(atoms: Floats, code_products: Floats, signal_products: Floats) -> None:
    """Set each atom in turn to the optimal unit vector, with the other atoms fixed.

    That is the direction of (ZᵀX)[j] - Σ (ZᵀZ)[j, k]·D[k], summed over k ≠ j.
    """
    direction = np.empty(atoms.shape[1], np.float32)
    for atom in range(len(atoms)):
        for column in range(len(direction)):
            direction[column] = signal_products[atom, column]
        for other_atom in range(len(atoms)):
            weight = np.float32(0) if other_atom == atom else code_products[atom, other_atom]
            for column in range(len(direction)):
                direction[column] -= weight * atoms[other_atom, column]
        squared_norm = 0.0
        for column in range(len(direction)):
            squared_norm += direction[column] * direction[column]
        if squared_norm > 0:
            for column in range(len(direction)):
                atoms[atom, column] = direction[column] / np.sqrt(squared_norm)
