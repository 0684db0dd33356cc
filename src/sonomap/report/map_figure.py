"""Plot maps as scatter plots, and save figures."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from sonomap.dataset import Column, Floats, encode_categories
from sonomap.text import escape_surrogates

# Okabe and Ito's colors, then Paul Tol's. Both sets are distinguishable with color blindness.
PALETTE = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"),
    *("#332288", "#999933", "#882255", "#e5d321", "#222222", "#99ddcc"),
)
_OTHER_COLOR = "#c4c7cc"
_OTHER_MARKER = "o"
_CLASS_MARKERS = ("o", "^")
_MAX_CLASS_COUNT = len(PALETTE) * len(_CLASS_MARKERS)

# Areas are in square points.
_TOTAL_MARKER_AREA = 14_000
_MARKER_AREA_RANGE = (0.25, 30)
_MAX_ENLARGED_MARKER_AREA = 12
_MIN_LABELED_AREA_FRACTION = 0.1
_DEFAULT_ALPHA = 0.9
_FAINT_ALPHA = 0.16
_MAX_VECTOR_POINT_COUNT = 20_000
_COLOR_RANGE_PERCENTILES = (1, 99)
_LEGEND_CHARACTERS_PER_PANEL = 52
_LEGEND_HANDLE_CHARACTERS = 5


def format_figure_text(text: str, max_length: int = 40) -> str:
    """Return ``text`` as one short printable line that Matplotlib does not parse as mathtext."""
    line = " ".join(escape_surrogates(text).split())
    line = "".join(character for character in line if character.isprintable())
    if len(line) > max_length:
        line = line[: max_length - 1] + "…"
    return line.replace("$", r"\$")


def plot_map(xy: Floats, values: Column, *, title: str = "") -> Figure:
    """Plot ``xy``, of shape (items, 2), colored by numeric or text ``values``.

    ``title`` is the title of the legend.
    """
    figure = Figure((10, 7.5), layout="constrained")
    legend_handles = _draw_map(figure.subplots(), xy, values)
    if legend_handles:
        figure.legend(
            handles=legend_handles,
            loc="outside right center",
            frameon=False,
            title=format_figure_text(title),
            alignment="left",
        )
    return figure


def plot_maps_side_by_side(
    maps: Sequence[tuple[str, Floats]], values: Column, *, faint: Column | None = None
) -> Figure:
    """Plot each (title, xy) of ``maps`` in a panel. All show the same items.

    ``values`` colors the items. If it is text, those in the boolean mask ``faint`` are translucent.
    """
    figure = Figure((3.9 * len(maps), 4.5), layout="constrained")
    panels = figure.subplots(1, len(maps), squeeze=False)[0]
    for axes, (title, xy) in zip(panels, maps, strict=True):
        legend_handles = _draw_map(axes, xy, values, faint=faint, area_factor=0.4)
        axes.set_title(title, size="medium")
    if legend_handles:
        label_length = max(len(str(handle.get_label())) for handle in legend_handles)
        entry_length = _LEGEND_HANDLE_CHARACTERS + label_length
        figure.legend(
            handles=legend_handles,
            loc="outside lower center",
            frameon=False,
            ncols=max(1, _LEGEND_CHARACTERS_PER_PANEL * len(maps) // entry_length),
            handletextpad=0,
            columnspacing=1,
        )
    return figure


def save_figure(figure: Figure, path: Path | IO[bytes], suffix: str, dpi: int = 160) -> None:
    """Write ``figure`` in the format of ``suffix``, such as ".png". An SVG has no timestamp."""
    metadata = {"Date": None} if suffix == ".svg" else None
    with warnings.catch_warnings():
        # A label may be in any script, and Matplotlib warns for each glyph that its font lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing", UserWarning)
        figure.savefig(path, format=suffix.removeprefix("."), dpi=dpi, metadata=metadata)


def _draw_map(
    axes: Axes, xy: Floats, values: Column, *, faint: Column | None = None, area_factor: float = 1.0
) -> list[Line2D]:
    """Draw the points, and return the legend handles. Numeric ``values`` get a color bar."""
    axes.set_aspect("equal", "datalim")
    axes.set_axis_off()
    area = area_factor * np.clip(_TOTAL_MARKER_AREA / len(xy), *_MARKER_AREA_RANGE)
    style = {"linewidths": 0, "rasterized": len(xy) > _MAX_VECTOR_POINT_COUNT}
    if values.dtype != object:
        _draw_numeric_points(axes, xy, values, area, style)
        return []
    alphas = np.full(len(xy), _DEFAULT_ALPHA) if faint is None else np.where(faint, _FAINT_ALPHA, 1)
    return _draw_categorical_points(axes, xy, values, alphas, area, style)


def _draw_numeric_points(
    axes: Axes, xy: Floats, values: Column, area: float, style: dict[str, Any]
) -> None:
    has_values = np.isfinite(values).any()
    low, high = np.nanpercentile(values, _COLOR_RANGE_PERCENTILES) if has_values else (0, 1)
    x, y = xy.T
    # With a scalar area, Matplotlib would snap only the gray markers to pixels, leaving a fringe.
    areas = np.full(len(xy), area)
    axes.scatter(x, y, s=areas, c=_OTHER_COLOR, **style)  # visible where the value is NaN
    points = axes.scatter(x, y, s=areas, c=values, vmin=low, vmax=high, **style)
    axes.figure.colorbar(points, shrink=0.5)


def _draw_categorical_points(
    axes: Axes, xy: Floats, values: Column, alphas: Column, area: float, style: dict[str, Any]
) -> list[Line2D]:
    class_names, class_indices = _select_largest_classes(values)
    order = np.random.default_rng(0).permutation(len(xy))  # so that no class occludes another
    xy = xy[order]
    class_indices = class_indices[order]
    is_labeled = class_indices >= 0

    colors = to_rgba_array(PALETTE)[class_indices % len(PALETTE)]
    if class_names:
        colors[~is_labeled] = to_rgba_array(_OTHER_COLOR)
    else:
        colors[:] = to_rgba_array(PALETTE[0])
    colors[:, 3] = alphas[order]

    # A few labeled points among many are enlarged, or the map would look entirely gray.
    enlargement = _MIN_LABELED_AREA_FRACTION * len(xy) / max(1, int(is_labeled.sum()))
    labeled_area = area * np.clip(enlargement, 1, max(1, _MAX_ENLARGED_MARKER_AREA / area))
    layers = [(~is_labeled, _OTHER_MARKER, area)]
    for marker_index, marker in enumerate(_CLASS_MARKERS):
        layers.append((class_indices // len(PALETTE) == marker_index, marker, labeled_area))
    for mask, marker, layer_area in layers:
        if not mask.any():
            continue
        layer_colors = colors[mask]
        if (layer_colors == layer_colors[0]).all():
            layer_colors = layer_colors[:1]  # lets Matplotlib render one marker and reuse it
        x, y = xy[mask].T
        axes.scatter(x, y, s=layer_area, c=layer_colors, marker=marker, **style)

    handles = []
    for index, name in enumerate(class_names):
        marker_index, color_index = divmod(index, len(PALETTE))
        handles.append(_create_handle(name, PALETTE[color_index], _CLASS_MARKERS[marker_index]))
    if class_names and not is_labeled.all():
        handles.append(_create_handle("other", _OTHER_COLOR, _OTHER_MARKER))
    return handles


def _select_largest_classes(values: Column) -> tuple[list[str], Column]:
    """Return the sorted names of the classes that get a style, and each item's index or -1."""
    names, codes = encode_categories(values)
    counts = np.bincount(codes[codes >= 0], minlength=len(names))
    selected_codes = np.sort(np.argsort(-counts, kind="stable")[:_MAX_CLASS_COUNT])
    index_by_code = np.full(len(names) + 1, -1)  # the last entry is for code -1
    index_by_code[selected_codes] = np.arange(len(selected_codes))
    return [names[code] for code in selected_codes], index_by_code[codes]


def _create_handle(name: str, color: str, marker: str) -> Line2D:
    # The leading space keeps Matplotlib from hiding a label that starts with an underscore.
    return Line2D([], [], label=f" {format_figure_text(name)}", color=color, marker=marker, ls="")
