"""The lasso solution for each signal, by coordinate descent.

The solver maintains each atom's correlation with the residual. One SIMD comparison then skips
many coefficients that stay zero, as most do, so a code costs less than ten iterations of FISTA.
"""

import numpy as np

from sonomap.dataset import Floats
from sonomap.kernels.jit import kernel
from sonomap.kernels.memory import allocate_aligned, load, store
from sonomap.kernels.simd import (
    SIMD_WIDTH,
    absolute,
    less,
    mask_less_equal,
    maximum,
    minimum,
    round_up,
    trailing_zeros,
)
from sonomap.runtime.blas import limit_blas_threads
from sonomap.runtime.threads import map_row_blocks

_ALL_LANES_MASK = (1 << SIMD_WIDTH) - 1
_SIGNALS_PER_BLOCK = 128  # fixed, so that BLAS rounds the same way on any number of threads
_MAX_SWEEP_COUNT = 1000
_INITIAL_THRESHOLD_RATIO = np.float32(0.5)  # of the largest correlation
_THRESHOLD_DECAY = np.float32(0.7)
_FORCED_STEP = 1e30  # exceeds any tolerance


class LassoEncoder:
    """Minimize ½‖x - zD‖² + λ‖z‖₁ over the code z of each signal x.

    Args:
        atoms: The dictionary D, of shape (atom_count, dimension), with rows of unit norm.
        penalty: λ.
        tolerance: A code has converged when no coefficient would change by more than this times λ.
    """

    def __init__(self, atoms: Floats, penalty: float, tolerance: float = 1e-3) -> None:
        self.atoms = atoms
        self.penalty = penalty
        self._tolerance = tolerance
        padded_count = round_up(len(atoms))
        self._atom_columns = np.zeros((atoms.shape[1], padded_count), np.float32)
        self._atom_columns[:, : len(atoms)] = atoms.T
        self._gram_matrix = allocate_aligned((padded_count, padded_count))
        with limit_blas_threads():
            np.matmul(self._atom_columns.T, self._atom_columns, out=self._gram_matrix)

    def __call__(self, signals: Floats) -> Floats:
        """Encode ``signals``: shape (signal_count, dimension) to (signal_count, atom_count)."""
        codes = np.zeros((len(signals), len(self._gram_matrix)), np.float32)
        penalty = np.float32(self.penalty)
        tolerance = np.float32(self._tolerance * self.penalty)

        def encode_blocks(start_block: int, stop_block: int) -> None:
            rows = slice(start_block * _SIGNALS_PER_BLOCK, stop_block * _SIGNALS_PER_BLOCK)
            correlations = allocate_aligned(codes[rows].shape)
            np.matmul(signals[rows], self._atom_columns, out=correlations)
            _solve_lasso(correlations, self._gram_matrix, penalty, tolerance, codes[rows])

        block_count = -(-len(signals) // _SIGNALS_PER_BLOCK)
        with limit_blas_threads():
            map_row_blocks(encode_blocks, block_count, min_size=1, max_size=1)
        return codes[:, : len(self.atoms)]


@kernel
def _solve_lasso(
    correlations: Floats, gram_matrix: Floats, penalty: float, tolerance: float, codes: Floats
) -> None:
    """Update ``codes``, initially zero, and ``correlations``, initially XDᵀ, until convergence.

    Both have shape (signal_count, atom_count), where atom_count is a multiple of ``SIMD_WIDTH``.
    ``gram_matrix`` is DDᵀ, and ``tolerance`` is absolute.
    """
    atom_count = len(gram_matrix)
    unsigned = np.uint64  # an unsigned index needs no check for negative values
    for signal in range(len(codes)):
        row_offset = signal * atom_count
        # The threshold decreases to λ in steps, so that few coefficients are nonzero only briefly.
        threshold = np.float32(penalty)
        for atom in range(atom_count):
            threshold = max(threshold, _INITIAL_THRESHOLD_RATIO * abs(correlations[signal, atom]))
        for _ in range(_MAX_SWEEP_COUNT):
            has_converged = threshold == penalty
            for first_atom in range(0, atom_count, SIMD_WIDTH):
                correlation = load(correlations, row_offset + first_atom)
                code = load(codes, row_offset + first_atom)
                step = correlation - maximum(minimum(code + correlation, threshold), -threshold)
                # A nonzero coefficient whose optimum is zero is updated, however small it is.
                is_optimum_zero = less(absolute(code + correlation), threshold)
                step += is_optimum_zero * less(0.0, absolute(code)) * _FORCED_STEP
                update_mask = _ALL_LANES_MASK ^ mask_less_equal(absolute(step), tolerance)
                while update_mask:
                    atom = first_atom + trailing_zeros(update_mask)
                    update_mask &= update_mask - 1
                    old_value = codes[signal, unsigned(atom)]
                    unpenalized = old_value + correlations[signal, unsigned(atom)]
                    new_value = unpenalized - max(min(unpenalized, threshold), -threshold)
                    codes[signal, unsigned(atom)] = new_value
                    has_converged = False
                    for column in range(0, atom_count, SIMD_WIDTH):
                        overlaps = load(gram_matrix, atom * atom_count + column)
                        change = overlaps * (new_value - old_value)
                        offset = row_offset + column
                        store(correlations, offset, load(correlations, offset) - change)
            if has_converged:
                break
            threshold = max(np.float32(penalty), _THRESHOLD_DECAY * threshold)
