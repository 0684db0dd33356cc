"""Filter banks and bases, as matrices with one row for each band."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

type Matrix = NDArray[np.floating]

_MEL_CORNER_FREQUENCY = 700


def compute_bin_frequencies(fft_size: int, rate: float) -> Matrix:
    """Return the frequency in Hz of each of the ``fft_size // 2 + 1`` bins of a real FFT."""
    return np.arange(fft_size // 2 + 1) * (rate / fft_size)


def compute_mel_edges(band_count: int, min_frequency: float, max_frequency: float) -> Matrix:
    """Return ``band_count + 2`` frequencies in Hz, evenly spaced in mel = 2595·log10(1 + f/700)."""
    corner = _MEL_CORNER_FREQUENCY
    return np.geomspace(corner + min_frequency, corner + max_frequency, band_count + 2) - corner


def build_triangular_bank(frequencies: Matrix, edges: Matrix) -> Matrix:
    """Return filters of shape (len(edges) - 2, len(frequencies)).

    Filter b rises from 0 at ``edges[b]`` to 1 at ``edges[b + 1]``, and falls to 0 at the next edge.
    """
    peaks = np.eye(len(edges))[1:-1]
    return np.array([np.interp(frequencies, edges, peak) for peak in peaks])


def build_rectangular_bank(frequencies: Matrix, edges: Sequence[float] | Matrix) -> Matrix:
    """Return filters of shape (len(edges) - 1, len(frequencies)).

    Filter b is 1 in [``edges[b]``, ``edges[b + 1]``), and 0 elsewhere.
    """
    masks = [(low <= frequencies) & (frequencies < high) for low, high in pairwise(edges)]
    return np.array(masks, float)


def normalize_rows(bank: Matrix) -> Matrix:
    """Scale each filter to sum to 1, so that it computes a weighted mean."""
    return bank / bank.sum(axis=1, keepdims=True)


def build_dct_basis(row_count: int, length: int) -> Matrix:
    """Return the first ``row_count`` rows of the orthonormal DCT-II of ``length`` points."""
    basis = np.cos(np.outer(np.arange(row_count), np.arange(length) + 0.5) * np.pi / length)
    return basis / np.linalg.norm(basis, axis=1, keepdims=True)
