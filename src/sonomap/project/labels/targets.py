"""Resolving the items that a user labels. A guess at a name must not label the wrong one."""

from collections.abc import Mapping

from sonomap.dataset import format_label
from sonomap.errors import NotFoundError
from sonomap.project.query.item_resolver import is_short_form
from sonomap.project.snapshot import MapSnapshot
from sonomap.runtime.progress import log_message
from sonomap.storage.store import Store
from sonomap.storage.unmatched import list_absent_names

_MAX_REPORTED_MATCHES = 10


def resolve_labels(
    store: Store, snapshot: MapSnapshot, labels: Mapping[object, object]
) -> dict[int, str]:
    """Return the label of each row that ``labels`` names, and report any partial match."""
    labels_by_row: dict[int, str] = {}
    partial_matches = {}
    for name, label in labels.items():
        rows = snapshot.resolver.find_exact(name)
        if not rows:
            rows = snapshot.resolver.find_all(name)
            partial_matches[str(name)] = snapshot.ids[rows[0]]
        labels_by_row |= dict.fromkeys(rows, format_label(label))
    if partial_matches:
        _reject_absent_items(store, partial_matches)
    for name, item in list(partial_matches.items())[:_MAX_REPORTED_MATCHES]:
        log_message(f"{name!r} matches {item}.")
    if len(partial_matches) > _MAX_REPORTED_MATCHES:
        log_message(f"{len(partial_matches) - _MAX_REPORTED_MATCHES:,} more names match in part.")
    return labels_by_row


def _reject_absent_items(store: Store, partial_matches: Mapping[str, str]) -> None:
    with store.begin_read() as connection:
        absent_items = list_absent_names(connection)
    for name, item in partial_matches.items():
        for absent_item in absent_items:
            if is_short_form(name, absent_item):
                raise NotFoundError(
                    f"{absent_item} is missing, so nothing was labelled. If you meant {item}, "
                    "give its whole name."
                )
