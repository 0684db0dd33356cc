"""The mono MP3 previews of an exported page."""

import gc
import io
from functools import partial
from itertools import batched

import numpy as np

from sonomap.audio.dsp.resample import resample
from sonomap.audio.io.decode import AudioBlock
from sonomap.audio.io.encode import encode_blocks
from sonomap.dataset import Floats
from sonomap.errors import SonomapError
from sonomap.project.item_media import ItemMedia
from sonomap.project.snapshot import MapSnapshot
from sonomap.runtime.progress import track_progress
from sonomap.runtime.threads import map_threads

_BIT_RATE = 64_000
_SAMPLE_RATE = 32_000
_PREVIEW_SECONDS = (6.0, 4.0, 2.5, 1.5)
_ENCODER_PADDING_SECONDS = 0.15
_BATCH_SIZE = 128


def select_preview_seconds(snapshot: MapSnapshot, free_bytes: float) -> float | None:
    """Return the longest preview at which all items fit in ``free_bytes``, if any does."""
    durations = snapshot.items.get_descriptor("seconds")
    for seconds in _PREVIEW_SECONDS:
        total_seconds = (np.fmin(durations, seconds) + _ENCODER_PADDING_SECONDS).sum()
        if total_seconds * _BIT_RATE / 8 < free_bytes:
            return seconds
    return None


def encode_previews(snapshot: MapSnapshot, seconds: float) -> list[bytes]:
    """Return one MP3 file for each item. That of an unreadable item is empty."""
    files: list[bytes] = []
    item_count = len(snapshot.ids)
    with track_progress("Encoding previews", item_count, "sounds") as advance:
        for rows in batched(range(item_count), _BATCH_SIZE, strict=False):
            files += map_threads(partial(_encode_preview, snapshot, seconds), rows)
            gc.collect()  # each encoder leaves a cycle that holds a megabyte
            advance(len(rows))
    return files


def mix_to_mono(samples: Floats) -> Floats:
    """Mix (channels, samples) to (samples,), keeping the channels' mean power where peaks allow."""
    # Channels in opposite phase would cancel.
    mono = samples.mean(axis=0) if np.vdot(samples[0], samples[-1]) >= 0 else samples[0]
    if not mono.any():
        return mono
    power_gain = np.sqrt(np.mean(samples**2) / np.mean(mono**2))
    peak_gain = np.abs(samples).max() / np.abs(mono).max()
    return mono * np.float32(min(power_gain, peak_gain))


def _encode_preview(snapshot: MapSnapshot, seconds: float, row: int) -> bytes:
    try:
        block = ItemMedia(snapshot, row).load_preview(seconds)
    except OSError, SonomapError:  # an offline item stays on the map, and is silent
        return b""
    samples = resample(mix_to_mono(block.samples), block.rate, _SAMPLE_RATE)
    buffer = io.BytesIO()
    mono_block = AudioBlock(samples[np.newaxis], _SAMPLE_RATE)
    encode_blocks([mono_block], buffer, ".mp3", _BIT_RATE, fast_encoding=True)
    return buffer.getvalue()
