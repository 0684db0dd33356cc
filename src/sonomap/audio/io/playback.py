"""Reading clips for playback: in mono or stereo, at a sample rate that players support."""

from collections.abc import Iterator
from typing import Any

import av
import numpy as np

from sonomap.audio.io.decode import AudioBlock, open_audio
from sonomap.audio.io.encode import create_frame, encode_wav
from sonomap.audio.loudness import measure_playback_loudness
from sonomap.dataset import Clip
from sonomap.errors import UnreadableAudioError

_MIN_SAMPLE_RATE = 8_000
_MAX_SAMPLE_RATE = 192_000
_TARGET_LUFS = -18.0
_MAX_GAIN = 1000.0
_MAX_PREVIEW_PEAK = 0.95
_MIN_DC_REMOVAL_SAMPLES = 4096  # the median of a shorter sound is not its DC offset
_DC_ESTIMATE_STRIDE = 16
_FADE_OUT_MILLISECONDS = 10


def compute_matching_gain(loudness: float) -> float:
    """Return the linear gain that brings ``loudness``, in LUFS, to the target. NaN gives 1."""
    if np.isnan(loudness):
        return 1.0
    return min(10 ** ((_TARGET_LUFS - loudness) / 20), _MAX_GAIN)


def read_clip(clip: Clip, rate: int | None = None) -> Iterator[AudioBlock]:
    """Yield blocks of finite samples, all with the same channel count and sample rate.

    ``rate`` is in Hz, and defaults to that of the file. Stereo stays stereo, and any other layout
    is mixed down to mono.
    """
    remaining_seconds = np.inf if clip.end is None else clip.end - clip.start
    channel_count = 0
    resampler: Any = None
    resampler_input_rate = 0
    with open_audio(clip.path) as decoder:
        for block in decoder.read_blocks(clip.start):
            block_length = block.samples.shape[1]
            sample_count = int(min(remaining_seconds * block.rate + 0.5, block_length))
            samples = np.nan_to_num(block.samples[:, :sample_count], posinf=0, neginf=0)
            remaining_seconds -= block_length / block.rate
            if not channel_count:
                channel_count = 2 if len(samples) == 2 else 1
            if not rate:
                rate = int(np.clip(block.rate, _MIN_SAMPLE_RATE, _MAX_SAMPLE_RATE))
            if len(samples) != channel_count:
                samples = np.repeat(samples.mean(axis=0, keepdims=True), channel_count, axis=0)
            if block.rate != rate and samples.size:
                if resampler_input_rate != block.rate:
                    resampler = av.AudioResampler("fltp", rate=rate)
                    resampler_input_rate = block.rate
                frames = resampler.resample(create_frame(samples, block.rate))
                no_samples = samples[:, :0]  # the resampler can return no frames
                samples = np.hstack([no_samples, *(frame.to_ndarray() for frame in frames)])
            yield AudioBlock(samples, rate)
            if remaining_seconds <= 0:
                break
    if resampler is not None:
        for frame in resampler.resample(None):
            yield AudioBlock(frame.to_ndarray(), frame.sample_rate)


def load_clip(clip: Clip, rate: int | None = None) -> AudioBlock:
    """Return the blocks of ``read_clip``, concatenated."""
    blocks = [block for block in read_clip(clip, rate) if block.samples.size]
    if not blocks:
        raise UnreadableAudioError(f"empty: {clip.path} has changed, so build again")
    return AudioBlock(np.hstack([block.samples for block in blocks]), blocks[0].rate)


def encode_clip_as_wav(clip: Clip, bytes_per_sample: int = 2) -> bytes:
    """Return ``clip`` as a PCM WAV file with ``bytes_per_sample``."""
    return encode_wav(load_clip(clip), bytes_per_sample)


def normalize_preview(block: AudioBlock, loudness: float, *, fade_in: bool) -> AudioBlock:
    """Remove DC, scale to the target loudness as far as the peak allows, and fade out.

    ``block`` is measured as it will be played, because the item's stored ``loudness`` describes
    the file's own channels. A ``loudness`` of NaN marks an unanalyzed item, which keeps its level.
    """
    samples = block.samples.copy()
    sample_count = samples.shape[1]
    if sample_count > _MIN_DC_REMOVAL_SAMPLES:
        samples -= np.median(samples[:, ::_DC_ESTIMATE_STRIDE], axis=1, keepdims=True)
    if not np.isnan(loudness):
        loudness = measure_playback_loudness([AudioBlock(samples, block.rate)])
    peak = max(float(np.abs(samples).max()), 1e-9)
    samples *= min(compute_matching_gain(loudness), _MAX_PREVIEW_PEAK / peak)
    fade_out_length = min(sample_count // 4, block.rate * _FADE_OUT_MILLISECONDS // 1000)
    fade_out_start = sample_count - fade_out_length
    samples[:, fade_out_start:] *= np.linspace(1, 0, fade_out_length, dtype=np.float32)
    if fade_in:
        fade_in_length = fade_out_length // 4
        samples[:, :fade_in_length] *= np.linspace(0, 1, fade_in_length, dtype=np.float32)
    return AudioBlock(samples, block.rate)
