"""The audio and the images of one item."""

import io
import math
import os
from collections.abc import Hashable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
lazy from PIL import Image

from sonomap.dataset import Clip, Floats
from sonomap.errors import UnreadableAudioError, UsageError
from sonomap.paths.placeholders import reject_placeholder
from sonomap.project.snapshot import MapSnapshot
lazy from sonomap.audio.io import playback
lazy from sonomap.audio.io.decode import AudioBlock, open_audio
lazy from sonomap.audio.io.encode import encode_blocks, encode_wav
lazy from sonomap.audio.io.overview import BAND_COUNT, compute_overview

_MONO_GAIN_DB = 10 * math.log10(2)
_EXPORT_SAMPLE_BYTES = 3
_BROWSER_MEDIA_TYPES = frozendict({("mp3", "mp3"): "audio/mpeg", ("flac", "flac"): "audio/flac"})


@dataclass(frozen=True)
class AudioOverview:
    peaks: Floats
    """(columns,), from 0 to 1."""
    levels: NDArray[np.uint8]
    """A (band_count, columns) spectrogram, highest band first."""
    band_count: int


@dataclass(frozen=True)
class ItemMedia:
    """The media of the item in ``row``. Audio methods raise ``UsageError`` if it has no audio."""

    snapshot: MapSnapshot
    row: int

    @property
    def path(self) -> str:
        """The audio file, which may be missing or a cloud placeholder."""
        return self._get_clip().path

    @property
    def is_whole_file(self) -> bool:
        """Whether the item is all of its file, and not a slice."""
        return self._get_clip().end is None

    @property
    def preview_start(self) -> float:
        """Seconds into the item: past any silence, or at a song's typical passage."""
        return float(np.nan_to_num(self._get_descriptor("highlight")))

    def get_fingerprint(self) -> Hashable:
        """Return a value that changes whenever the item's audio does."""
        clip = self._get_local_clip()
        return clip, os.stat(clip.path).st_mtime_ns

    def check_is_audio(self) -> None:
        """Raise unless the file can be opened as audio. A table can name any file."""
        with open_audio(self._get_local_clip().path):
            pass

    def find_browser_media_type(self) -> str | None:
        """Return the media type of the file if every browser can play it unconverted."""
        with open_audio(self._get_local_clip().path) as recording:
            return _BROWSER_MEDIA_TYPES.get(recording.encoding)

    def measure_duration(self) -> float:
        """Return the duration in seconds. An item that was not analyzed is decoded for it."""
        clip = self._get_local_clip()
        seconds = self._get_descriptor("seconds")
        if not np.isnan(seconds):
            return seconds
        return sum(block.samples.shape[1] / block.rate for block in playback.read_clip(clip))

    def compute_playback_gain(self) -> float:
        """Return the linear gain that plays the whole item as loudly as the others.

        The stored loudness describes the file's own channels. A mono file is sent to two
        loudspeakers, which makes it 3 dB louder than that.
        """
        loudness = self._get_descriptor("loudness")
        if not np.isnan(loudness) and self._is_mono():
            loudness += _MONO_GAIN_DB
        return playback.compute_matching_gain(loudness)

    def load_preview(self, seconds: float) -> AudioBlock:
        """Return at most ``seconds`` of audio from ``preview_start``, at the common loudness."""
        clip = self._get_span(self.preview_start, seconds)
        loudness = self._get_descriptor("loudness")
        block = playback.load_clip(clip)
        return playback.normalize_preview(block, loudness, fade_in=clip.start > 0)

    def write_preview(self, path: Path, seconds: float) -> None:
        """Write ``load_preview(seconds)`` to ``path`` as a 16-bit WAV file."""
        path.write_bytes(encode_wav(self.load_preview(seconds)))

    def write_span(self, path: Path, offset: float, seconds: float) -> None:
        """Write at most ``seconds``, from ``offset`` seconds into the item, as 16-bit WAV."""
        with path.open("wb") as file:
            blocks = playback.read_clip(self._get_span(offset, seconds))
            encode_blocks(blocks, file, ".wav")

    def write_clip(self, path: Path) -> None:
        """Write the whole item to ``path`` as a 24-bit WAV file."""
        path.write_bytes(playback.encode_clip_as_wav(self._get_local_clip(), _EXPORT_SAMPLE_BYTES))

    def compute_overview(self, seconds: float) -> AudioOverview:
        """Return the waveform and the spectrogram of the item, which lasts ``seconds``."""
        peaks, levels = compute_overview(self._get_local_clip(), seconds)
        return AudioOverview(peaks, levels, BAND_COUNT)

    def encode_thumbnail(self) -> bytes:
        """Return a PNG image of a row whose columns are pixels."""
        dataset = self.snapshot.items.measured.dataset
        if dataset.image_shape is None:
            raise UsageError("These rows are not pictures.")
        pixels = dataset.matrix[self.row].reshape(dataset.image_shape)
        scaled = 255 * (pixels - float(pixels.min())) / (float(np.ptp(pixels)) or 1)
        buffer = io.BytesIO()
        Image.fromarray(scaled.astype(np.uint8)).save(buffer, "PNG")
        return buffer.getvalue()

    def _get_clip(self) -> Clip:
        clips = self.snapshot.dataset.clips
        clip = clips[self.row] if clips else None
        if clip is None:
            raise UsageError(f"{self.snapshot.ids[self.row]} has no audio.")
        return clip

    def _get_local_clip(self) -> Clip:
        """Return the clip for reading, which must not download a cloud placeholder."""
        clip = self._get_clip()
        reject_placeholder(clip.path)
        return clip

    def _get_span(self, offset: float, seconds: float) -> Clip:
        clip = self._get_local_clip()
        start = clip.start + offset
        return Clip(clip.path, start, min(start + seconds, clip.end or np.inf))

    def _get_descriptor(self, name: str) -> float:
        return float(self.snapshot.items.get_descriptor(name)[self.row])

    def _is_mono(self) -> bool:
        path = self._get_local_clip().path
        try:
            with open_audio(path) as recording:
                first_block = next(recording.read_blocks(), None)
        except OSError, UnreadableAudioError:  # an offline item still has details to show
            return False
        return first_block is not None and len(first_block.samples) == 1
