"""Playlists and collections. An entry whose item is missing is kept, and marked."""

from collections.abc import Sequence
from typing import NamedTuple

from sonomap.dataset import Clip
from sonomap.errors import InputError
from sonomap.project.items import ItemCollection
from sonomap.storage import lists
from sonomap.storage.connection import Connection
from sonomap.storage.item_refs import ItemRef
from sonomap.storage.store import Store
from sonomap.storage.unmatched import describe_absent_items
from sonomap.text import escape_surrogates

_MAX_NAME_LENGTH = 200


class MissingEntry(NamedTuple):
    ref: ItemRef
    item: str
    """Its last name."""
    clip: Clip | None
    """Where it last was."""


type ListEntry = int | MissingEntry
"""A row of an ``ItemCollection``, or an item that it lacks."""


def load_lists(
    connection: Connection, items: ItemCollection, kind: str
) -> dict[str, list[ListEntry]]:
    stored_lists = lists.load_lists(connection, kind)
    rows = {ref: items.find_row(ref) for refs in stored_lists.values() for ref in refs}
    absent_uids = {ref.uid for ref, row in rows.items() if row is None}
    absent_items = describe_absent_items(connection, absent_uids)

    def resolve_entry(ref: ItemRef) -> ListEntry:
        if (row := rows[ref]) is not None:
            return row
        name, path = absent_items[ref.uid]
        span = (ref.start_ms / 1000, ref.end_ms / 1000) if ref.is_span else ()
        return MissingEntry(ref, name + ref.format_fragment(), Clip(path, *span) if path else None)

    return {name: list(map(resolve_entry, refs)) for name, refs in stored_lists.items()}


def save_list(
    store: Store, items: ItemCollection, kind: str, name: str, entries: Sequence[ListEntry]
) -> None:
    """Replace the list ``name`` with ``entries``."""
    name = _normalize_name(kind, name)
    refs = [
        entry.ref if isinstance(entry, MissingEntry) else items.get_ref(entry) for entry in entries
    ]
    with store.begin_write(items.project_uid) as connection:
        items.verify_refs(connection, refs)
        lists.save_list(connection, kind, name, list(dict.fromkeys(refs)))


def change_list(
    store: Store,
    items: ItemCollection,
    kind: str,
    name: str,
    *,
    clear: bool = False,
    add: Sequence[int] = (),
    remove: Sequence[int] = (),
) -> None:
    """Add and remove rows. A list exists for as long as it has an entry.

    ``clear`` with ``add`` replaces the rows. If most of them stay, so do the missing entries,
    which a caller that knows only rows cannot name.
    """
    name = _normalize_name(kind, name)
    added_refs = list(map(items.get_ref, add))
    removed_refs = set(map(items.get_ref, remove))
    with store.begin_write(items.project_uid) as connection:
        items.verify_refs(connection, added_refs)
        old_refs = lists.load_lists(connection, kind).get(name, [])
        if clear:
            refs = _carry_over_missing(old_refs, added_refs, items)
        else:
            refs = [ref for ref in old_refs if ref not in removed_refs] + added_refs
        lists.save_list(connection, kind, name, list(dict.fromkeys(refs)))


def _carry_over_missing(
    old_refs: Sequence[ItemRef], new_refs: list[ItemRef], items: ItemCollection
) -> list[ItemRef]:
    """Insert each missing entry of ``old_refs`` after the entry that it followed."""
    present_refs = {ref for ref in old_refs if items.find_row(ref) is not None}
    remaining_refs = present_refs.intersection(new_refs)
    if 2 * len(remaining_refs) <= len(present_refs):
        return new_refs
    followers: dict[ItemRef | None, list[ItemRef]] = {}
    previous_ref = None
    for ref in old_refs:
        if ref in remaining_refs:
            previous_ref = ref
        elif ref not in present_refs:
            followers.setdefault(previous_ref, []).append(ref)
    merged_refs = followers.get(None, [])
    for ref in new_refs:
        merged_refs += [ref, *followers.get(ref, [])]
    return merged_refs


def _normalize_name(kind: str, name: str) -> str:
    name = escape_surrogates(name).strip()
    if not 0 < len(name) <= _MAX_NAME_LENGTH:
        raise InputError(f"A {kind} needs a name of 1 to {_MAX_NAME_LENGTH} characters: give one.")
    return name
