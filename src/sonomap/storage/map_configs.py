"""The JSON form of a ``MapConfig``."""

import json

from sonomap.audio.pipeline.analysis import AnalysisConfig
from sonomap.build_options import OPTIONS, Scope
from sonomap.embed.method import MethodConfig
from sonomap.map_config import MapConfig
from sonomap.storage.connection import Connection
from sonomap.storage.settings import Setting

_METHOD_OPTIONS = [option for option in OPTIONS.values() if option.scope is Scope.METHOD]
_FIRST_BUILD = Setting[str | None]("begun", None)


def serialize_map_config(config: MapConfig) -> str:
    analysis = config.analysis and {
        "features": config.analysis.features,
        "slice": config.analysis.slice,
        "hop": config.analysis.hop,
    }
    method = {"name": config.method.name} | {
        option.storage_key: getattr(config.method, option.name) for option in _METHOD_OPTIONS
    }
    return json.dumps(
        {
            "analysis": analysis,
            "method": method,
            "weights": dict(config.weights),
            "layer": config.layer,
            "network": config.network,
        }
    )


def deserialize_map_config(text: str) -> MapConfig:
    record = json.loads(text)
    analysis = record["analysis"]
    method = record["method"]
    # An option that is newer than the stored map has its default.
    parameters = {
        option.name: method[option.storage_key]
        for option in _METHOD_OPTIONS
        if option.storage_key in method
    }
    return MapConfig(
        analysis=analysis
        and AnalysisConfig(analysis["features"], analysis["slice"], analysis["hop"]),
        method=MethodConfig(method["name"], **parameters),
        weights=record["weights"],
        layer=record["layer"],
        network=record["network"],
    )


def load_map_configs(connection: Connection) -> dict[str, MapConfig]:
    """Return the configuration of each map, oldest first."""
    rows = connection.execute("SELECT name, recipe FROM maps ORDER BY rowid")
    return {name: deserialize_map_config(text) for name, text in rows}


def load_first_build_config(connection: Connection) -> MapConfig | None:
    """Return the configuration with which the first build of an audio project began."""
    text = _FIRST_BUILD.load(connection)
    return deserialize_map_config(text) if text else None


def save_first_build_config(connection: Connection, config: MapConfig) -> None:
    _FIRST_BUILD.save(connection, serialize_map_config(config))
