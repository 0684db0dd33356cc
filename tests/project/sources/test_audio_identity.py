"""Every label stays on its own sound, or is reported as unmatched."""

import shutil

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

import sonomap
from sonomap import SonomapError
from tests.support import (
    SAMPLE_RATE,
    generate_chord,
    generate_clicks,
    generate_noise,
    generate_tone,
    get_labels,
    run_command,
    write_audio,
)

KICK = "drums/kick 01.wav"
UNMATCHED_KICK = {"item": KICK, "kind": "label", "name": "mine"}


@pytest.fixture
def project(library_copy, tmp_path):
    project = sonomap.build(library_copy, tmp_path / "project", method="pca")
    project.label(KICK, "mine")
    return project


def test_deleted_file_is_reported_as_unmatched(project, library_copy, caplog):
    (library_copy / KICK).unlink()
    assert project.update().status()["unmatched"] == [UNMATCHED_KICK]
    assert "Unmatched: 1 label" in caplog.text


def test_sound_saved_under_a_deleted_name_inherits_nothing(project, library_copy):
    (library_copy / KICK).unlink()
    project.update()
    samples, rate = soundfile.read(library_copy / "drums/kick 02.wav")
    write_audio(library_copy / KICK, samples[:-500], rate)
    assert get_labels(project.update()) == {}
    assert project.status()["unmatched"] == [UNMATCHED_KICK]


def test_file_overwritten_by_another_sound_gives_up_its_label_until_restored(project, library_copy):
    original_bytes = (library_copy / KICK).read_bytes()
    write_audio(library_copy / KICK, generate_chord([72, 76]))
    assert project.update().status()["unmatched"] == [UNMATCHED_KICK]
    (library_copy / "restored.wav").write_bytes(original_bytes)
    assert get_labels(project.update()) == {"restored.wav": "mine"}


@pytest.mark.parametrize(
    "edit",
    [
        lambda samples: 0.5 * samples,
        lambda samples: samples[: int(0.9 * len(samples))],
        lambda samples: samples * np.linspace(1, 0.3, len(samples)),
        lambda samples: np.append(np.zeros(2000), samples),
    ],
    ids=["gain", "trim", "fade", "pad"],
)
def test_edited_file_keeps_its_label(project, library_copy, edit):
    samples, rate = soundfile.read(library_copy / KICK)
    write_audio(library_copy / KICK, edit(samples), rate)
    assert get_labels(project.update()) == {KICK: "mine"}


def test_edited_file_keeps_its_label_when_the_features_change_too(project, library_copy):
    samples, rate = soundfile.read(library_copy / KICK)
    write_audio(library_copy / KICK, 0.5 * samples, rate)
    assert get_labels(project.update(features="dupont")) == {KICK: "mine"}


def test_retagged_and_renamed_song_stays_in_its_playlist(project, library_copy):
    project.playlist_walk(KICK, length=4, seed=0).save("set")
    samples, rate = soundfile.read(library_copy / KICK, dtype="int16")
    write_audio(library_copy / "Artist - Title.flac", samples, rate, title="Title")
    (library_copy / KICK).unlink()
    assert project.update().playlists()["set"].items[0] == "Artist - Title.flac"


def test_slice_labels_are_unmatched_when_the_recording_shifts_in_time(library_copy, tmp_path):
    recording = np.concatenate(
        [generate_noise(2), generate_tone(880, 1), generate_noise(2, seed=1)]
    )
    write_audio(library_copy / "field.wav", recording)
    project = sonomap.build(library_copy, tmp_path / "project", method="pca", slice=1)
    project.label("field.wav#t=2,3", "whistle")
    write_audio(library_copy / "field.wav", recording[SAMPLE_RATE:])
    assert get_labels(project.update()) == {}
    assert [entry["item"] for entry in project.status()["unmatched"]] == ["field.wav#t=2,3"]


def test_open_project_follows_a_rebuilt_directory(project, library_copy):
    shutil.rmtree(project.path)
    (library_copy / "basses").rename(library_copy / "z")
    rebuilt_project = sonomap.build(library_copy, project.path, method="pca")
    project.label(KICK, "new")
    assert get_labels(rebuilt_project) == {KICK: "new"}


def test_playlist_of_a_replaced_project_cannot_be_saved(project, library_copy):
    playlist = project.playlist_walk(KICK, length=3)
    shutil.rmtree(project.path)
    sonomap.build(library_copy, project.path, method="pca")
    with pytest.raises(SonomapError, match="has been replaced"):
        playlist.save("stale")


def test_partial_name_does_not_split_a_number(tmp_path):
    write_audio(tmp_path / "sounds" / "s10.wav", generate_tone(300))
    project = sonomap.build(tmp_path / "sounds", tmp_path / "project")
    with pytest.raises(SonomapError, match="No item is named 's1'"):
        project.label("s1", "x")


def test_name_of_a_missing_file_labels_no_other(project, library_copy):
    (library_copy / KICK).unlink()
    write_audio(library_copy / "kick 01 loud.wav", generate_noise())
    with pytest.raises(SonomapError, match=r"kick 01\.wav is missing"):
        project.update().label("kick 01", "x")


def test_label_command_says_which_item_a_partial_name_matched(project):
    assert (
        f"'ick 01' matches {KICK}"
        in run_command("label", "set", project.path, "ick 01", "x").stderr
    )


@pytest.mark.parametrize("value", [None, float("nan"), np.float32("nan")])
def test_missing_value_is_no_label(project, value):
    project.label({KICK: value, "drums/kick 02.wav": "nan"})
    assert get_labels(project) == {"drums/kick 02.wav": "nan"}


def test_label_file_follows_a_renamed_sound(library_copy, tmp_path):
    (tmp_path / "labels.csv").write_text(f"file,label\n{KICK},kick\n")
    project = sonomap.build(library_copy, tmp_path / "project", labels=tmp_path / "labels.csv")
    (library_copy / KICK).rename(library_copy / "renamed.wav")
    assert get_labels(project.update()) == {"renamed.wav": "kick"}


SOUNDS = [
    generate_tone(90, 0.3),
    generate_tone(3000, 0.3),
    generate_noise(0.3),
    generate_clicks(12, 0.3),
    generate_chord([60, 63, 66], 0.3),
]
ACTIONS = ["save", "save", "move", "swap", "retag", "delete", "label", "label", "undo", "build"]
STEPS = st.tuples(st.sampled_from(ACTIONS), st.integers(0, len(SOUNDS) - 1), st.integers(0, 3))


@settings(max_examples=25)
@given(st.lists(STEPS, min_size=5, max_size=25))
def test_any_sequence_of_changes_leaves_each_label_on_its_sound(tmp_path_factory, steps):
    """Five sounds share four names, so files are replaced, swapped and restored."""
    source = tmp_path_factory.mktemp("audio") / "sounds"
    write_audio(source / "fixed.wav", np.sign(generate_tone(200, 0.3)))
    names = [f"{index}.wav" for index in range(4)]
    sound_by_name = dict(zip(names, range(4), strict=True))
    tag_versions = [0] * len(SOUNDS)

    def build():
        for name in names:
            (source / name).unlink(missing_ok=True)
        for name, sound in sound_by_name.items():
            write_audio(source / name, SOUNDS[sound], title=f"version {tag_versions[sound]}")
        built_names = {sound: name for name, sound in sound_by_name.items()}
        return sonomap.build(source, source.parent / "project", method="pca"), built_names

    project, built_names = build()
    history = [{}]
    for step, (action, sound, name_index) in enumerate([*steps, ("build", 0, 0)]):
        name = names[name_index]
        old_name = next((key for key, value in sound_by_name.items() if value == sound), None)
        if action in ("delete", "move", "swap") and old_name:
            del sound_by_name[old_name]
            if action == "swap" and name in sound_by_name:
                sound_by_name[old_name] = sound_by_name[name]
        if action in ("move", "swap") or (action == "save" and not old_name):
            sound_by_name[name] = sound
        elif action == "retag":
            tag_versions[sound] += 1
        elif action == "label" and sound in built_names:
            project.label(built_names[sound], f"label {step}")
            history.append(history[-1] | {sound: f"label {step}"})
        elif action == "undo":
            project.undo()
            history = history[:-1] or [{}]
        elif action == "build":
            project, built_names = build()

        labels = history[-1]
        expected = {built_names[key]: labels[key] for key in labels.keys() & built_names.keys()}
        assert get_labels(project) == expected
        unmatched = {entry["name"] for entry in project.status()["unmatched"]}
        assert unmatched == {labels[key] for key in labels.keys() - built_names.keys()}
