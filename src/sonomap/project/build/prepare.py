"""Finding or creating the project that a build goes into."""

from pathlib import Path
from typing import Any

from sonomap.audio.pipeline.analysis import AnalysisConfig
from sonomap.build_options import BuildOptions, Scope, select_options
from sonomap.dataset import Dataset
from sonomap.errors import Parameter, UsageError
from sonomap.map_config import MapConfig
from sonomap.paths import AnyPath, is_path, resolve_existing_paths, resolve_path, resolve_paths
from sonomap.paths.spelling import is_same_path
from sonomap.project import locate
from sonomap.project.build import default_project
from sonomap.project.sources.inputs import BuildInputs
from sonomap.storage.store import Store
from sonomap.tables.options import TableOptions
lazy from sonomap.tables.read import read_table


def prepare_project(
    source: Any, project: AnyPath | None, options: BuildOptions
) -> tuple[Store, BuildInputs]:
    """Find or create the project for ``source``. Invalid ``options`` fail before that."""
    _validate_options(options)
    locate.restrict_home_directory()
    if is_path(source):
        paths = resolve_paths(source)
        if len(paths) == 1 and project is None and locate.is_project(paths[0]):
            return Store(Path(paths[0])), BuildInputs()
        inputs = BuildInputs(locate.adopt_known_spellings(paths))
        directory = _select_directory(inputs, project)
    else:
        if not isinstance(source, Dataset):
            source = read_table(source, **select_options(options, Scope.TABLE))
        inputs = BuildInputs(data=source)
        directory = (
            Path(resolve_path(project)) if project else default_project.select_for_data(source)
        )
    store = Store(directory)
    store.create()
    return store, inputs


def _validate_options(options: BuildOptions) -> None:
    # The project may have a stored slice length, which a hop needs.
    MapConfig(AnalysisConfig(slice=1.0)).apply_options(options)
    TableOptions(**select_options(options, Scope.TABLE))


def _select_directory(inputs: BuildInputs, project: AnyPath | None) -> Path:
    if project is None:
        directory = default_project.select_for_paths(inputs)
    else:
        directory = _resolve_project_argument(project, inputs)
    if not locate.is_project(directory):
        resolve_existing_paths(inputs.paths)  # only a known source may be offline
    return directory


def _resolve_project_argument(project: AnyPath, inputs: BuildInputs) -> Path:
    path = resolve_path(project)
    if not locate.is_project(path) and (directory := locate.find_project_by_source(path)):
        return directory
    if any(is_same_path(path, source) for source in inputs.paths):
        raise UsageError(
            t"A source is never written to: give another folder as {Parameter('project')}."
        )
    return Path(path)
