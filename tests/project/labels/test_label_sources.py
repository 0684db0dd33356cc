"""Labels that a build reads from a tag or from a file."""

import pytest

import sonomap
from tests.support import generate_tone, get_labels, write_audio


@pytest.fixture
def tagged_project(tmp_path):
    audio_path = write_audio(tmp_path / "music" / "a.flac", generate_tone(440), genre="Jazz")
    return sonomap.build(audio_path.parent, labels="genre")


@pytest.fixture
def label_path(tmp_path):
    path = tmp_path / "labels.csv"
    path.write_text("file,label,fold\na.flac,one,3\n")
    return path


def test_labels_are_read_from_a_tag(tagged_project):
    assert get_labels(tagged_project) == {"a.flac": "Jazz"}


def test_every_column_of_a_label_file_is_read(tagged_project, label_path):
    assert get_labels(tagged_project.update(labels=label_path)) == {"a.flac": "one"}
    assert get_labels(tagged_project, "fold") == {"a.flac": "3"}


def test_update_rereads_a_changed_label_file(tagged_project, label_path):
    tagged_project.update(labels=label_path)
    label_path.write_text("file,label\na.flac,another\n")
    assert get_labels(tagged_project.update()) == {"a.flac": "another"}
