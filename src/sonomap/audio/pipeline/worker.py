"""Computing the vectors of a batch of files. This runs in a worker process."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import chain, groupby
from operator import itemgetter
from typing import Any

import numpy as np

from sonomap.audio.chunks import ChunkBatch
from sonomap.audio.descriptors.measure import DescriptorExtractor
from sonomap.audio.features.base import FeatureExtractor
from sonomap.audio.pipeline.analysis import AnalysisConfig, AnalysisResult
from sonomap.audio.pipeline.reader import FileReader, ItemChunk

# Large enough to amortize the cost of each call, and small enough to fit in the CPU cache.
_MAX_BATCH_CHUNKS = 32
_MAX_BATCH_SECONDS = 25


def analyze_batch(paths: Sequence[str], analysis: AnalysisConfig) -> list[AnalysisResult]:
    """Return one result for each of ``paths``. Short chunks are measured together, across files."""
    extractors: list[FeatureExtractor] = [analysis.feature_set]
    if analysis.descriptors:
        extractors.append(_get_descriptor_extractor())
    readers = [FileReader(path, analysis) for path in paths]
    chunk_batches = _batch_chunks(chain.from_iterable(readers))
    measurements = chain.from_iterable(map(partial(_measure_chunks, extractors), chunk_batches))
    for item, item_measurements in groupby(measurements, itemgetter(0)):
        _, *summaries_by_extractor = zip(*item_measurements, strict=True)
        vectors = [
            extractor.combine_summaries(summaries).astype(np.float32)
            for extractor, summaries in zip(extractors, summaries_by_extractor, strict=True)
        ]
        item.feature_vector = vectors[0]
        if analysis.descriptors:
            item.descriptor_vector = vectors[1]
    return [reader.build_result() for reader in readers]


@cache
def _get_descriptor_extractor() -> DescriptorExtractor:
    return DescriptorExtractor()


def _batch_chunks(item_chunks: Iterable[ItemChunk]) -> Iterator[list[ItemChunk]]:
    batch = []
    batch_seconds = 0.0
    for item, chunk in item_chunks:
        batch.append((item, chunk))
        batch_seconds += chunk.seconds
        if len(batch) >= _MAX_BATCH_CHUNKS or batch_seconds >= _MAX_BATCH_SECONDS:
            yield batch
            batch = []
            batch_seconds = 0.0
    if batch:
        yield batch


def _measure_chunks(
    extractors: Sequence[FeatureExtractor], item_chunks: list[ItemChunk]
) -> Iterable[tuple[Any, ...]]:
    """Return a tuple for each chunk: its item, and then a summary from each extractor."""
    items = [item for item, _ in item_chunks]
    batch = ChunkBatch([chunk for _, chunk in item_chunks])
    return zip(items, *[extractor.summarize_batch(batch) for extractor in extractors], strict=True)
