"""Read a project's state as JSON values, through the documented API only."""

import hashlib

import numpy as np


def convert_to_list(values) -> list:
    """Return ``values`` as a list, with None for NaN so that equal lists compare equal."""
    return [None if value != value else value for value in np.asarray(values).tolist()]


def read_coordinates(project, map_name: str | None = None) -> dict[str, list]:
    snapshot = project.map(map_name)
    return dict(zip(snapshot.ids, map(convert_to_list, snapshot.xy), strict=True))


def read_column(project, column: str, map_name: str | None = None) -> dict:
    table = project.table(map_name)
    return dict(zip(table["item"], convert_to_list(table[column]), strict=True))


def read_labels(project, map_name: str | None = None) -> dict[str, str]:
    """Return the label of each item that has one."""
    labels = read_column(project, "label", map_name)
    return {item: label for item, label in labels.items() if label}


def read_scaled_features(project, map_name: str, item: str) -> list[float]:
    snapshot = project.map(map_name)
    return snapshot.features[list(snapshot.ids).index(item)].tolist()


def read_lists(lists) -> dict[str, list[str]]:
    """Return the items of each entry of ``Project.playlists()`` or ``Project.collections()``."""
    return {name: list(playlist.items) for name, playlist in lists.items()}


def compute_matrix_digest(project, map_name: str) -> str:
    """Hash the unscaled matrix. The digest depends on its values, and not on its dtype."""
    matrix = np.ascontiguousarray(project.map(map_name).dataset.matrix, "<f8")
    return hashlib.sha256(matrix.tobytes()).hexdigest()
