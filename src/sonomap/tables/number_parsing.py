"""Parse text columns as numbers, with either decimal mark, digit grouping and currency signs."""

import re
from collections import Counter
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from sonomap.errors import InputError, Parameter
from sonomap.tables.delimited import ArrowColumn

_MISSING_MARKERS = ("", *"na n/a nan null none - -- ? . – — #n/a #div/0! #value!".split())
_IGNORED_SYMBOLS = "[ \u00a0\u202f\u2009'’%$€£¥]"
_NORMALIZATIONS = (
    (_IGNORED_SYMBOLS, ""),
    ("−", "-"),
    (r"^\((.*)\)$", r"-\1"),  # accounting notation
    (r"^(.+)-$", r"-\1"),
)
_GROUP_SEPARATORS = frozendict({".": ",", ",": "."})
"""The thousands separator that goes with each decimal mark."""
_NUMBER_LIST = re.compile(r"\[[-+\d\s.,eE]+\]")
_SAMPLE_ROW_COUNT = 300
_SAMPLE_COLUMN_COUNT = 100
_MAX_NUMERIC_FRACTION_OF_TEXT = 0.7
"""A column with a larger fraction of numbers is numeric, and its other cells are errors."""


def _compile_number_pattern(decimal_mark: str) -> re.Pattern[str]:
    thousands_grouping = rf"[1-9]\d{{0,2}}([{_GROUP_SEPARATORS[decimal_mark]}]\d{{3}})+"
    indian_grouping = r"[1-9]\d?(,\d\d)+,\d{3}"
    integer_part = rf"(\d+|{thousands_grouping}|{indian_grouping})"
    mantissa = rf"({integer_part}([{decimal_mark}]\d*)?|[{decimal_mark}]\d+)"
    return re.compile(rf"^[+-]?({mantissa}([eE][+-]?\d+)?|[iI]nf(inity)?)$", re.ASCII)


_NUMBER_PATTERNS = frozendict({mark: _compile_number_pattern(mark) for mark in _GROUP_SEPARATORS})


def _find_valid_decimal_marks(cell: str) -> list[str]:
    """Return each decimal mark under which ``cell`` is a number."""
    normalized = re.sub(_IGNORED_SYMBOLS, "", cell).replace("−", "-")
    return [mark for mark, pattern in _NUMBER_PATTERNS.items() if pattern.match(normalized)]


def is_number(cell: str) -> bool:
    return bool(_find_valid_decimal_marks(cell))


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING_MARKERS


def detect_decimal_mark(columns: Sequence[ArrowColumn], delimiter: str, path: str) -> str:
    """Return "." or "," by a vote across columns, since one column of 1,234 is ambiguous."""
    votes: Counter[str] = Counter()
    ambiguous_cell = None
    column_step = max(1, len(columns) // _SAMPLE_COLUMN_COUNT)
    for column in columns[::column_step]:
        for cell in column[:_SAMPLE_ROW_COUNT].to_pylist():
            marks = _find_valid_decimal_marks(cell)
            if len(marks) == 1:
                votes[marks[0]] += 1
            elif marks and ("," in cell or ("." in cell and delimiter == ";")):
                ambiguous_cell = cell
    if ambiguous_cell and not votes:
        raise InputError(
            t"In {path}, {ambiguous_cell} could have a decimal mark or a thousands mark: "
            t"give {Parameter('decimal', '.')} or {Parameter('decimal', ',')}"
        )
    return "," if votes[","] > votes["."] else "."


def parse_numbers(column: ArrowColumn, name: str, decimal_mark: str) -> ArrowColumn | None:
    """Return ``column`` as float64 with nulls for missing cells, or None if it is text."""
    if decimal_mark == ".":
        try:
            return pc.cast(column, pa.float64())
        except pa.ArrowInvalid:
            pass  # some cells need the normalization below
    is_missing_cell = pc.is_in(pc.utf8_lower(column), pa.array(_MISSING_MARKERS))
    cells = pc.if_else(is_missing_cell, None, column)
    for pattern, replacement in _NORMALIZATIONS:
        cells = pc.replace_substring_regex(cells, pattern, replacement)

    is_valid = pc.match_substring_regex(cells, _NUMBER_PATTERNS[decimal_mark].pattern)
    valid_count = pc.sum(is_valid).as_py() or 0
    present_count = len(cells) - cells.null_count
    if present_count and valid_count <= _MAX_NUMERIC_FRACTION_OF_TEXT * present_count:
        return None
    if valid_count < present_count:
        row = pc.index(is_valid, False).as_py()
        raise InputError(
            t"Column {name!r} holds numbers, but row {row} has {column[row].as_py()!r}: "
            t"correct the cell, or leave the column out with {Parameter('drop')}."
        )
    ungrouped = pc.replace_substring(cells, _GROUP_SEPARATORS[decimal_mark], "")
    return pc.cast(pc.replace_substring(ungrouped, ",", "."), pa.float64())


def parse_number_lists(column: ArrowColumn) -> ArrowColumn | None:
    """Parse cells such as ``[0.1, 0.2]``, as data frames save embeddings; or return None."""
    if not len(column) or not _NUMBER_LIST.fullmatch(column[0].as_py()):
        return None
    cells = pc.split_pattern_regex(pc.utf8_trim(column, "[] "), r"[,\s]+")
    try:
        return pc.cast(cells, pa.list_(pa.float64()))
    except pa.ArrowInvalid:
        return None
