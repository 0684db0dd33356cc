"""Running the comparison of methods on a project, and writing its report."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from sonomap.dataset import Floats
from sonomap.embed.method import MethodConfig
from sonomap.errors import Parameter, UsageError
from sonomap.export.writer import OutputWriter
from sonomap.paths import AnyPath, resolve_path
from sonomap.project.items import ItemCollection
from sonomap.project.map_scores import encode_test_classes
from sonomap.project.query.columns import get_color_column, get_group_column
from sonomap.project.snapshot import MapSnapshot
from sonomap.project.snapshot_cache import SnapshotCache
from sonomap.project.sources.audio_analysis import analyze_pending_files
from sonomap.project.status import load_title
from sonomap.report.study import Study
from sonomap.runtime.progress import log_message
from sonomap.storage.store import Store
lazy from sonomap.report.document import list_report_files, render_report


def write_evaluation(
    snapshot_cache: SnapshotCache,
    snapshot: MapSnapshot,
    output_directory: AnyPath,
    writer: OutputWriter,
    *,
    groups: str | None = None,
    supervised: bool = False,
    parametric: bool = False,
    features: Sequence[str] = (),
    draws: int = 10,
    seed: int = 0,
) -> dict[str, Any]:
    """Write the report, and return its scores. ``Project.evaluate`` describes the options."""
    store = snapshot_cache.store
    label_columns = snapshot_cache.get_labels(snapshot)
    classes = encode_test_classes(snapshot, label_columns)
    group_column = get_group_column(snapshot, label_columns, groups)
    study = Study(snapshot.features, classes, group_column, draws, seed)
    if supervised:
        _check_supervised(study)
    if features and snapshot.config.analysis is None:
        raise UsageError(t"{Parameter('features')} does not apply to a table: leave it out.")
    directory = Path(resolve_path(output_directory))
    file_names = list_report_files(has_labels=study.has_labels, supervised=supervised)
    writer.check_paths([directory / name for name in file_names])
    directory.mkdir(parents=True, exist_ok=True)  # fails before the study if it is not writable

    scores, maps = study.run(_find_reusable_maps(snapshot, seed))
    for note in scores["notes"]:
        log_message(note)
    group_name = None if group_column is None else groups or "file"
    scores["notes"] = _describe_inputs(snapshot, group_name) + scores["notes"]
    if supervised:
        scores["supervised"] = study.draw_subsample().evaluate_supervised()
    if parametric or snapshot.config.method.name == "parametric":
        scores["unseen"] = study.draw_subsample().evaluate_held_out()
    if features:
        studies = {snapshot.config.space: study}
        studies |= {name: _replace_features(store, snapshot, study, name) for name in features}
        scores["feature_sets"] = {
            name: feature_study.draw_subsample().compute_summary()
            for name, feature_study in studies.items()
        }

    _, color_values = get_color_column(snapshot, label_columns)
    report_files = render_report(load_title(store), scores, maps, color_values)
    with writer.write_files([directory / name for name in report_files]) as temporary_paths:
        for temporary_path, content in zip(temporary_paths, report_files.values(), strict=True):
            temporary_path.write_bytes(content)
    return scores


def _check_supervised(study: Study) -> None:
    if not study.has_labels:
        raise UsageError(
            t"{Parameter('supervised', True)} needs labels of at least two classes: build with "
            t"{Parameter('labels')}."
        )
    study.draw_subsample().check_supervised()


def _find_reusable_maps(snapshot: MapSnapshot, seed: int) -> dict[str, Floats] | None:
    """Return the stored map, if it is the t-SNE that the study would compute."""
    is_complete = snapshot.stored_map.is_fitted.all() and np.isfinite(snapshot.xy).all()
    if is_complete and snapshot.config.method == MethodConfig(seed=seed):
        return {"tsne": snapshot.xy}
    return None


def _describe_inputs(snapshot: MapSnapshot, group_name: str | None) -> list[str]:
    notes = [f"The features are those of the map {snapshot.name}."]
    if snapshot.config.network:
        notes.append(
            "Only the labels of the network's test items are used, since it has learned "
            "from the others."
        )
    if group_name:
        notes.append(f"No item is judged by others of its own {group_name}.")
    return notes


def _replace_features(store: Store, snapshot: MapSnapshot, study: Study, features: str) -> Study:
    """Return ``study`` under another feature set, whose analysis the project keeps."""
    config = replace(snapshot.config, layer=None, network=None)
    config = config.apply_options({"features": features})
    assert config.analysis is not None
    with store.acquire_build_lock():
        analyze_pending_files(store, config.analysis)
    with store.begin_read() as connection:
        items = ItemCollection.load(connection, config)
    refs = map(items.get_ref, range(len(items.dataset)))
    study_rows = np.array([next(iter(snapshot.items.find_rows(ref)), -1) for ref in refs])
    is_shared = study_rows >= 0
    return replace(
        study,
        features=items.dataset.standardized()[is_shared],
        classes=study.classes[study_rows[is_shared]],
        groups=None if study.groups is None else study.groups[study_rows[is_shared]],
    )
