"""What the page needs in order to play and draw one item."""

from sonomap.server.schemas.base import DisplayText, Float32Array, ResponseModel, Uint8Array


class ItemDetails(ResponseModel):
    """`start` is where a preview starts, in seconds. `gain` is linear, for the whole item."""

    path: DisplayText
    seconds: float
    part_seconds: float
    start: float
    gain: float


class AudioOverview(ResponseModel):
    """`peaks` is (columns,) from 0 to 1. `levels` is (band_count, columns), highest band first."""

    peaks: Float32Array
    levels: Uint8Array
    band_count: int
