"""The project's state, which the page polls, and the server's constants."""

from collections.abc import Mapping, Sequence
from typing import Any

from sonomap.build_options import Option
from sonomap.server.dependencies import CurrentSession, create_router
from sonomap.server.options import PAGE_OPTIONS
from sonomap.server.routes.jobs import describe_job
from sonomap.server.schemas.state import (
    ExportFormats,
    LayerScore,
    OptionDescription,
    OptionType,
    ProjectState,
    ServerConfig,
    SkippedItem,
)
lazy from sonomap.project import MAP_FORMATS, MAX_PLAYLIST_LENGTH, PLAYLIST_FORMATS

router = create_router()

# Any other type, such as a path, is entered as a string.
_OPTION_TYPES: frozendict[Any, OptionType] = frozendict(
    {
        bool | None: "boolean",
        int | None: "integer",
        float | None: "number",
        Sequence[str] | None: "string_list",
        Mapping[str, float] | None: "number_map",
    }
)


@router.get("/api/state")
def get_state(session: CurrentSession) -> ProjectState:
    # The job is read first: if it has ended, the rest of the state includes its work.
    job = describe_job(session.job) if session.job else None
    state = session.project.load_state()
    version: str | None = state.map_version
    if not state.current_map:
        draft = session.get_draft()
        version = f"draft {draft.item_revision}" if draft else None
    return ProjectState(
        title=state.title,
        map=session.initial_map or state.current_map,
        maps=state.map_names,
        version=version,
        unfinished=state.is_unfinished,
        label_revision=state.label_revision,
        list_revision=state.list_revision,
        layers=list(map(LayerScore.model_validate, state.layer_scores)),
        skipped_count=state.skipped_count,
        job=job,
        has_report=session.report_path is not None,
    )


@router.get("/api/skipped")
def list_skipped_items(session: CurrentSession) -> list[SkippedItem]:
    return list(map(SkippedItem.model_validate, session.project.status()["skipped"]))


@router.get("/api/config")
def get_config() -> ServerConfig:
    return ServerConfig(
        build_options=list(map(_describe_option, PAGE_OPTIONS.values())),
        export_formats=ExportFormats(map=list(MAP_FORMATS), playlist=list(PLAYLIST_FORMATS)),
        max_playlist_length=MAX_PLAYLIST_LENGTH,
    )


def _describe_option(option: Option) -> OptionDescription:
    option_type = _OPTION_TYPES.get(option.value_type, "string")
    return OptionDescription.model_validate(vars(option) | {"type": option_type})
