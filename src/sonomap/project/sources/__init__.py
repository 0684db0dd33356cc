"""Where a project's items come from. ``Source`` hides whether that is audio or a table."""

from sonomap.map_config import MapConfig
from sonomap.project.sources.audio_source import AudioSource
from sonomap.project.sources.protocol import Source
from sonomap.project.sources.table_source import TableSource
from sonomap.storage.connection import Connection
lazy from sonomap.project.sources.inputs import BuildInputs

AUDIO_SOURCE: Source = AudioSource()
TABLE_SOURCE: Source = TableSource()
SOURCES = (AUDIO_SOURCE, TABLE_SOURCE)


def get_source(config: MapConfig) -> Source:
    """Return the kind of source whose items ``config`` maps."""
    return AUDIO_SOURCE if config.analysis else TABLE_SOURCE


def detect_source(inputs: BuildInputs) -> Source:
    """Return the kind of source that ``inputs``, which are not empty, consist of."""
    return TABLE_SOURCE if inputs.is_table else AUDIO_SOURCE


def find_stored_source(connection: Connection) -> Source | None:
    """Return the kind of source that a project holds, or None if it is empty."""
    return next((source for source in SOURCES if source.is_stored(connection)), None)
