"""Render a study as a self-contained HTML file, with its scores and figures as separate files."""

import base64
import io
import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

lazy import jinja2
lazy from matplotlib.figure import Figure

from sonomap.dataset import Column, Floats
from sonomap.text import escape_surrogates
lazy from sonomap.report.map_figure import plot_maps_side_by_side, save_figure
lazy from sonomap.report.plots import METHOD_TITLES, plot_error_curves, plot_neighborhood_curves

_RASTER_DPI = 220
"""The resolution of the points of a large map, which are rasterized inside the SVG."""


class _ColumnFormat(NamedTuple):
    key: str
    heading: str
    format_spec: str


_COLUMN_FORMATS = (
    _ColumnFormat("dimensions", "dimensions", ""),
    _ColumnFormat("columns", "columns", ","),
    _ColumnFormat("trustworthiness", "trustworthiness", ".3f"),
    _ColumnFormat("continuity", "continuity", ".3f"),
    _ColumnFormat("error_10_percent", "error, 10% labelled", ".1%"),
    _ColumnFormat("error", "error, all labelled", ".1%"),
    _ColumnFormat("original_error", "error in the original space", ".1%"),
)


class _ScoreTable(NamedTuple):
    headings: list[str]
    rows: list[tuple[str, list[str]]]


def list_report_files(*, has_labels: bool, supervised: bool) -> list[str]:
    """Return the names of the files that ``render_report`` may produce for such a study."""
    names = ["report.html", "scores.json", "maps.svg", "neighbourhoods.svg"]
    if has_labels:
        names.append("knn-error.svg")
    if supervised:
        names.append("supervised.svg")
    return names


def render_report(
    title: str, scores: dict[str, Any], maps: Mapping[str, Floats], colors: Column
) -> dict[str, bytes]:
    """Return the content of each of the report's files, by name.

    ``scores`` and ``maps`` are the results of a ``Study``. ``colors`` has a value for each item.
    """
    svg_files = {name: _render_svg(figure) for name, figure in _plot_figures(scores, maps, colors)}
    return svg_files | {
        "report.html": _render_html(title, scores, svg_files).encode(),
        "scores.json": json.dumps(scores, indent=1).encode(),
    }


def _plot_figures(
    scores: dict[str, Any], maps: Mapping[str, Floats], colors: Column
) -> Iterator[tuple[str, Figure]]:
    titled_maps = [(METHOD_TITLES[method], xy) for method, xy in maps.items()]
    yield "maps.svg", plot_maps_side_by_side(titled_maps, colors)
    if scores.get("knn_error"):
        yield "knn-error.svg", plot_error_curves(scores["knn_error"])
    if any(scores["neighborhoods"].values()):
        yield "neighbourhoods.svg", plot_neighborhood_curves(scores["neighborhoods"])
    if scores.get("supervised"):
        baselines = {name: scores["knn_error"][name] for name in ("original", "tsne")}
        yield "supervised.svg", plot_error_curves(baselines | scores["supervised"])


def _render_svg(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    save_figure(figure, buffer, ".svg", dpi=_RASTER_DPI)
    return buffer.getvalue()


def _render_html(title: str, scores: dict[str, Any], svg_files: Mapping[str, bytes]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("sonomap.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("report.html.jinja").render(
        title=escape_surrogates(title),
        item_count=scores["items"],
        labeled_count=scores["labelled"],
        notes=scores["notes"],
        figures={name: base64.b64encode(svg).decode() for name, svg in svg_files.items()},
        dimension_table=_format_table(
            (METHOD_TITLES[method], entry)
            for method, entries in scores["dimensions"].items()
            for entry in entries
        ),
        held_out_table=_format_table(
            (METHOD_TITLES[method], entry) for method, entry in scores.get("unseen", {}).items()
        ),
        # All of these maps have two dimensions, so that column is omitted.
        feature_set_table=_format_table(
            (name, entry | {"dimensions": None})
            for name, entry in scores.get("feature_sets", {}).items()
        ),
    )


def _format_table(named_entries: Iterable[tuple[str, dict[str, Any]]]) -> _ScoreTable:
    """Format a row for each entry, with the columns for which every entry has a value."""
    named_entries = list(named_entries)
    columns = [
        column
        for column in _COLUMN_FORMATS
        if all(entry.get(column.key) is not None for _, entry in named_entries)
    ]
    rows = [
        (name, [format(entry[column.key], column.format_spec) for column in columns])
        for name, entry in named_entries
    ]
    return _ScoreTable([column.heading for column in columns], rows)
