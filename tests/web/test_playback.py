from functools import partial

import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect

from tests.web.items import KICK, find_isolated_items, get_display_name

pytestmark = pytest.mark.browser

_GET_LAST_PREVIEW_SCRIPT = """() => {
  const { buffer, state } = previews.at(-1);
  return { samples: [...buffer.getChannelData(0)], sampleRate: buffer.sampleRate, state };
}"""


def compute_spectrum(samples, sample_rate):
    """Return the mean magnitude in 1,000 bands of 7.5 Hz."""
    magnitudes = np.abs(np.fft.rfft(samples, 4 * sample_rate))
    return magnitudes[:30_000].reshape(-1, 30).mean(axis=1)


def test_hover_plays_the_audio_of_the_item(project, library, open_page):
    tab = open_page(project)
    tab.locate_item(KICK)
    tab.enable_sound()
    for substring in ("tom", "rain"):
        item = find_isolated_items(project, substring)[0]
        samples, sample_rate = soundfile.read(library / item)
        duration = tab.wait_for_preview(partial(tab.hover_item, item))
        preview = tab.page.evaluate(_GET_LAST_PREVIEW_SCRIPT)
        expected_spectrum = compute_spectrum(samples, sample_rate)
        played_spectrum = compute_spectrum(preview["samples"], preview["sampleRate"])
        assert duration == pytest.approx(len(samples) / sample_rate, abs=0.02)
        assert np.corrcoef(expected_spectrum, played_spectrum)[0, 1] > 0.99
        assert preview["state"] == "running"


def test_arrow_keys_play_the_nearest_neighbor_and_return(any_project, isolated_items, open_page):
    item = isolated_items[0]
    tab = open_page(any_project)
    tab.click_item(item)
    title = tab.get_section("Details").get_by_role("heading")
    expect(tab.get_section("Nearest neighbours").get_by_role("button")).to_have_count(12)
    tab.wait_for_preview(partial(tab.press_key, "ArrowRight"))
    expect(title).to_have_text(get_display_name(any_project.similar(item)[0].item))
    tab.wait_for_preview(partial(tab.press_key, "ArrowLeft"))
    expect(title).to_have_text(get_display_name(item))


def test_m_key_mutes(project, open_page):
    tab = open_page(project)
    tab.locate_item(KICK)
    tab.press_key("m")
    expect(tab.get_button("Mute (M)")).to_have_attribute("aria-pressed", "true")


def test_click_on_the_waveform_plays_from_that_position(any_project, isolated_items, open_page):
    tab = open_page(any_project)
    tab.click_item(isolated_items[0])
    tab.page.get_by_label("Position").click()
    assert tab.wait_until("() => playbacks.at(-1)?.startFraction") > 0.4


def test_every_awkward_file_plays(awkward_project, open_page):
    tab = open_page(awkward_project)
    tab.locate_item("reference.wav")
    tab.open_panel("List")
    durations = [
        tab.wait_for_preview(partial(tab.press_key, "ArrowDown")) for _ in awkward_project.map().ids
    ]
    assert durations == pytest.approx(awkward_project.table()["seconds"] % 60, abs=0.08)
