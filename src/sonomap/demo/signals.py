"""Oscillators, envelopes and filters. Times are in seconds and frequencies in Hz."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

type Signal = NDArray[np.floating]

SAMPLE_RATE = 44_100
_A0_FREQUENCY = 27.5
_MINOR_PENTATONIC_SEMITONES = (0, 3, 5, 7, 10)
_ATTACK_SECONDS = 0.001
_RELEASE_SECONDS = 0.7
_FFT_SIZE_MULTIPLE = 8192
_MAX_PARTIAL_FREQUENCY = 16_000


class Partial(NamedTuple):
    frequency: float
    amplitude: float
    decay_seconds: float


def generate_times(duration: float) -> Signal:
    return np.arange(int(duration * SAMPLE_RATE), dtype=np.float32) / SAMPLE_RATE


def choose_frequency(rng: Generator, lowest_octave: int, octave_count: int = 2) -> float:
    """Choose a note of the A minor pentatonic scale, so that any sequence of sounds is in tune."""
    scale_semitones = rng.choice(_MINOR_PENTATONIC_SEMITONES)
    octave = lowest_octave + rng.integers(octave_count)
    return float(_A0_FREQUENCY * 2 ** ((scale_semitones + 12 * octave) / 12))


def generate_sine(times: Signal, frequency: float) -> Signal:
    return np.sin(2 * np.pi * frequency * times)


def generate_sweep(times: Signal, frequency: float, depth: float, decay_seconds: float) -> Signal:
    """Return a sine that falls exponentially from ``(1 + depth) * frequency`` to ``frequency``."""
    warped_times = times + depth * decay_seconds * (1 - np.exp(-times / decay_seconds))
    return generate_sine(warped_times, frequency)


def generate_decay(times: Signal, decay_seconds: float) -> Signal:
    """Return an exponential envelope with a short linear attack."""
    return np.exp(-times / decay_seconds) * np.minimum(1, times / _ATTACK_SECONDS)


def generate_sustain(times: Signal, attack_seconds: float) -> Signal:
    """Return a flat envelope with a quadratic attack and release."""
    attack = np.minimum(1, times / attack_seconds) ** 2
    release = np.minimum(1, (times[-1] - times) / _RELEASE_SECONDS) ** 2
    return attack * release


def apply_band_pass(samples: Signal, low_cutoff: float, high_cutoff: float) -> Signal:
    """Apply second-order Butterworth magnitude responses, and scale to unit variance."""
    fft_size = -(-len(samples) // _FFT_SIZE_MULTIPLE) * _FFT_SIZE_MULTIPLE
    frequencies = np.fft.rfftfreq(fft_size, 1 / SAMPLE_RATE).astype(np.float32) + 1
    high_pass_term = 1 + (low_cutoff / frequencies) ** 4
    low_pass_term = 1 + (frequencies / high_cutoff) ** 4
    gains = 1 / np.sqrt(high_pass_term * low_pass_term)
    filtered = np.fft.irfft(np.fft.rfft(samples, fft_size) * gains, fft_size)[: len(samples)]
    return (filtered / filtered.std()).astype(np.float32)


def generate_noise(rng: Generator, times: Signal, low_cutoff: float, high_cutoff: float) -> Signal:
    return apply_band_pass(rng.standard_normal(len(times), np.float32), low_cutoff, high_cutoff)


def sum_partials(times: Signal, partials: Iterable[Partial]) -> Signal:
    sines = [
        amplitude * generate_sine(times, frequency) * generate_decay(times, decay_seconds)
        for frequency, amplitude, decay_seconds in partials
        if frequency < _MAX_PARTIAL_FREQUENCY
    ]
    return np.sum(sines, axis=0)
