"""Write named columns as CSV or Parquet."""

import csv
import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np
lazy import pyarrow as pa
lazy import pyarrow.parquet as pq

from sonomap.dataset import Column, create_text_column, format_column
from sonomap.text import escape_surrogates

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+\.?\d*(e[+-]?\d+)?")


def write_parquet(table: Mapping[str, Column], path: Path) -> None:
    columns = {
        name: list(map(escape_surrogates, column)) if column.dtype == object else column
        for name, column in table.items()
    }
    with path.open("wb") as file:
        pq.write_table(pa.table(columns), file)


def write_csv(table: Mapping[str, Column], path: Path, *, items_are_paths: bool) -> None:
    """Write UTF-8. Excel needs a BOM to decode it, so there is one unless the text is all ASCII."""
    header = _format_cells(create_text_column(list(table)), "'")
    columns = [
        _format_cells(column, "./" if items_are_paths and name == "item" else "'")
        for name, column in table.items()
    ]
    is_ascii = all(all(map(str.isascii, cells)) for cells in (header, *columns))
    with path.open("w", encoding="utf-8" if is_ascii else "utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(zip(*columns, strict=True))


def _format_cells(column: Column, formula_prefix: str) -> list[str]:
    """Prepend ``formula_prefix`` to text that a spreadsheet would evaluate as a formula."""
    if column.dtype == np.float32:
        return ["" if value != value else f"{value:.9g}" for value in column.tolist()]
    if column.dtype != object:
        return format_column(column)
    escaped_texts = {}
    for text in set(column):
        is_formula = _FORMULA.match(text) and not _NUMBER.fullmatch(text)
        escaped_texts[text] = (formula_prefix if is_formula else "") + escape_surrogates(text)
    return list(map(escaped_texts.__getitem__, column))
