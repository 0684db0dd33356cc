"""Plot a playlist on its map."""

from collections.abc import Sequence
from itertools import pairwise

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from sonomap.dataset import Column, Floats
from sonomap.report.map_figure import format_figure_text, plot_map

_MAX_LEGEND_LINE_COUNT = 30
_MAX_CAPTION_LENGTH = 34
_LINE_COLOR = "#222222"
_ARROW_STYLE = frozendict(arrowstyle="-|>", color=_LINE_COLOR, linewidth=1.1, shrinkA=8, shrinkB=8)
_BADGE_STYLE = frozendict(boxstyle="circle,pad=0.2", facecolor="white", edgecolor=_LINE_COLOR)


def plot_route(
    xy: Floats, values: Column, route: Floats, captions: Sequence[str], title: str
) -> Figure:
    """Plot numbered arrows through ``route``, of shape (tracks, 2), and list its ``captions``.

    The other arguments are those of ``plot_map``.
    """
    figure = plot_map(xy, values, title=title)
    figure.set_figwidth(13)
    axes = figure.axes[0]
    for points in axes.collections:
        points.set_alpha(0.45)
    for start, end in pairwise(route):
        axes.annotate("", end, start, arrowprops=dict(_ARROW_STYLE))
    for number, position in enumerate(route, 1):
        axes.annotate(
            str(number), position, ha="center", va="center", size=8, bbox=dict(_BADGE_STYLE)
        )

    lines = [
        f"{number}  {format_figure_text(caption, _MAX_CAPTION_LENGTH)}"
        for number, caption in enumerate(captions, 1)
    ]
    if len(lines) > _MAX_LEGEND_LINE_COUNT:
        lines = [*lines[: _MAX_LEGEND_LINE_COUNT - 2], "…", lines[-1]]
    figure.legend(
        [Line2D([], [], linestyle="")] * len(lines),
        lines,
        loc="outside left center",
        frameon=False,
        handlelength=0,
        fontsize=9,
    )
    return figure
