import pytest
from playwright.sync_api import expect

from devtools.polling import wait_until
from sonomap.text import escape_surrogates
from tests.support import get_labels

pytestmark = pytest.mark.browser


@pytest.fixture
def typed_labels(isolated_items):
    return {isolated_items[0]: "<b>one", isolated_items[1]: "two"}


@pytest.fixture
def tab(any_project, typed_labels, open_page):
    """A page on which ``typed_labels`` have been entered and propagated."""
    tab = open_page(any_project)
    for item, label in typed_labels.items():
        tab.click_item(item)
        tab.press_key("l")
        tab.submit_text("New label", label)
        expect(tab.get_section("Legend")).to_contain_text(label)
    expect(tab.get_section("Predictions")).to_contain_text("not yet known")
    return tab


@pytest.mark.usefixtures("tab")
def test_typed_labels_are_stored_with_predictions(any_project, typed_labels):
    assert get_labels(any_project) == typed_labels
    assert get_labels(any_project, "predicted")


def test_number_key_labels_the_suggested_item(any_project, tab):
    suggestions = tab.get_section("Most worth labelling").get_by_role("button")
    suggested_item = suggestions.first.get_attribute("title")

    def get_label_of_suggestion():
        labels = {escape_surrogates(item): label for item, label in get_labels(any_project).items()}
        return labels.get(suggested_item)

    tab.press_key("n")
    tab.press_key("2")
    assert wait_until(get_label_of_suggestion) == "two"


def test_z_key_undoes_only_the_last_label(any_project, typed_labels, tab):
    expect(tab.get_section("Most worth labelling")).to_be_visible()
    for key in ("n", "2", "z"):
        tab.press_key(key)
    expect(tab.get_notifications()).to_contain_text("Took back 1 label")
    assert get_labels(any_project) == typed_labels
