"""A synthesized sample library for trying sonomap."""

import wave
from pathlib import Path

import numpy as np

from sonomap.demo.signals import SAMPLE_RATE, Signal
from sonomap.demo.voices import VOICES
from sonomap.paths import write_atomically
from sonomap.runtime.progress import track_progress

_PEAK_AMPLITUDE = 0.7
_MAX_FADE_SAMPLES = SAMPLE_RATE / 10
_INT16_MAX = 32767


def write_demo_library(output_directory: Path, variant_count: int = 32) -> Path:
    """Write ``variant_count`` sounds for each voice, and return ``output_directory``.

    Existing files are kept. The content of each file is deterministic.
    """
    missing_sounds = []
    for voice_index, voice in enumerate(VOICES):
        for variant_index in range(variant_count):
            path = output_directory / voice.category / f"{voice.name} {variant_index + 1:02}.wav"
            if not path.exists():
                missing_sounds.append((path, voice, [voice_index, variant_index]))
    if not missing_sounds:
        return output_directory
    with track_progress("Synthesising", len(missing_sounds), "sounds") as advance:
        for path, voice, seed in missing_sounds:
            _write_sound(path, voice.synthesize(np.random.default_rng(seed)))
            advance(1)
    return output_directory


def _write_sound(path: Path, samples: Signal) -> None:
    """Fade out and normalize ``samples`` in place, and write them as a 16-bit mono WAV file."""
    remaining_counts = np.arange(len(samples))[::-1]
    fade_out = np.minimum(1, remaining_counts / min(len(samples) / 4, _MAX_FADE_SAMPLES))
    samples *= fade_out * _PEAK_AMPLITUDE / np.abs(samples).max()
    with write_atomically(path) as temporary_path, wave.open(str(temporary_path), "wb") as file:
        file.setnchannels(1)
        file.setsampwidth(2)
        file.setframerate(SAMPLE_RATE)
        file.writeframes((_INT16_MAX * samples).astype("<i2").tobytes())
