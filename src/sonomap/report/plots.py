"""Plot a study's curves. Each method has its own marker, for printing without color."""

from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from sonomap.report.map_figure import PALETTE

type Curves = Mapping[str, Sequence[Mapping[str, Any]]]
"""The points of each method's curve, as in ``scores.json``."""

METHOD_TITLES = frozendict(
    {
        "original": "original space",
        "pca": "PCA",
        "isomap": "Isomap",
        "tsne": "t-SNE",
        "lda": "LDA",
        "hda": "HDA",
        "isomap-supervised": "S-Isomap",
        "tsne-supervised": "supervised t-SNE",
        "parametric": "parametric t-SNE",
    }
)
_COLORS = frozendict(zip(METHOD_TITLES, ("#555555", *PALETTE), strict=False))
_MARKERS = frozendict(zip(METHOD_TITLES, "xs^oDv<>p", strict=True))
_MAX_BAND_COUNT = 4  # more confidence bands would obscure each other


def plot_error_curves(curves: Curves) -> Figure:
    """Plot the k-NN classification error against the fraction of labeled items."""
    figure = Figure((7.5, 3.6), layout="constrained")
    axes = figure.subplots()
    _draw_curves(axes, curves, "labelled", "error")
    _, max_error = axes.get_ylim()
    axes.set(xlabel="share of items labelled", ylabel="5-NN error", ylim=(0, min(1, max_error)))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    figure.legend(loc="outside right center", frameon=False)
    return figure


def plot_neighborhood_curves(curves: Curves) -> Figure:
    """Plot trustworthiness and continuity against the neighborhood size."""
    figure = Figure((9, 3.4), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    sizes = [point["k"] for point in next(iter(curves.values()))]
    for axes, score_name in zip(panels, ("trustworthiness", "continuity"), strict=True):
        _draw_curves(axes, curves, "k", score_name)
        axes.set(xscale="log", xlabel="neighbourhood size k", ylabel=score_name)
        axes.set_xticks(sizes, map(str, sizes))
        axes.minorticks_off()
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)
    return figure


def _draw_curves(axes: Axes, curves: Curves, x_key: str, y_key: str) -> None:
    for method, points in curves.items():
        x_values = [point[x_key] for point in points]
        axes.plot(
            x_values,
            [point[y_key] for point in points],
            linestyle="--" if method == "original" else "-",
            color=_COLORS[method],
            marker=_MARKERS[method],
            markersize=4,
            linewidth=1.3,
            label=METHOD_TITLES[method],
        )
        if points and len(curves) <= _MAX_BAND_COUNT:
            intervals = [point.get(f"{y_key}_interval", [point[y_key]] * 2) for point in points]
            lower, upper = zip(*intervals, strict=True)
            axes.fill_between(
                x_values, lower, upper, color=_COLORS[method], alpha=0.13, linewidth=0
            )
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", linewidth=0.4, alpha=0.6)
