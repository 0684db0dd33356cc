"""A map, its items and its scores. An exported page embeds the same shapes."""

from sonomap.server.schemas.base import (
    Float32Array,
    FloatArray,
    IntArray,
    ResponseModel,
    Uint8Array,
)


class NumberColumn(ResponseModel):
    values: FloatArray


class TextColumn(ResponseModel):
    """Each code is an index into `names`, or -1 for no value."""

    names: list[str]
    codes: IntArray


type Columns = dict[str, NumberColumn | TextColumn]


class ItemsData(ResponseModel):
    """`names` is UTF-8, separated by NUL. It is empty for slices, which their columns name."""

    key: str
    count: int
    names: Uint8Array
    sliced: bool
    audio: bool
    playable: bool
    pictures: bool
    columns: Columns


class ViewData(ResponseModel):
    """`map` is empty for a draft. `items` is null if the client has them already."""

    id: int
    map: str
    xy: Float32Array
    method: str
    supervised: bool
    features: str | None
    weights: dict[str, float]
    items: ItemsData | None


class Positions(ResponseModel):
    xy: Float32Array


class MapScores(ResponseModel):
    """`each` is the trustworthiness of each item, and `error` the nearest-neighbor error."""

    k: int
    each: Float32Array | None
    trustworthiness: float
    continuity: float
    sampled: bool
    error: float | None
