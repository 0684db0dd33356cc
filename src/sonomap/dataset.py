"""The items and feature matrix that audio, tables and network layers are all converted to."""

import hashlib
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from sonomap.scaling import Scaling, ScalingPlan

type Floats = NDArray[np.float32]
type Indices = NDArray[np.int32]
type Column = NDArray[Any]
"""Floats with NaN for a missing value, or an object array of strings with "" for one."""

_MISSING_VALUE_STRINGS = ("None", "nan", "<NA>", "NaT")


class SkippedItem(NamedTuple):
    item: str
    reason: str


class Clip(NamedTuple):
    """The audio of an item: ``start`` to ``end`` seconds of a file, by default all of it."""

    path: str
    start: float = 0.0
    end: float | None = None


@dataclass(frozen=True, repr=False)
class Dataset:
    """Items with their feature vectors and metadata, as ``extract`` and ``read_table`` return."""

    ids: list[str]
    """The unique name of each item."""
    matrix: NDArray[Any]
    """Unscaled, of shape (items, columns). Float32, unless a table needs another dtype."""
    columns: list[str]
    """The name of each column of ``matrix``."""
    skipped: list[SkippedItem] = field(default_factory=list)
    """The inputs that have no row, each with the reason."""
    metadata: Mapping[str, Column] = field(default_factory=dict)
    """Columns for coloring and filtering, with one value per item. Distances never use them."""
    plan: ScalingPlan = field(default_factory=ScalingPlan)
    """How ``standardized`` scales the columns."""
    clips: Sequence[Clip | None] | None = None
    """The audio of each item, if any item has audio."""
    image_shape: tuple[int, ...] | None = None
    """The shape of one image, if the rows are flattened images."""
    id_column: str | None = None
    """The name of the table's column that ``ids`` came from."""
    filled_cells: NDArray[np.intp] | None = None
    """Shape (cells, 2): the row and column of each value that was imputed for an empty cell."""

    def standardized(self, weights: Mapping[str, float] | None = None) -> Floats:
        """Return the scaled matrix on which distances are computed.

        Parameters
        ----------
        weights : mapping of str to float, optional
            A factor from 0 to 1000 for each named feature group. Other groups have weight 1.

        Returns
        -------
        ndarray of shape (items, columns) and dtype float32
        """
        return Scaling.fit(self.matrix, self.plan, weights).apply(self.matrix)

    def compute_schema_hash(self) -> str:
        """Hash the columns and their scaling. A map of another schema cannot be added to."""
        schema = json.dumps([self.columns, self.plan.standardize])
        return hashlib.sha256(schema.encode()).hexdigest()

    def with_id_column(self) -> Self:
        """Fill in a placeholder for a missing ``id_column``, unless the ids are row numbers."""
        if self.id_column or self.ids == list(map(str, range(len(self)))):
            return self
        return replace(self, id_column="<id>")

    def select_rows(self, rows: NDArray[np.intp]) -> Self:
        """Return the items at ``rows``, which must be ascending."""
        filled_cells = None
        if self.filled_cells is not None:
            filled_cells = self.filled_cells[np.isin(self.filled_cells[:, 0], rows)]
            filled_cells[:, 0] = rows.searchsorted(filled_cells[:, 0])
        return replace(
            self,
            ids=[self.ids[row] for row in rows],
            matrix=self.matrix[rows],
            metadata={name: column[rows] for name, column in self.metadata.items()},
            clips=[self.clips[row] for row in rows] if self.clips else None,
            filled_cells=filled_cells,
        )

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<Dataset: {len(self):,} items × {len(self.columns):,} columns>"


def create_text_column(values: Sequence[str] | Column) -> Column:
    column = np.empty(len(values), object)
    column[:] = values
    return column


def format_column(column: Column) -> list[str]:
    """Format integral values without a decimal point, and NaN as ""."""
    if column.dtype.kind != "f":
        return list(map(str, column.tolist()))
    return ["" if math.isnan(value) else f"{value:.15g}" for value in column.tolist()]


def encode_categories(column: Sequence[str] | Column) -> tuple[list[str], Indices]:
    """Return the sorted distinct strings, and each row's index into them, or -1 if it is empty."""
    names = sorted(set(column) - {""})
    codes_by_name = {name: code for code, name in enumerate(names)} | {"": -1}
    return names, np.fromiter(map(codes_by_name.__getitem__, column), np.int32, len(column))


def format_label(value: object) -> str:
    """Return a label of any type as text. None, NaN and pandas' missing values give ""."""
    is_missing = not isinstance(value, str) and str(value) in _MISSING_VALUE_STRINGS
    return "" if is_missing else str(value)


def encode_classes(labels: Any) -> Indices:
    """Encode labels of any type as codes from 0. None, NaN, "" and -1 are unlabeled: code -1."""
    values = np.asarray(labels, object).ravel().tolist()
    names = [
        "" if name in ("", "nan") or value == -1 else name
        for value, name in zip(values, map(format_label, values), strict=True)
    ]
    _, codes = encode_categories(names)
    return codes
