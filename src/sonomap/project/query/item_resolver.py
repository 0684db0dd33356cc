"""Finding items by the names that users give them."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

lazy from rapidfuzz import fuzz, process

from sonomap.errors import NotFoundError, UsageError
from sonomap.paths import AnyPath, resolve_path
from sonomap.paths.spelling import is_same_path
from sonomap.project.items import ItemCollection
from sonomap.text import escape_surrogates, fold_case

type RowsByName = dict[str, list[int]]

_SPAN_MARKER = "#t="
_SUGGESTION_COUNT = 3
_EXAMPLE_COUNT = 5


class AmbiguousNameError(UsageError):
    """A name matches items of several files or rows."""


def _normalize_name(name: str) -> str:
    """Remove what a keyboard, a spreadsheet or Windows may change: case, accent form, slashes."""
    folded_name = name.lower() if name.isascii() else fold_case(escape_surrogates(name))
    return folded_name.replace("\\", "/").strip().removeprefix("'").removeprefix("./")


def _search_parts(texts: Sequence[str], parts: Sequence[str]) -> list[int]:
    """Return the indices of the texts that contain every part, without splitting a number.

    "s1" is thus no part of "s10". Leading zeros do not count: "1" is part of "kick 01".
    """
    indices: Sequence[int] = range(len(texts))
    for part in parts:
        lookbehind = r"(?<!\d)0*" if part[0].isdigit() else ""
        lookahead = r"(?!\d)" if part[-1].isdigit() else ""
        search = re.compile(lookbehind + re.escape(part) + lookahead).search
        indices = [index for index in indices if part in texts[index] and search(texts[index])]
    return list(indices)


def is_short_form(name: str, item: str) -> bool:
    """Return whether ``name`` is ``item``, perhaps without its directories or its suffix."""
    path = f"/{_normalize_name(item)}"
    ending = f"/{_normalize_name(name)}"
    return path.endswith(ending) or path.rpartition(".")[0].endswith(ending)


class ItemResolver:
    """Resolves names to rows. Each lookup table is built when it is first needed."""

    def __init__(self, items: ItemCollection) -> None:
        self._items = items
        self._ids = items.dataset.ids

    def find_exact(self, name: object) -> list[int]:
        """Return the item with this whole name or short form, or all the slices of such a file.

        The list is empty if there is none. A form that matches several files is an error.
        """
        text = os.fspath(name) if isinstance(name, os.PathLike) else str(name)
        if text in self._row_by_id:
            return [self._row_by_id[text]]
        keys = [text, _normalize_name(text)]
        if "\0" not in text:
            keys.append(_normalize_name(resolve_path(text)))
        for key in keys:
            for table in self._iter_lookup_tables():
                if rows := table.get(key):
                    self._check_unambiguous(text, rows)
                    return rows
        return []

    def find_by_path(self, path: AnyPath) -> list[int]:
        """Return the item that has this whole name, or those that come from the file ``path``."""
        if os.fspath(path) in self._row_by_id:
            return [self._row_by_id[os.fspath(path)]]
        clips = self._items.dataset.clips
        if not clips:
            return []
        file_path = resolve_path(path)
        file_name = _normalize_name(os.path.basename(file_path))
        candidates = [row for row, item in enumerate(self._normalized_ids) if file_name in item]
        return [
            row for row in candidates if (clip := clips[row]) and is_same_path(clip.path, file_path)
        ]

    def find_all(self, name: object) -> list[int]:
        """Like ``find_exact``, but part of a name will do, and an unknown name is an error."""
        if rows := self.find_exact(name):
            return rows
        text = _normalize_name(str(name))
        # Part of a row's number is the number of another row.
        is_row_number = text.isdecimal() and not self._items.source.has_path_names
        if text and not is_row_number:
            rows = _search_parts(self._normalized_ids, [text])
            rows = rows or _search_parts(self._search_texts, text.split())
        if not rows:
            matches = process.extract(
                text, self._normalized_ids, scorer=fuzz.WRatio, limit=_SUGGESTION_COUNT
            )
            suggestions = self._format_names([row for _, _, row in matches])
            raise NotFoundError(f"No item is named {str(name)!r}: the closest are {suggestions}.")
        self._check_unambiguous(str(name), rows)
        return rows

    def find(self, name: object) -> int:
        """Return one row: for a sliced file, its first slice."""
        return self.find_all(name)[0]

    def _check_unambiguous(self, name: str, rows: list[int]) -> None:
        first_rows = {self._items.uids[row]: row for row in reversed(rows)}
        if len(first_rows) > 1:
            by_length = sorted(first_rows.values(), key=lambda row: (len(self._ids[row]), row))
            examples = self._format_names(by_length[:_EXAMPLE_COUNT])
            raise AmbiguousNameError(
                f"{name!r} fits {len(first_rows):,} items, such as {examples}: give more of the "
                "name."
            )

    def _format_names(self, rows: list[int]) -> str:
        return ", ".join(repr(escape_surrogates(self._ids[row])) for row in rows)

    def _iter_lookup_tables(self) -> Iterator[RowsByName]:
        yield self._rows_by_full_name
        if self._items.dataset.clips:
            yield self._rows_by_short_name

    @cached_property
    def _row_by_id(self) -> dict[str, int]:
        return {item: row for row, item in enumerate(self._ids)}

    @cached_property
    def _normalized_ids(self) -> list[str]:
        return list(map(_normalize_name, self._ids))

    @cached_property
    def _search_texts(self) -> list[str]:
        metadata = self._items.dataset.metadata
        tags = [metadata[tag] for tag in ("artist", "title") if tag in metadata]
        return [
            _normalize_name(" ".join(map(str, fields)))
            for fields in zip(self._ids, *tags, strict=True)
        ]

    @cached_property
    def _rows_by_full_name(self) -> RowsByName:
        table = defaultdict(list)
        for row, item in enumerate(self._normalized_ids):
            table[item].append(row)
            if self._items.is_sliced:
                table[item.rpartition(_SPAN_MARKER)[0]].append(row)
        return table

    @cached_property
    def _rows_by_short_name(self) -> RowsByName:
        table = defaultdict(list)
        for row, item in enumerate(self._normalized_ids):
            file_name = item.rpartition(_SPAN_MARKER)[0] if self._items.is_sliced else item
            fragment = item[len(file_name) :]
            for alias in self._list_aliases(row, file_name) - {""}:
                table[alias].append(row)
                if fragment:
                    table[alias + fragment].append(row)
        return table

    def _list_aliases(self, row: int, file_name: str) -> set[str]:
        """Return the name without its directories, suffix or source, and the absolute path."""
        base_name = file_name.rpartition("/")[2]
        aliases = {base_name, base_name.rpartition(".")[0], file_name.rpartition(".")[0]}
        if self._items.source.has_path_names:
            dataset = self._items.dataset
            # With several sources, a name starts with that of its source.
            has_source_prefix = "source" in dataset.metadata
            relative_path = file_name.partition("/")[2] if has_source_prefix else file_name
            root = _normalize_name(dataset.clips.get_source_directory(row)).rstrip("/")  # type: ignore[union-attr]
            aliases.add(f"{root}/{relative_path}")
            if has_source_prefix:
                aliases.add(relative_path)
        return aliases
