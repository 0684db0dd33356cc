"""Similar items, duplicates and playlists."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Base64Bytes, Field, NonNegativeInt

from sonomap.server.schemas.base import RequestModel, ResponseModel, Rows


class FilteredRequest(RequestModel):
    """`allowed` has one bit for each row, lowest first, in base 64. Null allows every row."""

    allowed: Annotated[Base64Bytes, Field(strict=False, min_length=1)] | None = None

    def decode_mask(self, item_count: int) -> NDArray[np.bool_]:
        if self.allowed is None:
            return np.ones(item_count, bool)
        packed_bits = np.frombuffer(self.allowed, np.uint8)
        return np.unpackbits(packed_bits, count=item_count, bitorder="little").astype(bool)


class SimilarRequest(FilteredRequest):
    rows: Rows
    count: int = 12


class PlaylistRequest(FilteredRequest):
    """A path through `rows`, or a walk from them. `vetoed` rows are never chosen."""

    rows: Rows
    vetoed: Rows = []
    walk: bool = False
    length: int | None = None
    stray: float | None = None
    seed: NonNegativeInt | None = None


class Matches(ResponseModel):
    rows: list[int]
    distances: list[float]
