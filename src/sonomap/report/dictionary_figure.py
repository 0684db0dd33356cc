"""Plot a learned sparse-coding dictionary."""

import numpy as np
from matplotlib.figure import Figure

from sonomap.dataset import Floats

_BINS_PER_OCTAVE = 24
_OCTAVE_NAMES = ("C2", "C3", "C4", "C5")
_COLOR_LIMIT_QUANTILE = 0.997


def plot_dictionary(atoms: Floats) -> Figure:
    """Plot ``atoms``, of shape (atoms, bins), as the columns of a heat map.

    Atoms are sorted by their bin of largest magnitude, and signed so that this bin is positive.
    """
    peak_bins = np.abs(atoms).argmax(axis=1)
    peak_signs = np.sign(atoms[np.arange(len(atoms)), peak_bins])
    sorted_atoms = (atoms * peak_signs[:, np.newaxis])[np.argsort(peak_bins, kind="stable")]
    color_limit = np.quantile(np.abs(atoms), _COLOR_LIMIT_QUANTILE)

    figure = Figure((11, 5), layout="constrained")
    axes = figure.subplots()
    image = axes.imshow(
        sorted_atoms.T,
        "RdBu_r",
        origin="lower",
        aspect="auto",
        vmin=-color_limit,
        vmax=color_limit,
        interpolation="nearest",
    )
    axes.set_yticks(range(0, atoms.shape[1], _BINS_PER_OCTAVE), _OCTAVE_NAMES)
    axes.set(xlabel="atom, in order of its strongest bin", ylabel="pitch, in quarter tones")
    figure.colorbar(image, label="weight", pad=0.01)
    return figure
