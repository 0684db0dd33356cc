"""The ``loudness`` descriptor agrees with FFmpeg's ``ebur128``."""

import av
import numpy as np
import pytest
import soundfile

from sonomap.audio.descriptors import DESCRIPTORS
from sonomap.audio.pipeline.analysis import AnalysisConfig
from sonomap.audio.pipeline.worker import analyze_batch
from tests.audio.ebur128 import measure_reference_loudness
from tests.support import SAMPLE_RATE, generate_clicks, generate_noise, generate_tone, write_audio

TOLERANCE_LU = 0.1


def measure_file_loudness(path):
    [result] = analyze_batch([str(path)], AnalysisConfig())
    return result.descriptors[:, DESCRIPTORS.index("loudness")]


def synthesize_band_noise(min_frequency, rate):
    spectrum = np.fft.rfft(generate_noise(2, rate=rate))
    spectrum[: 2 * min_frequency] = 0
    return np.fft.irfft(spectrum)


def assert_matches_reference(directory, samples, rate=SAMPLE_RATE):
    path = write_audio(directory / "sound.wav", samples, rate, "FLOAT")
    expected = measure_reference_loudness(samples, rate)
    assert measure_file_loudness(path) == pytest.approx([expected], abs=TOLERANCE_LU)


@pytest.mark.parametrize("min_frequency", [2_000, 9_000, 17_000])
def test_treble_matches_reference(tmp_path, min_frequency):
    assert_matches_reference(tmp_path, synthesize_band_noise(min_frequency, SAMPLE_RATE))


@pytest.mark.parametrize("rate", [4_000, 8_000, 11_025, 22_050, 48_000, 96_000, 384_000])
@pytest.mark.parametrize("frequency", [25, 1_500])
def test_tone_matches_reference_at_any_rate(tmp_path, rate, frequency):
    assert_matches_reference(tmp_path, generate_tone(frequency, 2, rate), rate)


def test_rate_below_the_shelf_frequency_is_measured(tmp_path):
    path = write_audio(tmp_path / "sound.wav", generate_tone(200, 2, 2_000), 2_000)
    expected = measure_reference_loudness(generate_tone(200, 2), SAMPLE_RATE)
    assert measure_file_loudness(path) == pytest.approx([expected], abs=0.5)


def test_channels_with_different_spectra_match_reference(tmp_path):
    treble = synthesize_band_noise(9_000, SAMPLE_RATE)
    assert_matches_reference(
        tmp_path, np.column_stack([generate_tone(40, 2) + treble, generate_tone(40, 2) - treble])
    )


@pytest.mark.parametrize("loud_channel", range(6))
def test_six_channels_without_a_layout_are_weighted_as_5_1(tmp_path, loud_channel):
    samples = np.column_stack([0.1 * generate_noise(2, seed) for seed in range(6)])
    samples[:, loud_channel] += generate_tone(80, 2)
    assert_matches_reference(tmp_path, samples)


@pytest.mark.parametrize("layout", ["3.0", "quad", "5.1(side)", "6.0", "7.1"])
def test_declared_layout_sets_the_channel_weights(tmp_path, layout):
    channel_count = av.AudioLayout(layout).nb_channels
    samples = np.column_stack(
        [generate_noise(2, seed) * (1 + seed) / 8 for seed in range(channel_count)]
    )
    frame = av.AudioFrame.from_ndarray(samples.reshape(1, -1), "dbl", layout)
    frame.sample_rate = SAMPLE_RATE
    with av.open(tmp_path / "sound.wav", "w") as file:
        stream = file.add_stream("pcm_f32le", SAMPLE_RATE, layout=layout)
        file.mux([*stream.encode(frame), *stream.encode()])
    expected = measure_reference_loudness(samples, SAMPLE_RATE, layout)
    assert measure_file_loudness(tmp_path / "sound.wav") == pytest.approx([expected], abs=0.05)


def test_channel_count_without_a_default_layout_has_unit_weights(tmp_path):
    path = write_audio(tmp_path / "array.wav", np.column_stack([generate_tone(997, 1)] * 9))
    expected = measure_reference_loudness(generate_tone(997, 1), SAMPLE_RATE) + 10 * np.log10(9)
    assert measure_file_loudness(path) == pytest.approx([expected], abs=TOLERANCE_LU)


def test_signal_only_in_the_lfe_channel_has_no_loudness(tmp_path):
    samples = np.zeros((SAMPLE_RATE, 6))
    samples[:, 3] = generate_tone(60)
    assert np.isnan(measure_file_loudness(write_audio(tmp_path / "lfe.wav", samples))).all()


def test_gating_matches_reference_across_chunks(tmp_path):
    samples = np.concatenate(
        [
            np.zeros(30 * SAMPLE_RATE),
            generate_clicks(1, 1),
            0.01 * generate_noise(29),
            generate_clicks(0.5, 20),
        ]
    )
    assert_matches_reference(tmp_path, samples)


def test_one_shot_matches_reference(tmp_path):
    assert_matches_reference(tmp_path, generate_clicks(1, 0.75))


@pytest.mark.parametrize(("seconds", "gain"), [(0.05, 1), (2, 1e-4)])
def test_sound_outside_the_range_of_the_standard_is_measured(tmp_path, seconds, gain):
    path = write_audio(
        tmp_path / "sound.wav", gain * generate_tone(997, seconds), SAMPLE_RATE, "FLOAT"
    )
    expected = measure_reference_loudness(generate_tone(997, 2), SAMPLE_RATE) + 20 * np.log10(gain)
    assert measure_file_loudness(path) == pytest.approx([expected], abs=TOLERANCE_LU)


@pytest.mark.parametrize("hop", [0.7, 4])
def test_each_slice_matches_reference(tmp_path, hop):
    samples = np.column_stack(
        [generate_noise(9) * np.geomspace(0.01, 1, 9 * SAMPLE_RATE), 0.1 * generate_tone(50, 9)]
    )
    path = write_audio(tmp_path / "sound.wav", samples, SAMPLE_RATE, "FLOAT")
    [result] = analyze_batch([str(path)], AnalysisConfig(slice=2, hop=hop))
    expected = [
        measure_reference_loudness(
            samples[round(start * SAMPLE_RATE) : round(end * SAMPLE_RATE)], SAMPLE_RATE
        )
        for start, end in result.spans
    ]
    actual = result.descriptors[:, DESCRIPTORS.index("loudness")]
    assert actual == pytest.approx(expected, abs=TOLERANCE_LU)


def test_sample_rate_may_change_within_a_file(tmp_path):
    links = [
        write_audio(tmp_path / "link.ogg", generate_tone(997, 3, rate), rate).read_bytes()
        for rate in (SAMPLE_RATE, 22_050)
    ]
    (tmp_path / "chained.ogg").write_bytes(b"".join(links))
    expected = measure_reference_loudness(generate_tone(997, 3), SAMPLE_RATE)
    assert measure_file_loudness(tmp_path / "chained.ogg") == pytest.approx([expected], abs=0.3)


def test_real_clips_match_reference(reference_directory):
    paths = sorted((reference_directory / "data" / "esc10").glob("*/*"))[::10]
    actual = [measure_file_loudness(path)[0] for path in paths]
    expected = [measure_reference_loudness(*soundfile.read(path)) for path in paths]
    assert paths
    assert actual == pytest.approx(expected, abs=0.5)
