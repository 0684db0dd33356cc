"""Splitting a stream into slices. Each is the index of its first sample, and its samples."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from sonomap.audio.chunks import CHUNK_SECONDS, AudioChunk, split_into_chunks
from sonomap.audio.dsp.mono import MonoStream
from sonomap.audio.representations.onsets import detect_onset_times
from sonomap.dataset import Floats

_MIN_REMAINDER_FRACTION = 0.25
_MIN_ONSET_SECONDS = 0.03  # an earlier onset is the one at which the buffer starts


def slice_at_intervals(
    stream: MonoStream, slice_seconds: float, hop_seconds: float
) -> Iterator[tuple[int, Floats]]:
    """Yield a slice of ``slice_seconds`` every ``hop_seconds``.

    A shorter slice comes last if it is the only one, or if it adds at least a quarter of
    ``slice_seconds`` that no other slice covers.
    """
    buffers: list[Floats] = []
    buffer_start = 0
    slice_index = 0
    start = 0
    previous_end = 0
    for block_samples in stream:
        buffers.append(block_samples)
        while True:
            end = round((slice_index * hop_seconds + slice_seconds) * stream.rate)
            if end > stream.sample_count:
                break
            buffered_samples = np.concatenate(buffers) if len(buffers) > 1 else buffers[0]
            samples = buffered_samples[start - buffer_start :]
            yield start, samples[: end - start]
            buffers = [samples]
            buffer_start = start
            previous_end = end
            slice_index += 1
            start = round(slice_index * hop_seconds * stream.rate)
    if not buffers:
        return
    uncovered_count = stream.sample_count - max(previous_end, start)
    if slice_index == 0 or uncovered_count >= _MIN_REMAINDER_FRACTION * slice_seconds * stream.rate:
        yield start, np.concatenate(buffers)[start - buffer_start :]


def slice_at_onsets(stream: MonoStream) -> Iterator[tuple[int, Floats]]:
    """Yield a slice from each onset to the next. Without onsets, cut every ``CHUNK_SECONDS``."""
    buffer = np.zeros(0, np.float32)
    buffer_start = 0
    for new_samples in split_into_chunks(stream, lambda: stream.rate):
        samples = np.concatenate([buffer, new_samples])
        chunk = AudioChunk(samples, stream.rate)
        boundaries = [0]
        if not chunk.is_silent:
            onset_times = detect_onset_times(chunk)
            boundaries += [
                round(time * stream.rate) for time in onset_times if time >= _MIN_ONSET_SECONDS
            ]
        max_length = CHUNK_SECONDS * stream.rate
        if len(samples) - boundaries[-1] > max_length:
            boundaries.append(boundaries[-1] + max_length)
        for start, end in pairwise(boundaries):
            yield buffer_start + start, samples[start:end]
        buffer = samples[boundaries[-1] :]
        buffer_start += boundaries[-1]
    if len(buffer):
        yield buffer_start, buffer
