"""Test signals that several feature sets share."""

import numpy as np

from tests.support import (
    SAMPLE_RATE,
    generate_chord,
    generate_clicks,
    generate_noise,
    generate_times,
    generate_tone,
)


def generate_music(seconds):
    """Return three repeating chords, over clicks and noise."""
    decay = np.exp(-3 * generate_times(0.5))
    chords = [[48, 64, 67], [53, 69, 72], [55, 71, 74]]
    bar = np.concatenate([generate_chord(notes, 0.5) * decay for notes in chords])
    harmony = np.resize(bar, round(seconds * SAMPLE_RATE))
    return harmony + 0.5 * generate_clicks(4, seconds) + 0.05 * generate_noise(seconds, 1)


def generate_tremolo(frequency, modulation_frequency, seconds):
    gain = 1 + 0.8 * np.sin(2 * np.pi * modulation_frequency * generate_times(seconds))
    return generate_tone(frequency, seconds) * gain
