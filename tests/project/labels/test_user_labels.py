"""Labels that the user sets, over those that come from the source."""

import pytest

from tests.support import get_labels

KICK = "drums/kick 01.wav"
HAT = "cymbals/hat 01.wav"


@pytest.fixture
def edited_project(project):
    project.update(labels="folders").label([KICK, HAT], "mine")
    project.label(KICK, "")
    return project


def test_user_labels_override_source_labels_across_an_update(edited_project):
    assert KICK not in get_labels(edited_project)
    assert get_labels(edited_project.update(labels="folders"))[HAT] == "mine"


def test_undo_reverts_one_edit_per_call_across_an_update(edited_project):
    edited_project.update(labels="folders")
    assert edited_project.undo() == 1
    assert get_labels(edited_project)[KICK] == "mine"
    assert edited_project.undo() == 2
    assert get_labels(edited_project)[KICK] == "drums"
    assert edited_project.undo() == 0
