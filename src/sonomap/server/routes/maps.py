"""A map's positions, items and scores."""

from http import HTTPStatus

from sonomap.server.dependencies import (
    VIEW_PATH,
    CurrentSession,
    Explorer,
    check_rows,
    create_router,
)
from sonomap.server.errors import ApiError
from sonomap.server.responses import PackedResponse
from sonomap.server.schemas.base import RowsRequest
from sonomap.server.schemas.maps import MapScores, Positions, ViewData

router = create_router()


@router.get("/api/view", response_model=ViewData, response_class=PackedResponse)
def open_view(session: CurrentSession, map: str = "", items_key: str = "") -> PackedResponse:
    """Open `map`, or else the draft. Items whose key is `items_key` are not sent again."""
    explorer = session.project.explore(map) if map else session.get_draft()
    if explorer is None:
        raise ApiError("not_found", "Nothing has been analysed yet.")
    data = explorer.build_view_data(items_key)
    return PackedResponse(ViewData(id=session.views.register(explorer), **data))


@router.post(VIEW_PATH + "/remap", response_model=Positions, response_class=PackedResponse)
def embed_selection(explorer: Explorer, body: RowsRequest) -> PackedResponse:
    """Lay out `rows` alone, without storing the result. The other rows are NaN."""
    check_rows(explorer, body.rows)
    return PackedResponse(Positions(xy=explorer.embed_selection(body.rows)))


@router.get(VIEW_PATH + "/scores", response_model=MapScores, response_class=PackedResponse)
def score_map(explorer: Explorer) -> PackedResponse:
    return PackedResponse(MapScores(**explorer.score_map()))


@router.post(VIEW_PATH + "/selection", status_code=HTTPStatus.NO_CONTENT)
def set_selection(session: CurrentSession, explorer: Explorer, body: RowsRequest) -> None:
    """Record the selection, which Python reads as `Page.selection`."""
    check_rows(explorer, body.rows)
    session.selection = explorer.get_names(body.rows)
