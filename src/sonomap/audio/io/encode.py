"""Encoding mono and stereo audio."""

import io
import wave
from collections.abc import Iterable
from typing import Any, BinaryIO

import av
import numpy as np

from sonomap.audio.io.decode import AudioBlock
from sonomap.dataset import Floats
from sonomap.errors import UsageError

ENCODINGS = frozendict(
    {
        ".wav": ("wav", "pcm_s16le"),
        ".flac": ("flac", "flac"),
        ".mp3": ("mp3", "libmp3lame"),
        ".m4a": ("ipod", "aac"),
        ".opus": ("ogg", "libopus"),
        ".ogg": ("ogg", "libopus"),
    }
)
"""FFmpeg's names for the container and the codec of each file suffix."""

_OPUS_SAMPLE_RATE = 48_000
_MAX_SAMPLE_VALUE = 1 - 2**-23  # the largest 24-bit sample


def encode_wav(block: AudioBlock, bytes_per_sample: int = 2) -> bytes:
    """Return ``block`` as a PCM WAV file, clipped to full scale."""
    int32_samples = (np.clip(block.samples.T, -1, _MAX_SAMPLE_VALUE) * 2**31).astype(
        "<i4", order="C"
    )
    # Keep the most significant bytes. Copying 16-bit words is faster than copying byte pairs.
    if bytes_per_sample == 2:
        data = int32_samples.view("<i2")[:, 1::2].tobytes()
    else:
        data = int32_samples.view("u1").reshape(-1, 4)[:, -bytes_per_sample:].tobytes()
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as file:
        file.setnchannels(len(block.samples))
        file.setsampwidth(bytes_per_sample)
        file.setframerate(block.rate)
        file.writeframes(data)
    return buffer.getvalue()


def encode_blocks(
    blocks: Iterable[AudioBlock],
    output_file: BinaryIO,
    suffix: str,
    bit_rate: int = 256_000,
    *,
    fast_encoding: bool = False,
) -> None:
    """Write ``blocks`` in the format of ``suffix``, which is a key of ``ENCODINGS``.

    ``bit_rate`` is in bits per second. ``fast_encoding`` halves the time to encode MP3, at a
    small cost in quality.
    """
    if suffix not in ENCODINGS:
        raise UsageError(f"Audio cannot be written as {suffix}: use {', '.join(ENCODINGS)}.")
    container_format, codec = ENCODINGS[suffix]
    codec_options = {"compression_level": "7"} if fast_encoding else {}
    if codec == "libmp3lame":
        # At a constant bit rate LAME delays about 50 frames, which overflow FFmpeg's buffer when
        # they are flushed and raise MemoryError. An average bit rate has no such delay.
        codec_options["abr"] = "1"
    with av.open(output_file, "w", container_format) as container:
        stream: Any = None
        for block in blocks:
            if not block.samples.size:
                continue
            frame = create_frame(np.clip(block.samples, -1, 1), block.rate)
            if stream is None:
                stream = container.add_stream(
                    codec,
                    _OPUS_SAMPLE_RATE if codec == "libopus" else block.rate,
                    layout=frame.layout.name,
                    bit_rate=bit_rate,
                    options=codec_options,
                )
            container.mux(stream.encode(frame))
        if stream is not None:
            container.mux(stream.encode(None))


def create_frame(samples: Floats, sample_rate: int) -> av.AudioFrame:
    """Return a PyAV frame of ``samples``, which has the shape (1 or 2, samples)."""
    layout = "stereo" if len(samples) == 2 else "mono"
    frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples), "fltp", layout)
    frame.sample_rate = sample_rate
    return frame
