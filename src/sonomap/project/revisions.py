"""The counters and names from which a client learns what has changed in a project."""

from dataclasses import dataclass

from sonomap.project.status import load_title
from sonomap.storage import settings
from sonomap.storage.analysis_status import list_skipped
from sonomap.storage.map_index import load_map_index
from sonomap.storage.networks import LayerScore, load_layer_scores
from sonomap.storage.store import Store


@dataclass(frozen=True)
class ProjectState:
    title: str
    current_map: str | None
    """None until the first build has finished."""
    map_names: list[str]
    map_version: str
    """Changes whenever a map does, or the project is replaced."""
    is_unfinished: bool
    """Whether the current map is absent, or older than the items."""
    label_revision: int
    list_revision: int
    layer_scores: list[LayerScore]
    skipped_count: int


def load_project_state(store: Store) -> ProjectState:
    title = load_title(store)
    with store.begin_read() as connection:
        current_map = settings.CURRENT_MAP.load(connection)
        map_index = load_map_index(connection)
        project_uid = settings.PROJECT_UID.load(connection)
        item_revision = settings.ITEM_REVISION.load(connection)
        return ProjectState(
            title=title,
            current_map=current_map,
            map_names=list(map_index),
            map_version=f"{project_uid} {settings.MAP_REVISION.load(connection)}",
            is_unfinished=not current_map or map_index[current_map].item_revision != item_revision,
            label_revision=settings.LABEL_REVISION.load(connection),
            list_revision=settings.LIST_REVISION.load(connection),
            layer_scores=load_layer_scores(connection),
            skipped_count=len(list_skipped(connection, settings.CURRENT_SPACE.load(connection))),
        )
