"""Archive a project, and record what release 0.1 reports about it."""

import json
import os
import shutil
import sqlite3
from contextlib import closing

import sonomap
from tests.compatibility import readers
from tests.compatibility.capture.archives import write_archive
from tests.compatibility.capture.projects import ADDITIONS, DATA, RESTORATIONS, ROOT
from tests.compatibility.installation import FIXTURE_DIRECTORY, install_fixture


def capture_project(name: str, build_project) -> None:
    """Write ``<name>.tar.xz`` and ``<name>.json``. ``ROOT`` must not exist."""
    ROOT.mkdir()
    os.environ["SONOMAP_HOME"] = str(ROOT / "home")
    try:
        built = build_project()
        project = built.project
        with closing(sqlite3.connect(project.path / "sonomap.db")) as connection:
            connection.execute("VACUUM")
        write_archive(ROOT, FIXTURE_DIRECTORY / f"{name}.tar.xz")

        expected = _record_state(project)
        expected["build_options"] = built.build_options
        expected["initial_sources"] = list(map(str, built.initial_sources))
        expected["linked_sources"] = _list_linked_sources(expected["initial_sources"])
        expected["undo_steps"] = _record_undo_steps(project)
        _write_expected_values(name, expected)

        if ADDITIONS.exists():
            expected["addition"] = _record_addition(_reinstall_project(name))
        if RESTORATIONS.exists():
            expected["restoration"] = _record_restoration(_reinstall_project(name))
        _write_expected_values(name, expected)
    finally:
        shutil.rmtree(ROOT)


def _record_state(project):
    table = project.table()
    return {
        "status": project.status(),
        "table": {name: readers.convert_to_list(column) for name, column in table.items()},
        "maps": {name: _record_map(project, name) for name in project.maps},
        "playlists": readers.read_lists(project.playlists()),
        "collections": readers.read_lists(project.collections()),
    }


def _record_map(project, map_name):
    dataset = project.map(map_name).dataset
    query = dataset.ids[0]
    record = {
        "coordinates": readers.read_coordinates(project, map_name),
        "labels": readers.read_labels(project, map_name),
        "columns": dataset.columns,
        "matrix_digest": readers.compute_matrix_digest(project, map_name),
        "query": query,
        "query_features": readers.read_scaled_features(project, map_name, query),
        "distances": dict(project.similar(query, n=len(dataset.ids), map=map_name)),
    }
    if "part" in dataset.metadata:
        record["split"] = readers.read_column(project, "part", map_name)
    return record


def _list_linked_sources(source_paths):
    """Release 0.1 writes no link for a source that is the only one of its default project."""
    return source_paths if (ROOT / "home" / "sources").exists() else []


def _record_undo_steps(project):
    steps = []
    while changed_count := project.undo():
        labels = {name: readers.read_labels(project, name) for name in project.maps}
        steps.append({"changed_count": changed_count, "labels": labels})
    return steps


def _record_addition(project):
    """Record the new items of each map that the rebuild extends."""
    old_ids = {name: set(project.map(name).ids) for name in project.maps}
    shutil.copytree(ADDITIONS, DATA, dirs_exist_ok=True)
    project.update()
    maps = {}
    for map_name in project.maps:
        for item, position in readers.read_coordinates(project, map_name).items():
            if item not in old_ids[map_name] and None not in position:
                features = readers.read_scaled_features(project, map_name, item)
                maps.setdefault(map_name, {})[item] = {"position": position, "features": features}
    return {"analyzed_count": project.status()["analysed_last_run"], "maps": maps}


def _record_restoration(project):
    shutil.copytree(RESTORATIONS, DATA, dirs_exist_ok=True)
    project.update()
    return {
        "coordinates": readers.read_coordinates(project),
        "labels": readers.read_labels(project),
        "playlists": readers.read_lists(project.playlists()),
        "collections": readers.read_lists(project.collections()),
    }


def _reinstall_project(name):
    shutil.rmtree(ROOT)
    return sonomap.Project(install_fixture(name, ROOT).project_directory)


def _write_expected_values(name, expected):
    """Write one top-level key a line: indenting every number would triple the size."""
    lines = [
        f"{json.dumps(key)}: {json.dumps(value, ensure_ascii=False, allow_nan=False)}"
        for key, value in expected.items()
    ]
    text = "{\n" + ",\n".join(lines) + "\n}\n"
    (FIXTURE_DIRECTORY / f"{name}.json").write_text(text, encoding="utf-8")
