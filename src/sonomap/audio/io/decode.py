"""Decoding an audio file as a stream of blocks, with FFmpeg."""

import math
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any, cast

import av
import numpy as np

from sonomap.audio.descriptors import TAGS
from sonomap.audio.io.container_repair import create_file_views
from sonomap.audio.io.file_view import FileView
from sonomap.dataset import Floats
from sonomap.errors import UnreadableAudioError

_ALLOWED_FORMATS = (
    "wav,w64,aiff,caf,au,flac,ogg,mp3,mov,aac,asf,wv,ape,tta,tak,mpc,mpc8,ac3,eac3,dts,amr,"
    "matroska,dsf,iff,voc"
)
_DEMUXER_OPTIONS = frozendict(
    # With no playlist format and no protocol, a file cannot make FFmpeg open anything else.
    format_whitelist=_ALLOWED_FORMATS,
    protocol_whitelist="none",
    # Probing for details that decoding provides anyway takes longer than decoding a short file.
    analyzeduration="1",
    max_probe_packets="1",
)
_SAMPLE_DTYPES = frozendict(u8="u1", s16="i2", s32="i4", s64="i8", flt="f4", dbl="f8")
_UNSIGNED_SAMPLE_OFFSET = 128
_VALID_SAMPLE_RATES = range(1_000, 1_536_001)
_MIN_BLOCK_SAMPLES = 1 << 16
_MAX_CONSECUTIVE_PACKET_ERRORS = 1000

_MIN_SEEK_SECONDS = 2
_PREROLL_SECONDS = 1  # a decoder's first frames depend on their predecessors
_RETRY_PREROLL_SECONDS = 60
_INEXACT_TIMESTAMP_CODECS = ("wma", "adpcm")

_MIN_WAV_PACKET_BYTES = 1024
_MAX_PROBED_WAV_PACKET_BYTES = 1 << 16
_UNPROBED_WAV_PACKET_BYTES = 1 << 18
_PACKET_OVERHEAD_BYTES = 170  # decoding one more packet costs as much as probing this many bytes


@dataclass(frozen=True)
class AudioBlock:
    samples: Floats
    """(channels, samples), where full scale is 1."""
    rate: int
    """The sample rate, in Hz."""
    channel_names: tuple[str, ...] = ()
    """FFmpeg's names, such as ``LFE``. Empty for mono, stereo and an unknown layout."""


class AudioDecoder:
    """Decodes the first audio stream of each of ``views``, in order."""

    def __init__(self, views: list[FileView]) -> None:
        self._remaining_views = views[1:]
        self._open_view(views[0])

    def close(self) -> None:
        self._container.close()

    @property
    def tags(self) -> dict[str, str]:
        metadata = self._stream.metadata | self._container.metadata
        tags = {name.lower(): value.strip() for name, value in metadata.items()}
        return {name: _replace_invalid_bytes(tags[name]) for name in TAGS if tags.get(name)}

    @property
    def encoding(self) -> tuple[str, str]:
        """FFmpeg's names for the container and the codec."""
        return self._container.format.name, self._stream.codec_context.codec.canonical_name

    def read_blocks(self, start_seconds: float = 0.0) -> Iterator[AudioBlock]:
        """Yield all decodable audio from ``start_seconds`` on, whatever the declared duration."""
        fifo = av.AudioFifo()
        skip_seconds = None if self._try_seek(start_seconds) else start_seconds
        for frame in self._decode_frames():
            if skip_seconds is None:
                skip_seconds = start_seconds - (frame.time or 0.0) + self._stream_start_seconds
            if skip_seconds > 0:
                skip_count = round(skip_seconds * frame.sample_rate)
                if skip_count < frame.samples:
                    block = _convert_frame(frame)
                    yield replace(block, samples=block.samples[:, skip_count:].copy())
                skip_seconds -= frame.samples / frame.sample_rate
                continue
            frame.pts = None
            try:
                fifo.write(frame)
            except ValueError:  # the rate or the layout has changed, as in concatenated files
                if fifo.samples:
                    yield _convert_frame(fifo.read())
                fifo = av.AudioFifo()
                fifo.write(frame)
            if fifo.samples >= _MIN_BLOCK_SAMPLES:
                yield _convert_frame(fifo.read())
        if fifo.samples:
            yield _convert_frame(fifo.read())

    @property
    def _stream_start_seconds(self) -> float:
        return float((self._stream.start_time or 0) * self._stream.time_base)

    def _open_view(self, view: FileView) -> None:
        self._view = view
        options = _build_demuxer_options(view)
        try:
            container = av.open(
                cast(Any, view), "r", view.container_format, container_options=options
            )
        except av.FFmpegError:
            view.raise_read_error()
            raise UnreadableAudioError("unreadable: it is damaged, or is not audio") from None
        streams = container.streams.audio
        if not streams or streams[0].codec_context is None:
            cause = "its codec is not known" if streams else "it holds no audio"
            container.close()
            view.raise_read_error()
            raise UnreadableAudioError(f"unreadable: {cause}")
        self._container: Any = container
        self._stream: Any = streams[0]
        self._stream.codec_context.thread_count = 1  # every core already has a file
        if self.encoding == ("caf", "alac"):  # or FFmpeg trims a last frame that is short already
            self._stream.codec_context.options = {"flags2": "+skip_manual"}

    def _try_seek(self, start_seconds: float) -> bool:
        """Seek to before ``start_seconds``. If this returns False, samples must be counted."""
        if start_seconds < _MIN_SEEK_SECONDS:
            return False
        # Timestamps restart in each link of a chained Ogg file, and are inexact in some codecs.
        _, codec = self.encoding
        if self._remaining_views or codec.startswith(_INEXACT_TIMESTAMP_CODECS):
            return False
        # A seek can fail, as in a FLAC file that is mostly silence. The position is then
        # undefined, so earlier targets are tried.
        retry_seconds = max(0, start_seconds - _RETRY_PREROLL_SECONDS)
        for target_seconds in (start_seconds - _PREROLL_SECONDS, retry_seconds, 0):
            timestamp = (target_seconds + self._stream_start_seconds) / self._stream.time_base
            with suppress(av.FFmpegError):
                self._container.seek(int(timestamp), stream=self._stream)
                return True
        return False

    def _decode_frames(self) -> Iterator[Any]:
        yield from self._decode_current_view()
        for view in self._remaining_views:
            self.close()
            with suppress(UnreadableAudioError):  # one corrupt link does not invalidate the others
                self._open_view(view)
                yield from self._decode_current_view()

    def _decode_current_view(self) -> Iterator[Any]:
        decode_packet = self._stream.codec_context.decode
        error_count = 0
        has_decoded_data = False
        while error_count < _MAX_CONSECUTIVE_PACKET_ERRORS:
            try:
                for packet in self._container.demux(self._stream):
                    yield from decode_packet(packet)
                    error_count = 0
                    has_decoded_data = has_decoded_data or packet.size > 0
                break
            except av.EOFError:
                break
            except av.FFmpegError, IndexError:  # a corrupt packet, or a stream that appears midway
                error_count += 1
        self._view.raise_read_error()
        if error_count and not has_decoded_data:
            raise UnreadableAudioError("unreadable: none of its audio can be decoded")


@contextmanager
def open_audio(path: str | os.PathLike[str]) -> Iterator[AudioDecoder]:
    """Open a file. I/O failures raise ``OSError``, and bad content ``UnreadableAudioError``."""
    with (
        open(path, "rb", buffering=0) as file,
        closing(AudioDecoder(create_file_views(file))) as decoder,
    ):
        yield decoder


def _replace_invalid_bytes(text: str) -> str:
    """Substitute U+FFFD for non-UTF-8 bytes. PyAV gives surrogates, which SQLite rejects."""
    return text.encode(errors="surrogateescape").decode(errors="replace")


def _build_demuxer_options(view: FileView) -> dict[str, str]:
    options = dict(_DEMUXER_OPTIONS)
    if view.container_format in ("ogg", "flac", "mp3"):
        # Their headers are complete, so FFmpeg need not open a second decoder to probe the stream.
        options["codec_whitelist"] = "none"
    elif view.container_format == "wav":  # PyAV warns about an option that the demuxer lacks
        options["max_size"] = str(_choose_wav_packet_size(view))
    return options


def _choose_wav_packet_size(view: FileView) -> int:
    """Return the packet size in bytes that minimizes the decoding time.

    Each packet costs a call. At 16 bits, FFmpeg also probes the first packet for every other
    format, at a cost proportional to its size.
    """
    if view.bit_depth in (24, 32, 64):
        return _UNPROBED_WAV_PACKET_BYTES
    optimal_size = math.isqrt(_PACKET_OVERHEAD_BYTES * view.size)
    return min(max(_MIN_WAV_PACKET_BYTES, optimal_size), _MAX_PROBED_WAV_PACKET_BYTES)


def _convert_frame(frame: Any) -> AudioBlock:
    """Convert a PyAV frame in any sample format to float32."""
    sample_rate = frame.sample_rate
    if sample_rate not in _VALID_SAMPLE_RATES:
        raise UnreadableAudioError(f"unreadable: it claims a sample rate of {sample_rate} Hz")
    sample_count = frame.samples
    channel_count = frame.layout.nb_channels
    dtype = np.dtype(_SAMPLE_DTYPES[frame.format.name.removesuffix("p")])
    samples = np.empty((channel_count, sample_count), np.float32)
    with np.errstate(over="ignore", invalid="ignore"):  # consumers repair non-finite samples
        if frame.format.is_planar:
            for channel, plane in zip(samples, frame.planes, strict=False):
                channel[:] = np.frombuffer(plane, dtype, sample_count)
        else:
            interleaved = np.frombuffer(frame.planes[0], dtype, sample_count * channel_count)
            samples[:] = interleaved.reshape(sample_count, -1).T
    if dtype.kind == "u":
        samples -= _UNSIGNED_SAMPLE_OFFSET
    if dtype.kind != "f":
        samples *= 2.0 ** (1 - 8 * dtype.itemsize)
    channel_names = _get_channel_names(frame.layout) if channel_count > 2 else ()
    return AudioBlock(samples, sample_rate, channel_names)


def _get_channel_names(layout: av.AudioLayout) -> tuple[str, ...]:
    """Return the declared names, or those of FFmpeg's default layout for the channel count."""
    names = tuple(channel.name for channel in layout.channels)
    if set(names) - {"NONE"}:
        return names
    try:
        return tuple(channel.name for channel in av.AudioLayout(f"{layout.nb_channels}c").channels)
    except ValueError:  # no default layout has this many channels
        return ()
