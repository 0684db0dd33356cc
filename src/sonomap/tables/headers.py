"""Detect a sheet's header, and remove the unit, total and note rows around its data."""

import re
from dataclasses import replace
from itertools import pairwise

from sonomap.runtime.progress import log_message
from sonomap.tables.delimited import Rows, Sheet
from sonomap.tables.number_parsing import is_missing, is_number
from sonomap.tables.roles import is_metadata_name

_SUMMARY_LABEL = re.compile(r"((grand |sub)?totals?|sum|mean|average):?", re.IGNORECASE)
_MIN_DATA_ROW_COUNT = 2
_MIN_SEQUENCE_LENGTH = 4


def detect_header(rows: Rows) -> bool:
    """Return whether the first of ``rows`` names the columns."""
    first_row, *other_rows = rows
    numeric_indices = [
        index
        for index in range(len(first_row))
        if sum(is_number(row[index]) for row in other_rows) > len(other_rows) / 2
    ]
    if not numeric_indices:
        return not _contains_number(first_row)
    if any(_is_text(first_row[index]) for index in numeric_indices):
        return True
    if any(cell and is_metadata_name(cell) for cell in first_row):
        return True

    def is_sequence_row(row: list[str]) -> bool:
        return _is_arithmetic_sequence([row[index] for index in numeric_indices if row[index]])

    return is_sequence_row(first_row) and not any(map(is_sequence_row, other_rows))


def remove_subheader(sheet: Sheet) -> Sheet:
    """Remove a row of units or a second header from the top of the data."""
    if not sheet.names or len(sheet.columns[0]) <= _MIN_DATA_ROW_COUNT:
        return sheet
    first_row = sheet.get_row(0)
    second_row = sheet.get_row(1)
    if _contains_number(first_row) or not _contains_number(second_row):
        return sheet

    names = sheet.names
    if all(map(is_missing, first_row[1:])):
        is_subheader = is_missing(first_row[0])
    else:
        is_subheader = any(
            not is_missing(cell) and is_number(cell_below)
            for cell, cell_below in zip(first_row, second_row, strict=True)
        )
        # A header with gaps, above a full row of text, only groups the columns.
        if all(first_row) and not all(names[1:]):
            names = first_row
    if not is_subheader:
        return replace(sheet, names=names)
    if names == sheet.names:
        log_message("Left out the row under the header, which holds no number.")
    return replace(sheet, names=names, columns=[column[1:] for column in sheet.columns])


def remove_footer(sheet: Sheet) -> Sheet:
    """Remove totals and notes from the bottom of the data."""
    row_count = len(sheet.columns[0])
    if row_count <= _MIN_DATA_ROW_COUNT or not _contains_number(sheet.get_row(0)):
        return sheet
    while row_count > _MIN_DATA_ROW_COUNT:
        cells = [cell for cell in sheet.get_row(row_count - 1) if cell]
        is_note = len(cells) == 1 and len(sheet.columns) > 2 and not is_number(cells[0])
        if not is_note and not _SUMMARY_LABEL.fullmatch(cells[0]):
            break
        log_message(f"Left out the last row, which starts with {cells[0]!r}.")
        row_count -= 1
    return replace(sheet, columns=[column[:row_count] for column in sheet.columns])


def _contains_number(row: list[str]) -> bool:
    return any(map(is_number, row))


def _is_text(cell: str) -> bool:
    return not is_number(cell) and not is_missing(cell)


def _is_arithmetic_sequence(cells: list[str]) -> bool:
    """Return whether ``cells`` count up like column names: 0, 1 or 1990, 2000, 2010, 2020."""
    if not all(map(str.isdecimal, cells)):
        return False
    if len(cells) < _MIN_SEQUENCE_LENGTH and cells[:2] != ["0", "1"]:
        return False
    steps = {second - first for first, second in pairwise(map(int, cells))}
    return len(steps) == 1 and min(steps) > 0
