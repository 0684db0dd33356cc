"""An item's audio and images. A client names an item by its row, and never by a path."""

from functools import partial
from typing import Annotated

from fastapi import Query, Response

from sonomap.server.dependencies import ITEM_PATH, CurrentSession, Media, create_router
from sonomap.server.responses import AudioResponse, PackedResponse, describe_file
from sonomap.server.schemas.audio import AudioOverview, ItemDetails

router = create_router()

_PREVIEW_SECONDS = 8.0
_PART_SECONDS = 1200.0
"""A longer recording is played a part at a time, so that seeking never converts hours of it."""
_MAX_PART_INDEX = 10_000
_MIN_OVERVIEW_SECONDS = 1e-4
_MAX_OVERVIEW_SECONDS = 1e7


@router.get(
    ITEM_PATH + "/preview", response_class=AudioResponse, responses=describe_file("audio/wav")
)
def get_preview(session: CurrentSession, media: Media) -> AudioResponse:
    write = partial(media.write_preview, seconds=_PREVIEW_SECONDS)
    key = media.get_fingerprint(), "preview"
    path = session.temporary_files.get_or_write(key, ".wav", write)
    return AudioResponse(path, media_type="audio/wav")


@router.get(
    ITEM_PATH + "/audio",
    response_class=AudioResponse,
    responses=describe_file("audio/wav", "audio/mpeg", "audio/flac"),
)
def get_audio(
    session: CurrentSession,
    media: Media,
    part: Annotated[int | None, Query(ge=0, le=_MAX_PART_INDEX)] = None,
) -> AudioResponse:
    """Send the file itself if browsers can play it and `part` is omitted, or else a part as WAV."""
    media_type = media.find_browser_media_type()
    if media_type and media.is_whole_file and part is None:
        return AudioResponse(media.path, media_type=media_type)
    offset = _PART_SECONDS * (part or 0)
    write = partial(media.write_span, offset=offset, seconds=_PART_SECONDS)
    key = media.get_fingerprint(), offset
    path = session.temporary_files.get_or_write(key, ".wav", write)
    return AudioResponse(path, media_type="audio/wav")


@router.get(ITEM_PATH + "/details")
def get_details(media: Media) -> ItemDetails:
    return ItemDetails(
        path=media.path,
        seconds=media.measure_duration(),
        part_seconds=_PART_SECONDS,
        start=media.preview_start,
        gain=media.compute_playback_gain(),
    )


@router.get(ITEM_PATH + "/overview", response_model=AudioOverview, response_class=PackedResponse)
def get_overview(
    media: Media, seconds: Annotated[float, Query(ge=0, le=_MAX_OVERVIEW_SECONDS)]
) -> PackedResponse:
    """Return the waveform and the spectrogram. `seconds` is the duration from `details`."""
    overview = media.compute_overview(max(seconds, _MIN_OVERVIEW_SECONDS))
    return PackedResponse(AudioOverview.model_validate(overview))


@router.get(ITEM_PATH + "/thumbnail", response_class=Response, responses=describe_file("image/png"))
def get_thumbnail(media: Media) -> Response:
    return Response(media.encode_thumbnail(), media_type="image/png")
