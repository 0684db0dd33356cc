"""Mix tracks into one stereo stream, with matched loudness and crossfades."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from sonomap.audio.io.decode import AudioBlock
from sonomap.audio.io.playback import compute_matching_gain, read_clip
from sonomap.audio.loudness import measure_playback_loudness
from sonomap.dataset import Clip, Floats
from sonomap.export.tracks import Track
from sonomap.runtime.progress import track_progress

SAMPLE_RATE = 44_100
_LIMITER_THRESHOLD = 0.8
_SILENCE = np.zeros((2, 0), np.float32)


def mix_tracks(tracks: Sequence[Track], crossfade_seconds: float) -> Iterator[AudioBlock]:
    """Yield the mix in blocks. Only the samples of a crossfade are held in memory."""
    fade_lengths = [_compute_fade_length(*pair, crossfade_seconds) for pair in pairwise(tracks)]
    fade_lengths.append(0)
    previous_tail = _SILENCE
    with track_progress("Mixing", len(tracks), "tracks") as advance:
        for track, fade_length in zip(tracks, fade_lengths, strict=False):
            buffer = _SILENCE
            for samples in _read_normalized_stereo(track.required_clip):
                buffer = np.hstack([buffer, samples])
                if buffer.shape[1] >= previous_tail.shape[1] + fade_length:
                    buffer = _apply_crossfade(previous_tail, buffer)
                    previous_tail = _SILENCE
                    output, buffer = np.split(buffer, [buffer.shape[1] - fade_length], axis=1)
                    yield AudioBlock(_limit_peaks(output), SAMPLE_RATE)
            previous_tail = _apply_crossfade(previous_tail, buffer)
            advance(1)
    yield AudioBlock(_limit_peaks(previous_tail), SAMPLE_RATE)


def _compute_fade_length(first: Track, second: Track, crossfade_seconds: float) -> int:
    """Return the crossfade in samples. It is at most a third of each track of known duration."""
    limits = [track.seconds / 3 for track in (first, second) if track.seconds > 0]
    return int(SAMPLE_RATE * min([crossfade_seconds, *limits]))


def _read_normalized_stereo(clip: Clip) -> Iterator[Floats]:
    """Yield blocks of shape (2, samples) at the target loudness.

    The clip is measured in a first pass, because its stored loudness describes the file's own
    channels and not the stereo that is mixed.
    """
    gain = compute_matching_gain(measure_playback_loudness(read_clip(clip, SAMPLE_RATE)))
    for block in read_clip(clip, SAMPLE_RATE):
        yield np.broadcast_to(block.samples, (2, block.samples.shape[1])) * gain


def _apply_crossfade(outgoing: Floats, incoming: Floats) -> Floats:
    """Return ``incoming`` after an equal-power crossfade over the length of ``outgoing``."""
    fade_length = outgoing.shape[1]
    mixed = np.pad(incoming, ((0, 0), (0, max(0, fade_length - incoming.shape[1]))))
    angles = np.linspace(0, np.pi / 2, fade_length, dtype=np.float32)
    mixed[:, :fade_length] = mixed[:, :fade_length] * np.sin(angles) + outgoing * np.cos(angles)
    return mixed


def _limit_peaks(samples: Floats) -> Floats:
    """Soft-clip to ±1 with tanh above the threshold, since gain can push peaks past full scale."""
    headroom = 1 - _LIMITER_THRESHOLD
    clipped = np.clip(samples, -_LIMITER_THRESHOLD, _LIMITER_THRESHOLD)
    return (clipped + headroom * np.tanh((samples - clipped) / headroom)).astype(np.float32)
