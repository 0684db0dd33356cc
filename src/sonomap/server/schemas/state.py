"""The project's changing state, and the constants of this version of sonomap."""

from typing import Literal

from sonomap.build_options import Scope
from sonomap.server.schemas.base import DisplayText, ResponseModel
from sonomap.server.schemas.jobs import JobState


class LayerScore(ResponseModel):
    layer: str
    width: int
    map_error: float | None
    error: float | None
    separation: float | None
    training_separation: float | None


class ProjectState(ResponseModel):
    title: DisplayText
    map: str | None
    maps: list[str]
    version: str | None
    """Changes when a view must be loaded again. None while there is nothing to show."""
    unfinished: bool
    label_revision: int
    list_revision: int
    layers: list[LayerScore]
    skipped_count: int
    job: JobState | None
    has_report: bool


class SkippedItem(ResponseModel):
    item: DisplayText
    reason: DisplayText


type OptionType = Literal["boolean", "integer", "number", "string", "string_list", "number_map"]


class OptionDescription(ResponseModel):
    name: str
    label: str
    help: str
    metavar: str
    type: OptionType
    default: bool | int | float | str | None
    choices: list[str]
    scope: Scope
    methods: list[str]
    """The methods that it affects. Empty means all."""


class ExportFormats(ResponseModel):
    map: list[str]
    playlist: list[str]


class ServerConfig(ResponseModel):
    build_options: list[OptionDescription]
    export_formats: ExportFormats
    max_playlist_length: int
