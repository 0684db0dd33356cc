"""Synthesizers that each generate one random sound. Times are in seconds and frequencies in Hz.

Tests and fixtures depend on the samples, so the order of the random draws and of ``VOICES`` is
fixed.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from sonomap.demo.signals import (
    SAMPLE_RATE,
    Partial,
    Signal,
    apply_band_pass,
    choose_frequency,
    generate_decay,
    generate_noise,
    generate_sine,
    generate_sustain,
    generate_sweep,
    generate_times,
    sum_partials,
)


class Voice(NamedTuple):
    name: str
    category: str
    synthesize: Callable[[Generator], Signal]


def synthesize_kick(rng: Generator) -> Signal:
    decay_seconds = rng.uniform(0.05, 0.22)
    times = generate_times(6 * decay_seconds)
    body = generate_sweep(
        times,
        frequency=rng.uniform(42, 62),
        depth=rng.uniform(1.5, 4),
        decay_seconds=rng.uniform(0.012, 0.035),
    )
    click_gain = rng.uniform(0, 0.15)
    click = click_gain * generate_noise(rng, times, 1000, 6000) * generate_decay(times, 0.004)
    drive = rng.uniform(1, 2.5)
    return np.tanh(drive * body * generate_decay(times, decay_seconds)) + click


def synthesize_tom(rng: Generator) -> Signal:
    decay_seconds = rng.uniform(0.08, 0.2)
    times = generate_times(6 * decay_seconds)
    frequency = choose_frequency(rng, 2, octave_count=1)
    fundamental = generate_sweep(times, frequency, 0.5, 0.06)
    overtone = generate_sweep(times, 1.59 * frequency, 0.5, 0.06)
    body = fundamental + 0.3 * overtone * generate_decay(times, 0.06)
    click = 0.12 * generate_noise(rng, times, 400, 4000) * generate_decay(times, 0.012)
    return body * generate_decay(times, decay_seconds) + click


def synthesize_snare(rng: Generator) -> Signal:
    decay_seconds = rng.uniform(0.035, 0.09)
    times = generate_times(7 * decay_seconds)
    frequency = rng.uniform(165, 250)
    body = sum_partials(times, [Partial(frequency, 1, 0.04), Partial(1.6 * frequency, 0.5, 0.03)])
    noise = generate_noise(rng, times, rng.uniform(700, 2000), rng.uniform(5000, 10_000))
    rattle = noise * generate_decay(times, decay_seconds)
    return body + rng.uniform(0.2, 0.5) * rattle


def synthesize_clap(rng: Generator) -> Signal:
    times = generate_times(0.45)
    burst_seconds = rng.uniform(0.008, 0.013)
    center_frequency = rng.uniform(900, 1700)
    tail_start = 3 * burst_seconds
    bursts = generate_decay(times % burst_seconds, 0.004)
    tail = np.exp((tail_start - times) / rng.uniform(0.025, 0.06))
    envelope = np.where(times < tail_start, bursts, tail)
    return generate_noise(rng, times, 0.8 * center_frequency, 1.7 * center_frequency) * envelope


def _synthesize_metal(rng: Generator, decay_seconds: float, low_cutoff: float) -> Signal:
    times = generate_times(5.5 * decay_seconds)
    frequencies = rng.uniform(205, 830, 6).tolist()
    square_waves = [np.sign(generate_sine(times, frequency)) for frequency in frequencies]
    impulses = np.diff(np.sum(square_waves, axis=0), prepend=0)
    noise = rng.uniform(0.3, 1.2) * generate_noise(rng, times, low_cutoff, 14_000)
    body = apply_band_pass(impulses, low_cutoff, 13_000)
    return (body + noise) * generate_decay(times, decay_seconds)


def synthesize_hat(rng: Generator) -> Signal:
    return _synthesize_metal(rng, rng.uniform(0.012, 0.05), rng.uniform(6000, 9000))


def synthesize_cymbal(rng: Generator) -> Signal:
    return _synthesize_metal(rng, rng.uniform(0.15, 0.45), rng.uniform(3000, 6500))


def synthesize_sub_bass(rng: Generator) -> Signal:
    times = generate_times(rng.uniform(0.8, 1.4))
    frequency = choose_frequency(rng, 1, octave_count=1)
    drive = rng.uniform(1.2, 3.5)
    return np.tanh(drive * generate_sweep(times, frequency, 0.3, 0.02) * generate_decay(times, 0.7))


def synthesize_synth_bass(rng: Generator) -> Signal:
    times = generate_times(rng.uniform(0.5, 0.9))
    frequency = choose_frequency(rng, 1, octave_count=1)
    damping = rng.uniform(0.1, 0.5)
    harmonic_step = int(rng.choice([1, 2]))  # a sawtooth or a square wave
    partials = [
        Partial(harmonic * frequency, 1 / harmonic, 0.5 / (1 + damping * (harmonic - 1)))
        for harmonic in range(1, 30, harmonic_step)
    ]
    return sum_partials(times, partials)


def synthesize_string(rng: Generator) -> Signal:
    frequency = choose_frequency(rng, 2)
    pluck_position = rng.uniform(0.08, 0.3)
    damping = rng.uniform(0.1, 0.6)
    partials = [
        Partial(
            frequency=harmonic * frequency,
            amplitude=float(np.sin(np.pi * harmonic * pluck_position)) / harmonic,
            decay_seconds=0.6 / (1 + damping * harmonic),
        )
        for harmonic in range(1, 20)
    ]
    return sum_partials(generate_times(1.6), partials)


def synthesize_marimba(rng: Generator) -> Signal:
    frequency = choose_frequency(rng, 3)
    hardness = rng.uniform(0.15, 0.6)
    partials = [
        Partial(frequency, 1, rng.uniform(0.1, 0.22)),
        Partial(4 * frequency, hardness, 0.04),
        Partial(9.9 * frequency, hardness / 2, 0.012),
    ]
    return sum_partials(generate_times(1.1), partials)


def synthesize_chime(rng: Generator) -> Signal:
    frequency = choose_frequency(rng, 4)
    decay_seconds = rng.uniform(0.4, 0.8)
    partials = [
        Partial(ratio * frequency, rng.uniform(0.4, 1) / ratio, decay_seconds / ratio**0.6)
        for ratio in (1, 1.003, 2.0, 2.76, 4.07, 5.4, 8.93)
    ]
    return sum_partials(generate_times(2.6), partials)


def synthesize_glass_bell(rng: Generator) -> Signal:
    times = generate_times(2.4)
    frequency = choose_frequency(rng, 3)
    modulator_ratio = float(rng.choice([3.5, 7.0, 1.4]))
    modulation_index = rng.uniform(1, 2.5) * generate_decay(times, 0.5)
    modulation = modulation_index * generate_sine(times, modulator_ratio * frequency)
    carrier = np.sin(2 * np.pi * frequency * times + modulation)
    return carrier * generate_decay(times, rng.uniform(0.35, 0.7))


def _generate_chord(rng: Generator, times: Signal) -> Signal:
    """Return pairs of detuned sawtooth waves on a root, its fifth, its octave and its ninth."""
    root_frequency = choose_frequency(rng, 2, octave_count=1)
    frequencies = [
        root_frequency * ratio * rng.uniform(0.997, 1.003)
        for ratio in (1, 1.5, 2, 2.25)
        for _ in range(2)
    ]
    return np.sum([frequency * times % 1 - 0.5 for frequency in frequencies], axis=0)


def synthesize_warm_pad(rng: Generator) -> Signal:
    times = generate_times(3)
    chord = apply_band_pass(_generate_chord(rng, times), 60, rng.uniform(400, 1800))
    return chord * generate_sustain(times, rng.uniform(0.1, 0.6))


def synthesize_pulsing_pad(rng: Generator) -> Signal:
    times = generate_times(3)
    tremolo = 1 + rng.uniform(0.4, 0.9) * generate_sine(times, rng.uniform(3, 7))
    chord = apply_band_pass(_generate_chord(rng, times), 300, rng.uniform(900, 2600))
    return chord * tremolo * generate_sustain(times, 0.15)


def synthesize_wind(rng: Generator) -> Signal:
    times = generate_times(3)
    low_frequency = rng.uniform(250, 900)
    high_frequency = 2.2 * low_frequency
    gust_frequency = rng.uniform(0.3, 0.9)
    gusts = 0.5 + 0.5 * generate_sine(times + rng.uniform(0, 3), gust_frequency)
    low_band = generate_noise(rng, times, 0.6 * low_frequency, low_frequency)
    high_band = generate_noise(rng, times, 0.6 * high_frequency, high_frequency)
    mix = low_band * (1 - 0.6 * gusts) + 0.7 * high_band * gusts**2
    return mix * generate_sustain(times, 0.2)


def synthesize_rain(rng: Generator) -> Signal:
    times = generate_times(3)
    drop_mask = rng.random(len(times)) < rng.uniform(30, 400) / SAMPLE_RATE
    impulses = np.where(drop_mask, rng.standard_normal(len(times)) ** 3, 0).astype(np.float32)
    drops = apply_band_pass(impulses, rng.uniform(800, 2500), rng.uniform(3000, 7000))
    noise = rng.uniform(0.1, 0.6) * generate_noise(rng, times, 400, 5000)
    return (4 * np.tanh(drops / 4) + noise) * generate_sustain(times, 0.1)


VOICES = (
    Voice("kick", "drums", synthesize_kick),
    Voice("tom", "drums", synthesize_tom),
    Voice("snare", "drums", synthesize_snare),
    Voice("clap", "drums", synthesize_clap),
    Voice("hat", "cymbals", synthesize_hat),
    Voice("cymbal", "cymbals", synthesize_cymbal),
    Voice("sub bass", "basses", synthesize_sub_bass),
    Voice("synth bass", "basses", synthesize_synth_bass),
    Voice("string", "plucks", synthesize_string),
    Voice("marimba", "plucks", synthesize_marimba),
    Voice("chime", "bells", synthesize_chime),
    Voice("glass bell", "bells", synthesize_glass_bell),
    Voice("warm pad", "pads", synthesize_warm_pad),
    Voice("pulsing pad", "pads", synthesize_pulsing_pad),
    Voice("wind", "textures", synthesize_wind),
    Voice("rain", "textures", synthesize_rain),
)
