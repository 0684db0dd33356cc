import numpy as np
import pytest
from playwright.sync_api import expect

import sonomap
from sonomap.build_options import OPTIONS, Scope
from tests.support import generate_blobs, get_labels
from tests.web.items import KICK

pytestmark = pytest.mark.browser


def open_build_form(tab):
    """Open the form that builds another map, with all of its options."""
    tab.open_panel("Maps")
    form = tab.get_section("Another map")
    form.get_by_text("More options").click()
    return form


def expect_fields(form, scope, count):
    for option in OPTIONS.values():
        if option.scope is scope:
            expect(form.get_by_text(option.label, exact=True)).to_have_count(count)


def test_scores_are_shown_and_color_the_map(any_project, open_page):
    tab = open_page(any_project)
    tab.open_panel("Maps")
    tab.get_button("Show where the map is wrong").click()
    snapshot = any_project.map()
    expected = sonomap.metrics.trustworthiness(snapshot.features, snapshot.xy, n_neighbors=10)
    expect(tab.get_section("This map")).to_contain_text(f"{expected:.3f}")
    expect(tab.page.get_by_label("Colour by")).to_have_value("trustworthiness")


def test_form_builds_a_map_with_its_options(any_project, isolated_items, open_page):
    tab = open_page(any_project)
    old_position = tab.locate_item(isolated_items[0])
    form = open_build_form(tab)
    form.get_by_label("Method").select_option("pca")
    form.get_by_label("rhythm").fill("2")
    form.get_by_label("Labels from").fill("folders")
    tab.get_button("Make the map").click()
    expect(tab.page.locator("header select")).to_have_value("timbre-pca")
    assert tab.locate_item(isolated_items[0]) != old_position
    assert any_project.map().config.weights == {"rhythm": 2}
    assert get_labels(any_project) == get_labels(any_project, "folder")


def test_form_for_audio_has_the_declared_options(project, open_page):
    form = open_build_form(open_page(project))
    expect_fields(form, Scope.AUDIO, count=1)
    expect_fields(form, Scope.METHOD, count=1)
    expect_fields(form, Scope.TABLE, count=0)
    expect_fields(form, Scope.EXECUTION, count=0)


def test_form_for_a_table_has_the_declared_options(tmp_path, open_page):
    project = sonomap.build(generate_blobs(40)[0], tmp_path, method="pca")
    form = open_build_form(open_page(project))
    expect_fields(form, Scope.TABLE, count=1)
    expect_fields(form, Scope.AUDIO, count=0)


def test_form_shows_the_declared_defaults(project, open_page):
    form = open_build_form(open_page(project))
    for option in (OPTIONS["seed"], OPTIONS["perplexity"], OPTIONS["neighbors"]):
        field = form.get_by_label(option.label, exact=True)
        expect(field).to_have_attribute("placeholder", f"{option.default:g}")


def test_invalid_option_is_reported_by_its_label(project, open_page):
    tab = open_page(project)
    open_build_form(tab).get_by_label("Iterations").fill("1.5")
    tab.get_button("Make the map").click()
    expect(tab.get_notifications()).to_contain_text("“Iterations” is invalid")
    tab.leave_and_discard_network_errors()


def test_layer_slider_switches_the_map_and_keeps_the_selection(
    any_project, isolated_items, open_page
):
    any_project.update(labels="folders", method="pca")
    any_project.layers(widths=[8], epochs=2)
    tab = open_page(any_project)
    tab.locate_item(isolated_items[0])
    tab.press_key("a")
    tab.open_panel("Maps")
    tab.page.get_by_role("slider", name="Layer").fill("1")
    expect(tab.page.locator("header select")).to_have_value("layer1")
    expect(tab.get_section("Selection")).to_contain_text(f"{len(isolated_items)} selected")


def remap_search_results(tab, search_text):
    tab.search_for(search_text)
    tab.press_key("Escape")
    tab.press_key("a")
    tab.get_button("Remap").click()
    expect(tab.get_button("Back to the whole map")).to_be_visible()


def test_remap_shows_the_embedding_of_the_selection_alone(project, open_page):
    items = list(project.map().ids)
    selected_rows = [row for row, item in enumerate(items) if "drums" in item]
    tab = open_page(project)
    tab.locate_item(KICK)
    remap_search_results(tab, "drums")
    positions = np.array(tab.locate_items(items))

    assert np.flatnonzero(~np.isnan(positions[:, 0])).tolist() == selected_rows
    # The camera translates, scales uniformly, and flips y.
    embedding = project.explore().embed_selection(selected_rows).reshape(-1, 2)
    expected = standardize_positions(embedding[selected_rows] * [1, -1])
    np.testing.assert_allclose(standardize_positions(positions[selected_rows]), expected, atol=1e-4)


def standardize_positions(xy):
    centered = xy - xy.mean(axis=0)
    return centered / centered.std()


def test_leaving_a_remap_restores_the_positions(any_project, isolated_items, open_page):
    items = [item for item in isolated_items if item.isascii()]
    tab = open_page(any_project)
    original_positions = tab.locate_items(items)
    remap_search_results(tab, "l")
    assert tab.locate_items(items) != original_positions
    tab.get_button("Back to the whole map").click()
    assert tab.locate_items(items) == original_positions
