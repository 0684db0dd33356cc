"""Convert a delimited text file to named columns of numbers or text."""

import os

import pyarrow as pa

from sonomap.errors import InputError
from sonomap.runtime.progress import log_message
from sonomap.tables.delimited import ArrowColumn, Rows, read_sheet
from sonomap.tables.headers import detect_header, remove_footer, remove_subheader
from sonomap.tables.memory import Columns, convert_arrow_table, make_names_unique
from sonomap.tables.number_parsing import detect_decimal_mark, parse_number_lists, parse_numbers
from sonomap.tables.options import TableOptions
from sonomap.tables.roles import is_metadata_name, match_column_patterns


def read_delimited(path: str, options: TableOptions) -> Columns:
    def is_header(rows: Rows) -> bool:
        return detect_header(rows) if options.header is None else options.header

    sheet = remove_footer(remove_subheader(read_sheet(path, is_header)))
    if sheet.names is None:
        log_message(f"{os.path.basename(path)} has no header, so its columns are numbered.")
        names = [f"column{index + 1}" for index in range(len(sheet.columns))]
    else:
        names = make_names_unique(sheet.names)
    decimal_mark = options.decimal or detect_decimal_mark(sheet.columns, sheet.delimiter, path)
    dropped_names = set(match_column_patterns(options.drop, names))
    feature_names = set(match_column_patterns(options.columns, names))
    if not feature_names:
        feature_names = {name for name in names if not is_metadata_name(name)}

    columns = {}
    for name, cells in zip(names, sheet.columns, strict=True):
        is_feature = name in feature_names
        if name == options.id_column or (not is_feature and is_metadata_name(name)):
            columns[name] = cells  # the identifier 007 differs from 7
        else:
            strict = is_feature and name not in dropped_names
            columns[name] = _parse_column(cells, name, decimal_mark, strict=strict)
    return convert_arrow_table(pa.table(columns))


def _parse_column(cells: ArrowColumn, name: str, decimal_mark: str, *, strict: bool) -> ArrowColumn:
    """Parse ``cells`` if they are numeric. A malformed one raises, or leaves them all as text."""
    try:
        return parse_number_lists(cells) or parse_numbers(cells, name, decimal_mark) or cells
    except InputError:
        if strict:
            raise
        return cells
