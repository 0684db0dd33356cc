"""Which existing files an output may replace."""

import json
import os
import stat

import numpy as np
import pytest

import sonomap
from sonomap import SonomapError
from sonomap.audio.features.segments import SCALARS
from sonomap.project.exports.output_paths import create_output_writer
from tests.support import run_command, run_expecting_error

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and links")


def assert_is_protected(path):
    content = path.read_bytes()
    writer = create_output_writer(None, force=True)
    with pytest.raises(SonomapError, match="never replaced"), writer.write_file(path) as output:
        output.write_bytes(b"new")
    assert path.read_bytes() == content


@pytest.mark.parametrize("suffix", [".csv", ".parquet", ".npz", ".png", ".html"])
def test_export_replaces_foreign_file_only_with_force(build_table, tmp_path, suffix):
    project = build_table()
    path = tmp_path / f"cover{suffix}"
    path.write_bytes(b"foreign")
    with pytest.raises(SonomapError, match="force=True"):
        project.export(path)
    assert path.read_bytes() == b"foreign"
    assert project.export(path, force=True).read_bytes() != b"foreign"


@pytest.mark.parametrize("suffix", [".m3u8", ".json", ".zip", ".svg", ".wav"])
def test_playlist_replaces_foreign_file_only_with_force(playlist, tmp_path, suffix):
    path = tmp_path / f"list{suffix}"
    path.write_bytes(b"foreign")
    with pytest.raises(SonomapError, match="force=True"):
        playlist.export(path)
    assert playlist.export(path, force=True).read_bytes() != b"foreign"


def test_unchanged_output_is_replaced_by_another_project(build_table, tmp_path):
    path = build_table().export(tmp_path / "out.csv")
    build_table({"note": "second"}, "other.csv").export(path)
    assert "second" in path.read_text()


def test_edit_that_keeps_size_and_timestamp_is_detected(build_table, tmp_path):
    project = build_table()
    path = project.export(tmp_path / "out.csv")
    status = path.stat()
    path.write_bytes(path.read_bytes().replace(b"item", b"ITEM"))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    with pytest.raises(SonomapError, match="force=True"):
        project.export(path)


def test_file_created_during_write_is_kept(tmp_path):
    path = tmp_path / "out.csv"
    writer = create_output_writer(None)
    with pytest.raises(SonomapError, match="force=True"), writer.write_file(path) as temporary_path:
        temporary_path.write_text("output")
        path.write_text("foreign")
    assert path.read_text() == "foreign"


@posix_only
def test_replaced_file_keeps_permissions(build_table, tmp_path):
    project = build_table()
    path = project.export(tmp_path / "out.csv")
    path.chmod(0o640)
    assert stat.S_IMODE(project.export(path).stat().st_mode) == 0o640


def test_failure_to_record_does_not_fail_export(build_table, home_directory, tmp_path):
    project = build_table()
    (home_directory / "outputs").write_text("not a directory")
    assert project.export(tmp_path / "out.csv").read_text().startswith("item,")


def test_recording_of_table_project_is_protected(playlist, recordings):
    with pytest.raises(SonomapError, match="one of the project's sources"):
        playlist.export(recordings[-1], force=True)


def test_audio_of_another_project_is_protected(recordings):
    sonomap.build(recordings[0].parent, method="pca")
    assert_is_protected(recordings[0])


@posix_only
@pytest.mark.parametrize("create_link", [os.link, os.symlink])
@pytest.mark.parametrize("source_name", ["table.csv", "audio/C#0.wav"])
def test_link_to_source_is_protected(playlist, tmp_path, create_link, source_name):
    create_link(tmp_path / source_name, tmp_path / "link.csv")
    assert_is_protected(tmp_path / "link.csv")


def test_echo_nest_analysis_is_protected(tmp_path):
    rng = np.random.default_rng(0)
    directory = tmp_path / "analyses"
    directory.mkdir()
    for index in range(4):
        segment = {name: rng.random() for name in SCALARS}
        segment |= {name: rng.random(12).tolist() for name in ("pitches", "timbre")}
        (directory / f"{index}.json").write_text(json.dumps({"segments": [segment] * 3}))
    sonomap.build(directory, method="pca")
    assert_is_protected(directory / "0.json")


@pytest.mark.parametrize("name", ["sonomap.db", "sonomap.format1.db"])
def test_database_of_unknown_project_is_protected(tmp_path, name):
    (tmp_path / name).write_bytes(b"database")
    assert_is_protected(tmp_path / name)


@pytest.mark.parametrize("role", ["table", "label file", "import"])
def test_output_that_became_source_is_protected(build_table, tmp_path, role):
    project = build_table({"label": ["a", "b"] * 6})
    path = project.export(tmp_path / "out.csv")
    if role == "table":
        sonomap.build(path, method="pca")
    elif role == "label file":
        project.update(labels=path)
    else:
        project.import_labels(path)
    assert_is_protected(path)


def test_name_of_deleted_import_is_reusable(build_table, tmp_path):
    project = build_table({"label": ["a", "b"] * 6})
    path = project.export(tmp_path / "out.csv")
    project.import_labels(path)
    path.unlink()
    project.export(path)
    assert project.export(path) == path


def test_evaluate_checks_report_files_before_study(build_table, tmp_path, monkeypatch):
    monkeypatch.setattr("sonomap.report.study.Study.run", lambda *_: pytest.fail("study ran"))
    (tmp_path / "maps.svg").write_text("foreign")
    with pytest.raises(SonomapError, match="maps.svg exists already"):
        build_table().evaluate(tmp_path)


def test_parametric_model_replaces_foreign_file_only_with_force(tmp_path):
    model = sonomap.ParametricTSNE()
    model.network_ = {"centre": np.zeros(3)}
    path = tmp_path / "model.npz"
    path.write_bytes(b"foreign")
    with pytest.raises(SonomapError, match="force=True"):
        model.save(path)
    model.save(path, force=True)
    assert sonomap.ParametricTSNE.load(path).n_features_in_ == 3


def test_command_checks_all_outputs_before_writing(playlist, tmp_path):
    playlist.save("set")
    (tmp_path / "second.json").write_text("foreign")
    arguments = ["playlist", "saved", "table.csv", "set", "-o", "first.m3u8", "-o", "second.json"]
    assert "--force" in run_expecting_error(*arguments, cwd=tmp_path)
    assert not (tmp_path / "first.m3u8").exists()
    run_command(*arguments, "--force", cwd=tmp_path)
    assert len(json.loads((tmp_path / "second.json").read_text())) == len(playlist)
