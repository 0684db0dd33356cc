"""Disks on which several spellings of a path name one file."""

import hashlib
import os

import pytest

import sonomap
from sonomap import SonomapError
from sonomap.project import locate
from tests.platforms.simulation import write_tones
from tests.support import generate_tone, write_audio


@pytest.fixture
def lowercase_samples(samples, file_system):
    return file_system.add_spelling(samples, "samples")


def build_as_release_0_1(source):
    """Build into the default directory of 0.1: a digest of the path as it was typed."""
    digest = hashlib.sha256(os.fsencode(source)).hexdigest()[:12]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(locate, "adopt_known_spellings", list)
        return sonomap.build(
            source, locate.get_home_directory() / "projects" / f"{source.name}-{digest}"
        )


def test_case_variant_reuses_default_project(samples, lowercase_samples):
    assert sonomap.build(samples).path == sonomap.build(lowercase_samples).path


def test_normalization_variant_reuses_default_project(samples, file_system):
    decomposed = samples.rename(samples.with_name("Cafe\u0301"))
    composed = file_system.add_spelling(decomposed, "Caf\xe9")
    assert sonomap.build(decomposed).path == sonomap.build(composed).path


def test_case_variant_of_several_sources_reuses_project(samples, lowercase_samples, tmp_path):
    other = write_tones(tmp_path / "other", "pad.wav")
    assert sonomap.build([samples, other]).path == sonomap.build([other, lowercase_samples]).path


def test_case_variant_finds_linked_project(samples, lowercase_samples, tmp_path):
    project = sonomap.build(samples, tmp_path / "project")
    assert sonomap.Project(lowercase_samples).path == project.path


def test_all_spellings_find_latest_project(samples, lowercase_samples, tmp_path):
    sonomap.build(samples, tmp_path / "first")
    latest = sonomap.build(lowercase_samples, tmp_path / "second")
    assert sonomap.Project(samples).path == latest.path


def test_case_variant_adds_no_source(samples, lowercase_samples, tmp_path):
    sonomap.build(samples, tmp_path / "project")
    status = sonomap.build(lowercase_samples, tmp_path / "project").status()
    assert status["sources"] == [str(samples)]
    assert status["analysed_last_run"] == 0


def test_variants_in_one_call_are_one_source(samples, lowercase_samples):
    assert len(sonomap.extract([samples, lowercase_samples])) == 3


def test_loose_files_under_two_spellings_share_a_source(samples, lowercase_samples, tmp_path):
    sonomap.build(samples / "Kick.wav", tmp_path / "project")
    project = sonomap.build(lowercase_samples / "snare.wav", tmp_path / "project")
    assert project.map().ids == ["Kick.wav", "snare.wav"]


def test_loose_file_is_found_by_case_variant(samples, file_system):
    alias = file_system.add_spelling(samples / "Kick.wav", "kick.wav")
    assert sonomap.extract(alias).ids == ["Kick.wav"]


def test_case_variant_of_table_is_not_read_again(tmp_path, file_system):
    table = tmp_path / "Table.csv"
    table.write_text("a,b\n1,5\n4,2\n2,9\n")
    sonomap.build(table, tmp_path / "project")
    project = sonomap.build(file_system.add_spelling(table, "table.csv"), tmp_path / "project")
    assert project.status()["analysed_last_run"] == 0


def test_forget_accepts_case_variant(samples, lowercase_samples, tmp_path):
    other = write_tones(tmp_path / "other", "pad.wav")
    project = sonomap.build([samples, other])
    assert project.update(forget=str(lowercase_samples)).status()["sources"] == [str(other)]


def test_query_by_case_variant_excludes_the_item_itself(samples, lowercase_samples):
    project = sonomap.build(samples)
    assert project.similar(lowercase_samples / "Kick.wav") == project.similar("Kick.wav")


def test_case_variant_of_source_is_rejected_as_project(samples, lowercase_samples):
    with pytest.raises(SonomapError, match="never written to"):
        sonomap.build(samples, lowercase_samples)


def test_export_cannot_overwrite_source_audio_by_case_variant(samples, lowercase_samples):
    playlist = sonomap.build(samples).playlist_walk("Kick.wav", length=2)
    write_audio(samples / "unscanned.wav", generate_tone(900))
    with pytest.raises(SonomapError, match="one of the project's sources"):
        playlist.export(lowercase_samples / "unscanned.wav")


def test_playlist_prefix_accepts_case_variant(samples, lowercase_samples, tmp_path):
    playlist = sonomap.build(samples).playlist_walk("Kick.wav", length=2)
    output = playlist.export(tmp_path / "list.m3u8", prefix=(str(lowercase_samples), "/music"))
    assert "/music/Kick.wav" in output.read_text().splitlines()


def test_relative_playlist_stays_inside_case_variant(samples, lowercase_samples):
    playlist = sonomap.build(samples).playlist_walk("Kick.wav", length=2)
    output = playlist.export(lowercase_samples / "list.m3u8", relative=True)
    assert "Kick.wav" in output.read_text().splitlines()


def test_case_sensitive_disk_keeps_directories_distinct(samples):
    if samples.with_name("samples").exists():
        pytest.skip("the temporary directory is case-insensitive")
    other = write_tones(samples.with_name("samples"), "pad.wav")
    assert sonomap.build(samples).path != sonomap.build(other).path


def test_release_0_1_project_is_found_by_another_spelling(samples, lowercase_samples):
    expected_path = build_as_release_0_1(lowercase_samples).path
    project = sonomap.build(samples)
    assert project.path == expected_path
    assert project.status()["analysed_last_run"] == 0


def test_release_0_1_projects_of_two_spellings_both_stay_reachable(samples, lowercase_samples):
    expected_paths = {
        source: build_as_release_0_1(source).path for source in (samples, lowercase_samples)
    }
    assert {source: sonomap.build(source).path for source in expected_paths} == expected_paths


def test_corrupt_unrelated_project_does_not_fail_lookup(samples, lowercase_samples):
    project = sonomap.build(samples)
    corrupt_directory = locate.get_home_directory() / "projects" / "corrupt"
    corrupt_directory.mkdir()
    (corrupt_directory / "sonomap.db").write_bytes(b"not a database" * 100)
    assert sonomap.Project(lowercase_samples).path == project.path
