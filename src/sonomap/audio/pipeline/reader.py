"""Reading one file as a stream of chunks, and assembling its result."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from sonomap.audio.chunks import AudioChunk, split_into_chunks
from sonomap.audio.descriptors import DESCRIPTORS
from sonomap.audio.dsp.mono import MonoStream
from sonomap.audio.io.decode import AudioBlock, open_audio
from sonomap.audio.loudness import LoudnessMeter, PowerBuffer
from sonomap.audio.pipeline.analysis import (
    AnalysisConfig,
    AnalysisFailure,
    AnalysisResult,
    FileAnalysis,
    InaccessibleFile,
    compute_file_digest,
    send_decode_heartbeat,
)
from sonomap.audio.pipeline.slicing import slice_at_intervals, slice_at_onsets
from sonomap.dataset import Floats
from sonomap.errors import UnreadableAudioError


@dataclass(eq=False, slots=True)
class PendingItem:
    """A whole file or a slice, while it is being analyzed. A silent item gets no vectors."""

    start_seconds: float = 0.0
    end_seconds: float = 0.0
    loudness: float = np.nan
    feature_vector: Floats | None = None
    descriptor_vector: Floats | None = None


type ItemChunk = tuple[PendingItem, AudioChunk]


class FileReader:
    """Yields each non-silent chunk of a file with its item.

    A read error ends the iteration, and becomes the result.
    """

    def __init__(self, path: str, analysis: AnalysisConfig) -> None:
        self._path = path
        self._analysis = analysis
        self._items: list[PendingItem] = []
        self._tags: dict[str, str] = {}
        self._digest: bytes | None = None
        self._failure = AnalysisFailure("silent: there is nothing to hear")
        """The result if no item gets a vector."""

    def __iter__(self) -> Iterator[ItemChunk]:
        try:
            yield from self._read_file()
        except (UnreadableAudioError, OSError) as error:
            self._items = []
            self._failure = _convert_to_failure(error)

    def build_result(self) -> AnalysisResult:
        """Return the file's result. Call this after the items have received their vectors."""
        items = [item for item in self._items if item.feature_vector is not None]
        if not items:
            return self._failure
        vectors = np.array([item.feature_vector for item in items])
        if not np.isfinite(vectors).all():
            return AnalysisFailure("not finite: its samples are out of range")
        if self._analysis.descriptors:
            descriptors = np.array([item.descriptor_vector for item in items])
            descriptors[:, DESCRIPTORS.index("loudness")] = [item.loudness for item in items]
        else:
            descriptors = np.empty((len(items), 0), np.float32)
        spans = np.array([(item.start_seconds, item.end_seconds) for item in items])
        return FileAnalysis(spans, vectors, descriptors, self._tags, self._digest)

    def _read_file(self) -> Iterator[ItemChunk]:
        send_decode_heartbeat()
        # Hashing comes first, so that the next build sees a change in a file still being written.
        if self._analysis.digest:
            self._digest = compute_file_digest(self._path)
        with open_audio(self._path) as decoder:
            self._tags = decoder.tags
            power_buffer = PowerBuffer() if self._analysis.descriptors else None
            on_block = power_buffer.append_block if power_buffer else None
            stream = MonoStream(_send_heartbeats(decoder.read_blocks()), on_block)
            for start_sample, sample_arrays in _split_into_items(stream, self._analysis):
                yield from self._read_item(stream, start_sample, sample_arrays, power_buffer)
        if not stream.sample_count:
            self._failure = AnalysisFailure("empty: it holds no samples")
        elif stream.repaired_sample_count:
            self._failure = AnalysisFailure("not finite: its samples are NaN or infinite")

    def _read_item(
        self,
        stream: MonoStream,
        start_sample: int,
        sample_arrays: Iterable[Floats],
        power_buffer: PowerBuffer | None,
    ) -> Iterator[ItemChunk]:
        item = PendingItem()
        self._items.append(item)
        end_sample = start_sample
        meter = None
        for samples in split_into_chunks(sample_arrays, lambda: stream.rate):
            chunk = AudioChunk(samples, stream.rate, (end_sample - start_sample) / stream.rate)
            if power_buffer:
                meter = meter or LoudnessMeter(stream.rate)  # the rate is known only now
                for power in power_buffer.read_span(end_sample, end_sample + len(samples)):
                    meter.add_power(power)
            end_sample += len(samples)
            item.start_seconds = start_sample / stream.rate
            item.end_seconds = end_sample / stream.rate
            if not chunk.is_silent:
                yield item, chunk
        if meter:
            item.loudness = meter.compute_loudness()


def _convert_to_failure(error: UnreadableAudioError | OSError) -> AnalysisFailure:
    if isinstance(error, UnreadableAudioError):
        return AnalysisFailure(str(error))
    if isinstance(error, FileNotFoundError | NotADirectoryError | PermissionError):
        return InaccessibleFile(f"unreadable: {error.strerror}")
    return AnalysisFailure(f"unreadable: {error.strerror or error}", is_permanent=False)


def _split_into_items(
    stream: MonoStream, analysis: AnalysisConfig
) -> Iterable[tuple[int, Iterable[Floats]]]:
    """Return the index of each item's first sample, and its samples in consecutive arrays."""
    if analysis.slice is None:
        return [(0, stream)]
    if analysis.slice == "onsets":
        slices = slice_at_onsets(stream)
    else:
        slices = slice_at_intervals(stream, analysis.slice, analysis.hop or analysis.slice)
    return ((start_sample, [samples]) for start_sample, samples in slices)


def _send_heartbeats(blocks: Iterable[AudioBlock]) -> Iterator[AudioBlock]:
    for block in blocks:
        send_decode_heartbeat()
        yield block
