"""An item's audio."""

import io

import numpy as np
import pytest
import soundfile

import sonomap
from tests.support import SAMPLE_RATE, generate_tone, write_audio


@pytest.fixture
def audio_path(tmp_path):
    samples = np.concatenate([generate_tone(300, 3), generate_tone(900, 3) / 100])
    return write_audio(tmp_path / "a.aiff", samples, SAMPLE_RATE, "PCM_24")


@pytest.fixture
def send_item_request(audio_path, serve):
    """Request a resource of a loud 300 Hz slice in row 0, or of a quiet 900 Hz slice in row 1."""
    client = serve(sonomap.build(audio_path.parent, slice=3))
    return lambda path, **headers: client.send(f"{client.view_path}items/{path}", None, headers)


def decode_audio(response):
    return soundfile.read(io.BytesIO(response.body))[0]


def test_preview_is_cut_to_slice(send_item_request):
    previews = [decode_audio(send_item_request(f"{row}/preview")) for row in (0, 1)]
    spectra = [np.abs(np.fft.rfft(samples, 3 * SAMPLE_RATE)) for samples in previews]
    assert [spectrum.argmax() / 3 for spectrum in spectra] == [300, 900]


def test_previews_have_equal_levels(send_item_request):
    loud, quiet = (decode_audio(send_item_request(f"{row}/preview")) for row in (0, 1))
    assert quiet.std() == pytest.approx(loud.std(), rel=0.1)


def test_audio_is_converted_and_cut_to_slice(send_item_request):
    assert soundfile.info(io.BytesIO(send_item_request("1/audio").body)).duration == 3


def test_audio_is_served_in_ranges(send_item_request):
    response = send_item_request("1/audio", Range="bytes=10-19")
    assert response.status == 206
    assert response.body == send_item_request("1/audio").body[10:20]


def test_range_past_end_is_rejected(send_item_request):
    size = len(send_item_request("1/audio").body)
    assert send_item_request("1/audio", Range=f"bytes={size}-").status == 416


def test_missing_file_is_reported_despite_cached_preview(audio_path, send_item_request):
    assert send_item_request("0/preview").status == 200
    audio_path.unlink()
    response = send_item_request("0/preview")
    assert response.status == 404
    assert response.data["message"] == "The file is missing, or its drive is unplugged."


def test_missing_file_has_details(audio_path, send_item_request):
    audio_path.unlink()
    assert send_item_request("0/details").data["path"] == str(audio_path)


def test_overview_has_one_spectrum_for_each_peak(send_item_request):
    overview = send_item_request("0/overview?seconds=3").data
    assert overview["peaks"].max() == 1
    assert len(overview["levels"]) == overview["band_count"] * len(overview["peaks"])


def test_mono_file_has_gain_of_its_stereo_copy(tmp_path, serve):
    samples = generate_tone(1000, 2)
    write_audio(tmp_path / "mono.wav", samples)
    soundfile.write(tmp_path / "stereo.wav", np.column_stack([samples, samples]), SAMPLE_RATE)
    client = serve(sonomap.build(tmp_path))
    mono, stereo = (client.fetch_data(f"{client.view_path}items/{row}/details") for row in (0, 1))
    assert mono["gain"] == pytest.approx(stereo["gain"], rel=0.01)


@pytest.mark.parametrize("route", ["file", "audio", "preview"])
def test_table_cannot_expose_file_that_is_not_audio(tmp_path, serve, route):
    (tmp_path / "secret.wav").write_text("private")
    (tmp_path / "t.csv").write_text("file,v\nsecret.wav,1\n")
    client = serve(sonomap.build(tmp_path / "t.csv"))
    assert client.send(f"{client.view_path}items/0/{route}").status == 400
