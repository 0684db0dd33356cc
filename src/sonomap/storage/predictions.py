"""Predicted labels. Each space has its own."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sonomap.dataset import Column, Floats, Indices
from sonomap.storage import settings
from sonomap.storage.arrays import load_arrays, save_arrays
from sonomap.storage.connection import Connection


@dataclass(frozen=True)
class StoredPredictions:
    """One entry for each distinct feature vector, sorted by key."""

    keys: NDArray[np.uint64]
    class_names: Column
    codes: Indices
    """An index into ``class_names``, or -1."""
    confidence: Floats
    is_labeled: NDArray[np.bool_]
    """The entries whose code was a given label, from which the others were predicted."""


def load_predictions(connection: Connection, space: str) -> StoredPredictions | None:
    arrays = load_arrays(connection, f"predictions:{space}")
    if not arrays:
        return None
    return StoredPredictions(
        arrays["keys"], arrays["classes"], arrays["codes"], arrays["confidence"], arrays["labeled"]
    )


def save_predictions(connection: Connection, space: str, predictions: StoredPredictions) -> None:
    arrays = {
        "keys": predictions.keys,
        "classes": predictions.class_names,
        "codes": predictions.codes,
        "confidence": predictions.confidence,
        "labeled": predictions.is_labeled,
    }
    save_arrays(connection, f"predictions:{space}", arrays)
    settings.LABEL_REVISION.increment(connection)
