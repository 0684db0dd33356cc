"""The project's trained network, and the scores of its layers."""

from collections.abc import Sequence
from dataclasses import dataclass

from sonomap.storage.arrays import Arrays, load_arrays, save_arrays
from sonomap.storage.connection import Connection
from sonomap.storage.settings import JsonObject, Setting

_OWNER = "network"

INPUT_SCHEMA_HASH = Setting[str | None]("network_form", None)
"""The schema hash of the features on which the network was trained."""
_LAYER_SCORES = Setting[list[JsonObject]]("layers", [])


@dataclass(frozen=True)
class LayerScore:
    """Test items, judged by their five nearest training items. None without labels."""

    layer: str
    width: int
    map_error: float | None = None
    error: float | None = None
    separation: float | None = None
    """The mean silhouette of the test items' classes, from -1 to 1."""
    training_separation: float | None = None


def load_layer_scores(connection: Connection) -> list[LayerScore]:
    return [
        LayerScore(
            layer=record["layer"],
            width=record["width"],
            map_error=record["map_error"],
            error=record["error"],
            separation=record["separation"],
            training_separation=record["training_separation"],
        )
        for record in _LAYER_SCORES.load(connection)
    ]


def save_layer_scores(connection: Connection, scores: Sequence[LayerScore]) -> None:
    records = [
        {
            "layer": score.layer,
            "width": score.width,
            "map_error": score.map_error,
            "error": score.error,
            "separation": score.separation,
            "training_separation": score.training_separation,
        }
        for score in scores
    ]
    _LAYER_SCORES.save(connection, records)


def load_network(connection: Connection) -> Arrays:
    return load_arrays(connection, _OWNER)


def save_network(connection: Connection, arrays: Arrays, input_form: str) -> None:
    save_arrays(connection, _OWNER, arrays)
    INPUT_SCHEMA_HASH.save(connection, input_form)
