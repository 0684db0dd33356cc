"""Descriptor extraction. A descriptor is NaN where its estimate would be unreliable."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sonomap.audio.chunks import ChunkBatch
from sonomap.audio.descriptors import DESCRIPTORS, KINDS, MAX_LOOP_SECONDS
from sonomap.audio.descriptors.key import estimate_key
from sonomap.audio.descriptors.tempo import NO_TEMPO, estimate_tempo
from sonomap.audio.dsp.ragged import sum_columns
from sonomap.audio.representations.chroma import Chromagram
from sonomap.audio.representations.frames import FRAMES_PER_SECOND, MARGIN_FRAME_COUNT, MelFrames
from sonomap.audio.representations.onsets import (
    ATTACK_FRAME_COUNT,
    OnsetEnvelope,
    detect_onset_frames,
)
from sonomap.audio.representations.pitch import PitchTrack
from sonomap.dataset import Floats

type Array = NDArray[np.floating]

_WHITE_NOISE_FLATNESS = 0.58  # of one frame
_APERIODICITY_GAIN = 1.2
_MAX_KEY_NOISINESS = 0.85
_MIN_LOOP_SECONDS = 1.2

_MIN_PITCH_CLARITY = 0.75
_PITCH_TOLERANCE_OCTAVES = 1 / 18
_MIN_PITCHED_FRACTION = 0.65

# Energies are relative to the loudest frame.
_MIN_SILENT_FRAME_COUNT = 5
_MAX_TAIL_ENERGY = 0.03
_MIN_EVENT_ENERGY = 0.05
_MAX_ATTACK_FRAME = 20  # a flam or a clap is still one event
_MAX_LATER_EVENT_COUNT = 1


@dataclass(frozen=True)
class _ChunkSummary:
    start: float
    """The time at which the chunk becomes audible, in seconds from the start of the item."""
    end: float
    weight: float
    brightness_and_noisiness: Array
    octave_amplitudes: Array
    pitch_clarity: Array
    pitch_frequencies: Array
    onset_autocorrelation: Array
    chroma: Array
    is_single_event: bool
    """Whether the chunk is too short for a loop, or has one attack and then decays."""


class DescriptorExtractor:
    """A ``FeatureExtractor`` whose vector is the values of ``DESCRIPTORS``."""

    def summarize_batch(self, batch: ChunkBatch) -> list[_ChunkSummary]:
        frames = batch.get_or_compute(MelFrames)
        chromagram = batch.get_or_compute(Chromagram)
        pitch_track = batch.get_or_compute(PitchTrack)
        onset_envelope = batch.get_or_compute(OnsetEnvelope)
        frame_index = frames.frame_index

        amplitudes = np.sqrt(frames.octave_powers)
        mean_amplitudes = frame_index.mean(amplitudes)
        weighted_flatness = frame_index.mean(sum_columns(amplitudes * np.exp(frames.log_flatness)))
        flatness = weighted_flatness / sum_columns(mean_amplitudes)
        aperiodicity = 1 - sum_columns(pitch_track.clarity) / len(pitch_track.clarity)
        noisiness = np.minimum(flatness / _WHITE_NOISE_FLATNESS, _APERIODICITY_GAIN * aperiodicity)
        brightness_and_noisiness = np.array([frames.centroid, noisiness.clip(max=1)])
        octave_amplitudes = mean_amplitudes * batch.levels
        chroma = chromagram.average_frames(chromagram.salience)
        start_frames = np.maximum(0, frames.start_frames - MARGIN_FRAME_COUNT).tolist()
        envelopes = frame_index.split(np.array([onset_envelope.flux[-1], frames.energy]))

        summaries = []
        for index, (chunk, (flux, energy)) in enumerate(zip(batch.chunks, envelopes, strict=True)):
            silent_frame_count = frames.untrimmed_frame_counts[index] - frames.end_frames[index]
            is_short = chunk.seconds < _MIN_LOOP_SECONDS
            summary = _ChunkSummary(
                start=chunk.start + start_frames[index] / FRAMES_PER_SECOND,
                end=chunk.start + chunk.seconds,
                weight=len(energy) * chunk.level,
                brightness_and_noisiness=brightness_and_noisiness[:, index],
                octave_amplitudes=octave_amplitudes[:, index],
                pitch_clarity=pitch_track.clarity[:, index],
                pitch_frequencies=pitch_track.frequencies[:, index],
                onset_autocorrelation=onset_envelope.autocorrelation[index, -1],
                chroma=chroma[:, index],
                is_single_event=is_short or _is_decaying_event(flux, energy, silent_frame_count),
            )
            summaries.append(summary)
        return summaries

    def combine_summaries(self, summaries: Sequence[_ChunkSummary]) -> Array:
        weights = np.array([summary.weight for summary in summaries])
        weights = weights / weights.sum()
        seconds = summaries[-1].end
        is_long = seconds > MAX_LOOP_SECONDS
        is_one_shot = len(summaries) == 1 and summaries[0].is_single_event

        brightness, noisiness = weights @ np.array(
            [summary.brightness_and_noisiness for summary in summaries]
        )
        pitch = _estimate_pitch(
            np.concatenate([summary.pitch_clarity for summary in summaries]),
            np.concatenate([summary.pitch_frequencies for summary in summaries]),
        )
        tempo = NO_TEMPO
        if not is_one_shot:
            autocorrelations = np.array([summary.onset_autocorrelation for summary in summaries])
            tempo = estimate_tempo(weights @ autocorrelations, seconds)
        if is_one_shot or pitch > 0 or noisiness > _MAX_KEY_NOISINESS:
            key = np.nan
        else:
            key = estimate_key(weights @ np.array([summary.chroma for summary in summaries]))
        highlight = _find_typical_chunk(summaries) if is_long else summaries[0]

        values = {
            "loudness": np.nan,  # needs every channel, so it is measured during decoding
            "brightness": brightness,
            "noisiness": noisiness,
            "pitch": pitch,
            "tempo": tempo.beats_per_minute,
            "key": key,
            "kind": _encode_kind(is_long=is_long, is_one_shot=is_one_shot, is_loop=tempo.is_loop),
            "highlight": highlight.start,
        }
        return np.array([values[name] for name in DESCRIPTORS])


def _encode_kind(*, is_long: bool, is_one_shot: bool, is_loop: bool) -> float:
    if is_long:
        return KINDS.index("long")
    if is_one_shot:
        return KINDS.index("one-shot")
    if is_loop:
        return KINDS.index("loop")
    return np.nan


def _estimate_pitch(clarity: Array, frequencies: Array) -> float:
    """Return the frequency in Hz on which most frames agree, or NaN."""
    pitched_frequencies = np.sort(frequencies[clarity > _MIN_PITCH_CLARITY])
    if not len(pitched_frequencies):
        return np.nan
    median = pitched_frequencies[len(pitched_frequencies) // 2]
    inlier_count = (np.abs(np.log2(pitched_frequencies / median)) < _PITCH_TOLERANCE_OCTAVES).sum()
    return median if inlier_count > _MIN_PITCHED_FRACTION * len(frequencies) else np.nan


def _is_decaying_event(flux: Floats, energy: Floats, silent_frame_count: int) -> bool:
    """Return whether a chunk, which ends in ``silent_frame_count`` frames, is one decay."""
    tail_energy = energy[-len(energy) // 10 :]
    if silent_frame_count < _MIN_SILENT_FRAME_COUNT and tail_energy.max() > _MAX_TAIL_ENERGY:
        return False
    onsets = detect_onset_frames(flux, energy)
    later_onsets = onsets[onsets > _MAX_ATTACK_FRAME]
    later_event_count = (energy[later_onsets + ATTACK_FRAME_COUNT] > _MIN_EVENT_ENERGY).sum()
    return bool(later_event_count <= _MAX_LATER_EVENT_COUNT)


def _find_typical_chunk(summaries: Sequence[_ChunkSummary]) -> _ChunkSummary:
    """Return the chunk whose log spectrum, including its level, is nearest to the median."""
    log_spectra = np.log(np.array([summary.octave_amplitudes for summary in summaries]))
    distances = np.abs(log_spectra - np.median(log_spectra, axis=0)).sum(axis=1)
    return summaries[distances.argmin()]
