"""Seeded synthetic signals.

``RandomState`` is used because NumPy freezes its stream, unlike that of ``default_rng``.
"""

import wave
from pathlib import Path

import numpy as np

# Keeps every band above float32 rounding error, which logarithmic features would amplify.
NOISE_FLOOR = 2e-3


def synthesize_signal(kind: str, duration: float, sample_rate: int, seed: int) -> np.ndarray:
    """Return ``duration`` seconds of a mono signal in (-1, 1).

    ``kind`` is ``"kick"``, ``"noise"``, ``"tone"``, ``"chirp"`` or ``"loop"``.
    """
    rng = np.random.RandomState(seed)
    times = np.arange(round(duration * sample_rate)) / sample_rate
    signal = _SYNTHESIZERS[kind](times, rng)
    return signal + NOISE_FLOOR * rng.standard_normal(len(times))


def write_pcm_wav(path: Path, samples: np.ndarray, sample_rate: int, bit_depth: int = 16) -> None:
    """Write ``samples`` of shape (frame_count,) or (frame_count, channel_count)."""
    frames = samples.reshape(len(samples), -1)
    sample_width = bit_depth // 8
    integers = np.round(frames * (2 ** (bit_depth - 1) - 1)).astype("<i4")
    sample_bytes = integers.reshape(-1, 1).view(np.uint8)[:, :sample_width]
    path.parent.mkdir(parents=True, exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setnchannels(frames.shape[1])
        file.setsampwidth(sample_width)
        file.setframerate(sample_rate)
        file.writeframes(sample_bytes.tobytes())


def _synthesize_kick(times, rng):
    frequency = rng.uniform(50, 80)
    phase = frequency * times + 3 * (1 - np.exp(-40 * times))
    return 0.7 * np.sin(2 * np.pi * phase) * np.exp(-rng.uniform(10, 16) * times)


def _synthesize_noise(times, rng):
    return rng.uniform(-0.5, 0.5, len(times)) * np.exp(-rng.uniform(8, 20) * times)


def _synthesize_tone(times, rng):
    frequency = rng.uniform(200, 400)
    phase = frequency * times + 0.05 * np.sin(2 * np.pi * 5 * times)
    return 0.3 * _sum_harmonics(phase) * np.exp(-times)


def _synthesize_chirp(times, rng):
    start_frequency = rng.uniform(300, 600)
    phase = start_frequency * times * (1 + 2 * times / times[-1])
    return 0.4 * np.sin(2 * np.pi * phase)


def _synthesize_loop(times, rng):
    """Return an A minor arpeggio over drums, at 120 beats per minute."""
    beat_times = times % 0.5
    beat_indices = (times // 0.5).astype(int)
    midi_notes = np.array([57, 60, 64, 69, 62, 65, 64, 57])[beat_indices % 8]
    frequencies = 440 * 2 ** ((midi_notes - 69) / 12)
    notes = _sum_harmonics(frequencies * beat_times) * np.exp(-5 * beat_times)
    kicks = _synthesize_kick(beat_times, rng)
    hi_hats = rng.uniform(-1, 1, len(times)) * np.exp(-70 * (times % 0.25))
    # The crescendo makes each analysis window differ from the others.
    gain = np.linspace(0.5, 1, len(times))
    return gain * (0.25 * notes + 0.4 * kicks + 0.1 * hi_hats)


def _sum_harmonics(phase):
    return sum(np.sin(2 * np.pi * order * phase) / order for order in range(1, 5))


_SYNTHESIZERS = {
    "kick": _synthesize_kick,
    "noise": _synthesize_noise,
    "tone": _synthesize_tone,
    "chirp": _synthesize_chirp,
    "loop": _synthesize_loop,
}
