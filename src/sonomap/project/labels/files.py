"""Reading a table of items and their labels, as spreadsheets save it."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from sonomap.errors import InputError, Operation
from sonomap.paths.placeholders import reject_placeholder
from sonomap.project.query.item_resolver import AmbiguousNameError, ItemResolver
from sonomap.runtime.progress import log_message
from sonomap.tables import roles
from sonomap.tables.delimited import Rows, read_sheet
from sonomap.text import format_count

_SAMPLE_ROW_COUNT = 100
_MAX_REPORTED_NAMES = 6
_ESCAPED_FORMULA_PREFIXES = ("'=", "'+", "'-", "'@")


@dataclass(frozen=True)
class LabelFile:
    """The rows of a label file, by the name that each gives its item."""

    rows: dict[str, list[int]] = field(default_factory=dict)
    """The items that each name matches."""
    labels: dict[str, str] = field(default_factory=dict)
    columns: dict[str, dict[str, str]] = field(default_factory=dict)
    """The file's other columns, such as folds."""
    unmatched: list[str] = field(default_factory=list)

    def get_labels_by_row(self) -> dict[int, str]:
        return {
            row: label for name, label in self.labels.items() for row in self.rows.get(name, ())
        }


def read_label_rows(path: str, resolver: ItemResolver, *, requires_match: bool = True) -> LabelFile:
    """Read a label file, and report the rows that name no item.

    The items are in the column that names the most, and the labels in "label" or the only other.
    """
    reject_placeholder(path)
    sheet = read_sheet(path, partial(_has_header, resolver))
    headers = sheet.names or [""] * len(sheet.columns)
    columns = [column.to_pylist() for column in sheet.columns]
    if not columns[0]:
        raise InputError(f"{path} has no rows: check that it is the file you meant.")
    if len(columns) < 2:
        raise InputError(f"{path} has one column: it needs one of items and one of labels.")

    label_name = roles.find_label_name(headers)
    item_index = _find_item_column(resolver, headers, columns, label_name)
    other_indices = [
        index for index, column in enumerate(columns) if index != item_index and any(column)
    ]
    if not label_name and len(other_indices) > 1 and sheet.names:
        raise InputError(f"{path} has several columns that could hold labels: name one 'label'.")
    if label_name:
        label_index = headers.index(label_name)
    else:
        label_index = other_indices[0] if other_indices else item_index - 1

    names = columns[item_index]
    label_file = _match_rows(path, resolver, names, columns[label_index])
    for index in other_indices:
        if index != label_index and headers[index]:
            label_file.columns[headers[index]] = dict(zip(names, columns[index], strict=True))
    _report_unmatched(path, label_file, requires_match=requires_match)
    return label_file


def _find_rows(resolver: ItemResolver, name: str) -> list[int]:
    try:
        return resolver.find_exact(name) if name else []
    except AmbiguousNameError:
        return []


def _has_header(resolver: ItemResolver, rows: Rows) -> bool:
    first_row = rows[0]
    has_known_name = any(cell and roles.is_metadata_name(cell) for cell in first_row)
    if has_known_name and not _find_rows(resolver, first_row[0]):
        return True
    # A first row that names no item is a header, unless it looks like the names below it.
    return not any(
        _find_rows(resolver, cell) or "." in cell or cell.isdecimal() for cell in first_row
    )


def _find_item_column(
    resolver: ItemResolver,
    headers: list[str],
    columns: Sequence[list[str]],
    label_name: str | None,
) -> int:
    def count_matches(index: int) -> int:
        return sum(bool(_find_rows(resolver, cell)) for cell in columns[index][:_SAMPLE_ROW_COUNT])

    indices = [headers.index(name) for name in roles.find_id_candidates(headers)]
    indices = indices or [index for index, name in enumerate(headers) if name != label_name]
    return max(indices, key=count_matches)


def _match_rows(
    path: str, resolver: ItemResolver, names: Sequence[str], label_cells: Sequence[str]
) -> LabelFile:
    label_file = LabelFile()
    labels_by_row: dict[int, str] = {}
    for name, label in zip(names, map(_normalize_label, label_cells), strict=True):
        rows = _find_rows(resolver, name)
        if rows:
            label_file.rows[name] = rows
        else:
            label_file.unmatched.append(name)
        if not label:
            continue
        label_file.labels[name] = label
        for row in rows:
            if labels_by_row.setdefault(row, label) != label:
                raise InputError(
                    f"{path} labels {name!r} both {labels_by_row[row]!r} and {label!r}: keep one."
                )
    return label_file


def _normalize_label(cell: str) -> str:
    """Normalize white space and accents, and drop the apostrophe that escapes a formula."""
    label = unicodedata.normalize("NFC", " ".join(cell.split()))
    return label[1:] if label.startswith(_ESCAPED_FORMULA_PREFIXES) else label


def _report_unmatched(path: str, label_file: LabelFile, *, requires_match: bool) -> None:
    unmatched = label_file.unmatched
    examples = roles.format_name_list(list(map(repr, unmatched)), max_count=_MAX_REPORTED_NAMES)
    if requires_match and not label_file.rows:
        raise InputError(
            t"No row of {path} names an item ({examples}): use names as {Operation('export')} "
            t"gives them."
        )
    if unmatched:
        log_message(f"{format_count(len(unmatched), 'row')} of {path} matched no item: {examples}.")
