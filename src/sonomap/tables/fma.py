"""Read ``echonest.csv`` of the Free Music Archive (FMA) data set."""

import csv

import numpy as np
import pyarrow.csv

from sonomap.audio.features.segments import COLUMNS, GROUPS
from sonomap.dataset import Dataset, SkippedItem, create_text_column
from sonomap.errors import InputError
from sonomap.scaling import FeatureGroup, ScalingPlan

_FEATURE_COUNT = 224
"""FMA has the columns of the ``echonest`` feature set, except those of segment confidence."""
_FEATURE_GROUPS = (*GROUPS[:-1], FeatureGroup("segments", 8))
_HEADER_ROW_COUNT = 4
_TAG_COLUMNS = frozendict(artist="artist_name", album="album_name")


def read_fma_table(path: str) -> Dataset:
    """Read the temporal features as the matrix, and the audio features and tags as metadata."""
    with open(path, encoding="utf-8-sig", newline="") as file:
        reader = csv.reader(file)
        next(reader)  # every cell is "echonest"
        categories = next(reader)
        names = next(reader)
    feature_count = categories.count("temporal_features")
    if feature_count != _FEATURE_COUNT:
        raise InputError(
            f"{path} has {feature_count} temporal features, where FMA's has {_FEATURE_COUNT}: "
            "use the original."
        )
    columns = pyarrow.csv.read_csv(
        path,
        pyarrow.csv.ReadOptions(skip_rows=_HEADER_ROW_COUNT, autogenerate_column_names=True),
        pyarrow.csv.ParseOptions(newlines_in_values=True),
    ).columns

    features = []
    metadata = {}
    for index, category in enumerate(categories):
        if category == "temporal_features":
            features.append(columns[index].to_numpy(zero_copy_only=False))
        elif category == "audio_features":
            metadata[names[index]] = columns[index].to_numpy(zero_copy_only=False)
    for tag, name in _TAG_COLUMNS.items():
        if name in names:
            cells = columns[names.index(name)].to_pylist()
            metadata[tag] = create_text_column([str(cell or "") for cell in cells])

    ids = list(map(str, columns[0].to_pylist()))
    matrix = np.column_stack(features).astype(np.float32)
    is_complete = np.isfinite(matrix).all(axis=1)
    return Dataset(
        ids=[ids[row] for row in np.flatnonzero(is_complete)],
        matrix=matrix[is_complete],
        columns=COLUMNS[:_FEATURE_COUNT],
        skipped=[
            SkippedItem(ids[row], "empty: it has no temporal features")
            for row in np.flatnonzero(~is_complete)
        ],
        metadata={name: column[is_complete] for name, column in metadata.items()},
        plan=ScalingPlan(groups=list(_FEATURE_GROUPS)),
    )
