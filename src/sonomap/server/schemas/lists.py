"""Stored playlists and collections."""

from typing import Literal

from sonomap.server.schemas.base import DisplayText, RequestModel, ResponseModel, Rows


class StoredList(ResponseModel):
    """`missing` names the entries whose items are not in the project at present."""

    name: str
    rows: list[int]
    missing: list[DisplayText]


class StoredLists(ResponseModel):
    collection: list[StoredList]
    playlist: list[StoredList]


class ListChange(RequestModel):
    """`clear` with `add` replaces the rows. A list without entries is deleted."""

    kind: Literal["collection", "playlist"]
    name: str
    clear: bool = False
    add: Rows = []
    remove: Rows = []
