import numpy as np
import pytest

import sonomap
from tests.support import (
    SAMPLE_RATE,
    generate_chord,
    generate_clicks,
    generate_noise,
    generate_times,
    generate_tone,
    write_audio,
)


def generate_progression(chords):
    return np.concatenate(
        [generate_chord(chord, 1) * np.exp(-2 * generate_times(1)) for chord in chords]
    )


SOUNDS = {
    "sine": generate_tone(997, 3),
    "stereo sine": np.column_stack([generate_tone(997, 3), -generate_tone(997, 3)]),
    "low note": generate_chord([33], 1),
    "high note": generate_chord([88], 1),
    "noise": generate_noise(5),
    "hit": np.pad(generate_clicks(1, 0.9), (0, SAMPLE_RATE)),
    "loop 96": generate_clicks(96 / 60, 16 * 60 / 96),
    "beat 140": generate_clicks(140 / 60, 11.1),
    "d major": generate_progression([[50, 54, 57], [55, 59, 62], [57, 61, 64], [50, 54, 57]]),
    "a minor": generate_progression([[57, 60, 64], [50, 53, 57], [52, 56, 59], [57, 60, 64]]),
    "late": np.concatenate([np.zeros(70 * SAMPLE_RATE), generate_tone(997, 3)]),
}


@pytest.fixture(scope="module")
def metadata(tmp_path_factory):
    """The metadata of each of ``SOUNDS``, by name and column."""
    directory = tmp_path_factory.mktemp("descriptors")
    for name, samples in SOUNDS.items():
        write_audio(
            directory / f"{name}.flac",
            samples,
            artist="Ärtist",
            album="Album",
            title=name,
            genre="Jazz",
        )
    dataset = sonomap.extract(directory)
    return {
        item.removesuffix(".flac"): {name: column[row] for name, column in dataset.metadata.items()}
        for row, item in enumerate(dataset.ids)
    }


@pytest.mark.parametrize(
    ("sound", "descriptor", "expected"),
    [
        # By ITU-R BS.1770, a full-scale sine of 997 Hz in one channel is -3.01 LUFS.
        ("sine", "loudness", pytest.approx(-3.01 + 20 * np.log10(0.3), abs=0.1)),
        ("stereo sine", "loudness", pytest.approx(20 * np.log10(0.3), abs=0.1)),
        ("late", "loudness", pytest.approx(-3.01 + 20 * np.log10(0.3), abs=0.4)),
        ("late", "highlight", pytest.approx(70, abs=0.05)),
        ("sine", "seconds", 3),
        ("sine", "brightness", pytest.approx(997, rel=0.01)),
        ("sine", "noisiness", pytest.approx(0, abs=0.05)),
        ("noise", "noisiness", pytest.approx(1, abs=0.1)),
        ("sine", "pitch", pytest.approx(997, rel=0.005)),
        ("low note", "pitch", pytest.approx(55, rel=0.015)),
        ("high note", "pitch", pytest.approx(1318.5, rel=0.005)),
        ("loop 96", "tempo", 96),
        ("beat 140", "tempo", pytest.approx(140, rel=0.01)),
        ("d major", "key", "D major"),
        ("a minor", "key", "A minor"),
        ("hit", "kind", "one-shot"),
        ("loop 96", "kind", "loop"),
        ("late", "kind", "long"),
        ("sine", "artist", "Ärtist"),
        ("sine", "genre", "Jazz"),
    ],
)
def test_descriptor_has_the_expected_value(metadata, sound, descriptor, expected):
    assert metadata[sound][descriptor] == expected


@pytest.mark.parametrize("descriptor", ["tempo", "pitch"])
@pytest.mark.parametrize("sound", ["noise", "hit"])
def test_aperiodic_sound_has_no_tempo_or_pitch(metadata, sound, descriptor):
    assert np.isnan(metadata[sound][descriptor])


@pytest.mark.parametrize("sound", ["noise", "hit", "sine"])
def test_sound_without_harmony_has_no_key(metadata, sound):
    assert metadata[sound]["key"] == ""
