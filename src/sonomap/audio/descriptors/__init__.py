"""The values that sounds are filtered by, stored as numbers in the order of ``DESCRIPTORS``."""

import numpy as np

from sonomap.dataset import Column, Floats, create_text_column

TAGS = ("artist", "album", "title", "genre")
DESCRIPTORS = ("loudness", "brightness", "noisiness", "pitch", "tempo", "key", "kind", "highlight")
NOTES = ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B")
KEYS = tuple(f"{note} {mode}" for mode in ("major", "minor") for note in NOTES)
KINDS = ("one-shot", "loop", "long")
MAX_LOOP_SECONDS = 64.0
"""A longer sound is of the kind "long"."""

_CATEGORIES = frozendict(key=KEYS, kind=KINDS)


def convert_to_metadata(descriptors: Floats) -> dict[str, Column]:
    """Return the columns of ``descriptors`` by name, with ``key`` and ``kind`` as text.

    ``descriptors`` has shape (item_count, len(DESCRIPTORS)), or no columns if none was computed.
    """
    columns: dict[str, Column] = dict(zip(DESCRIPTORS, descriptors.T, strict=False))
    for name, categories in _CATEGORIES.items():
        if name in columns:
            codes = np.nan_to_num(columns[name], nan=len(categories)).astype(int)
            columns[name] = create_text_column([*categories, ""])[codes]
    return columns
