"""Stored playlists and collections."""

from http import HTTPStatus

from sonomap.server.dependencies import VIEW_PATH, Explorer, check_rows, create_router
from sonomap.server.schemas.lists import ListChange, StoredList, StoredLists

router = create_router()


@router.get(VIEW_PATH + "/lists")
def get_lists(explorer: Explorer) -> StoredLists:
    def describe_lists(kind: str) -> list[StoredList]:
        return [
            StoredList(name=name, rows=playlist.rows, missing=playlist.missing)
            for name, playlist in explorer.load_lists(kind).items()
        ]

    return StoredLists(collection=describe_lists("collection"), playlist=describe_lists("playlist"))


@router.post(VIEW_PATH + "/lists", status_code=HTTPStatus.NO_CONTENT)
def change_list(explorer: Explorer, body: ListChange) -> None:
    check_rows(explorer, body.add, body.remove)
    explorer.change_list(body.kind, body.name, clear=body.clear, add=body.add, remove=body.remove)
