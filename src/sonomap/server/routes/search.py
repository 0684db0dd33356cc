"""Similar items, duplicates and playlists."""

from sonomap.server.dependencies import (
    UPLOAD_OPENAPI,
    VIEW_PATH,
    Explorer,
    Upload,
    check_rows,
    create_router,
)
from sonomap.server.schemas.search import FilteredRequest, Matches, PlaylistRequest, SimilarRequest

router = create_router()

_MAX_QUERY_ROWS = 64
_UPLOAD_MATCH_COUNT = 200  # the page applies its filters to these


@router.post(VIEW_PATH + "/similar")
def find_similar(explorer: Explorer, body: SimilarRequest) -> Matches:
    check_rows(explorer, body.rows)
    mask = body.decode_mask(explorer.item_count)
    matches = explorer.find_similar_to_rows(body.rows[:_MAX_QUERY_ROWS], body.count, mask)
    return Matches.model_validate(matches)


@router.post(VIEW_PATH + "/similar-to-file", openapi_extra=UPLOAD_OPENAPI)
def find_similar_to_file(explorer: Explorer, path: Upload) -> Matches:
    matches = explorer.find_similar([path], _UPLOAD_MATCH_COUNT, explorer.build_mask())
    return Matches.model_validate(matches)


@router.post(VIEW_PATH + "/duplicates")
def find_duplicates(explorer: Explorer, body: FilteredRequest) -> list[list[int]]:
    """Return the rows of each group, largest group first."""
    return explorer.find_duplicates(body.decode_mask(explorer.item_count))


@router.post(VIEW_PATH + "/playlist")
def plan_playlist(explorer: Explorer, body: PlaylistRequest) -> list[int]:
    """Return the rows of the playlist, in order."""
    check_rows(explorer, body.rows, body.vetoed)
    mask = body.decode_mask(explorer.item_count)
    mask[body.vetoed] = False
    if body.walk:
        return explorer.plan_walk(
            body.rows, mask, length=body.length, stray=body.stray, seed=body.seed
        ).rows
    return explorer.plan_path(body.rows, mask, length=body.length).rows
