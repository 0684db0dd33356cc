"""Parse CSV and other delimited text into columns of strings, for tables and label files."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Protocol

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from sonomap.errors import InputError
from sonomap.tables.compression import read_decompressed

type Rows = list[list[str]]
type ArrowColumn = pa.Array | pa.ChunkedArray

# In order of priority: in a file with semicolons, the commas may be decimal marks.
_DELIMITERS = "\t;|, "
_SAMPLE_LINE_COUNT = 200
_SAMPLE_CHARACTER_COUNT = 4_000_000
_HEADER_SAMPLE_ROW_COUNT = 50
_QUOTE_SAMPLE_BYTES = 100_000
_ARROW_BLOCK_BYTES = 1 << 24
_MIN_CONSISTENCY = 0.5
"""The fraction of lines that a delimiter must split into the same number of fields."""
_PRIORITY_MARGIN = 0.3
"""The additional fraction that a delimiter needs to override one of higher priority."""

_BLANK_OR_COMMENT = re.compile(r"""[\s,;|"]*|"?(#|sep=).*""")
_NON_EXPONENT_LETTER = re.compile("[a-df-z]", re.IGNORECASE)
_PADDING_SPACES = re.compile(rb"(?m)^ +| +(?=[ \r\n]|\Z)")
_SPACE_BEFORE_QUOTE = re.compile(rb'[,;\t|] +"')


@dataclass(frozen=True)
class Sheet:
    names: list[str] | None
    """The header, or None if the file has none."""
    columns: list[ArrowColumn]
    """Strings without surrounding whitespace. No row is entirely empty."""
    delimiter: str

    def get_row(self, index: int) -> list[str]:
        return [column[index].as_py() for column in self.columns]


class _CsvReader(Protocol):
    @property
    def line_num(self) -> int: ...

    def __iter__(self) -> Iterator[list[str]]: ...


def read_sheet(path: str, is_header: Callable[[Rows], bool]) -> Sheet:
    """Read a delimited UTF-8 file, without the titles and comments above its table.

    ``is_header`` receives the leading rows, and returns whether the first of them is a header.
    """
    data = read_decompressed(path).removeprefix(codecs.BOM_UTF8)
    sample_lines = _decode_sample_lines(data, path)
    delimiter, column_count = _detect_delimiter(sample_lines)
    preamble_line_count = _count_preamble_lines(sample_lines, delimiter, column_count)
    preamble = "".join(sample_lines[:preamble_line_count]).encode()
    data = data[len(preamble) :]
    if delimiter == " ":
        data = _PADDING_SPACES.sub(b"", data)

    columns = _parse_regular_rows(data, delimiter, column_count)
    if columns is None:
        columns = _parse_irregular_rows(data, delimiter, column_count, path, preamble_line_count)
    columns = _remove_empty_rows([pc.utf8_trim_whitespace(column) for column in columns], path)

    leading_cells = [column[:_HEADER_SAMPLE_ROW_COUNT].to_pylist() for column in columns]
    leading_rows = [list(row) for row in zip(*leading_cells, strict=True)]
    if is_header(leading_rows):
        return Sheet(leading_rows[0], [column[1:] for column in columns], delimiter)
    return Sheet(None, columns, delimiter)


def _decode_sample_lines(data: bytes, path: str) -> list[str]:
    """Check that all of ``data`` is UTF-8, and return its leading lines."""
    message = f"{path} is not UTF-8 text: save it as 'CSV UTF-8'."
    try:
        text = data.decode()
    except UnicodeDecodeError:
        raise InputError(message) from None
    if "\0" in text:  # UTF-16 without a BOM, or binary data
        raise InputError(message)
    sample = io.StringIO(text[:_SAMPLE_CHARACTER_COUNT], newline="")
    return list(islice(sample, _SAMPLE_LINE_COUNT))


def _split_lines(lines: list[str], delimiter: str) -> _CsvReader:
    if delimiter == " ":
        lines = [line.strip() for line in lines]
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _detect_delimiter(lines: list[str]) -> tuple[str, int]:
    """Return the delimiter that gives the most lines one field count, and that count."""
    lines = [line for line in lines if not _BLANK_OR_COMMENT.fullmatch(line.strip())] or lines
    best_delimiter = ","
    best_field_count = 1
    required_consistency = _MIN_CONSISTENCY
    if not lines:
        return best_delimiter, best_field_count
    for delimiter in _DELIMITERS:
        # A space separates words too, so it is the last resort, and only between numbers.
        if delimiter == " " and (best_field_count > 1 or _NON_EXPONENT_LETTER.search(lines[-1])):
            continue
        try:
            line_counts = Counter(map(len, _split_lines(lines, delimiter)))
        except csv.Error:
            continue
        field_count = max(line_counts, key=lambda count: (line_counts[count], count))
        consistency = line_counts[field_count] / line_counts.total()
        if field_count > 1 and consistency >= required_consistency:
            best_delimiter = delimiter
            best_field_count = field_count
            required_consistency = consistency + _PRIORITY_MARGIN
    return best_delimiter, best_field_count


def _count_preamble_lines(lines: list[str], delimiter: str, column_count: int) -> int:
    """Count the titles, comments and blank lines above the table."""
    reader = _split_lines(lines, delimiter)
    line_count = 0
    try:
        for row in reader:
            if _is_table_row(row, column_count):
                return line_count
            line_count = reader.line_num
    except csv.Error:
        return 0  # the parser reports the line
    return 0


def _is_table_row(row: list[str], column_count: int) -> bool:
    filled_count = sum(1 for cell in row if cell.strip())
    is_unnamed_index_header = column_count == len(row) == 2 and bool(row[1].strip())
    # A title is one cell, though a spreadsheet pads it to the table's width.
    if filled_count < min(2, column_count) and not is_unnamed_index_header:
        return False
    field_count_tolerance = 1 if column_count > 3 else 0
    if abs(len(row) - column_count) > field_count_tolerance:
        return False
    return not row[0].startswith(("# ", "sep="))


def _parse_regular_rows(data: bytes, delimiter: str, column_count: int) -> list[ArrowColumn] | None:
    """Parse with Arrow. Return None for ragged rows or padded quotes, which it cannot read."""
    if _SPACE_BEFORE_QUOTE.search(data[:_QUOTE_SAMPLE_BYTES]):
        return None
    names = [str(index) for index in range(column_count)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(column_names=names, block_size=_ARROW_BLOCK_BYTES),
            pyarrow.csv.ParseOptions(delimiter=delimiter, newlines_in_values=b'"' in data),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    return table.columns


def _parse_irregular_rows(
    data: bytes, delimiter: str, column_count: int, path: str, preamble_line_count: int
) -> list[ArrowColumn]:
    """Parse with the ``csv`` module, skipping comments and padding short rows."""
    rows: Rows = []
    stream = io.StringIO(data.decode(), newline="")
    reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            if len(row) == 1 and row[0].startswith("#"):
                continue
            if not rows and len(row) == column_count - 1:  # R omits the header of its row names
                row.insert(0, "")
            if any(row[column_count:]):
                raise csv.Error(f"it has {len(row)} fields where the others have {column_count}")
            rows.append(row[:column_count] + [""] * (column_count - len(row)))
    except csv.Error as error:
        line_number = preamble_line_count + reader.line_num
        raise InputError(
            f"Line {line_number} of {path} cannot be read, as {error}: check its quotes."
        ) from None
    return [pa.array([row[index] for row in rows], pa.string()) for index in range(column_count)]


def _remove_empty_rows(columns: list[ArrowColumn], path: str) -> list[ArrowColumn]:
    has_content = pa.repeat(False, len(columns[0]))
    for column in columns:
        has_content = pc.or_(has_content, pc.not_equal(column, ""))
        if pc.all(has_content).as_py():
            return columns
    if not pc.any(has_content).as_py():
        raise InputError(f"{path} has no rows: check that it is the file you meant.")
    return [column.filter(has_content) for column in columns]
