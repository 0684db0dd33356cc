"""Distributing files to workers in batches, and collecting the results."""

import os
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from dataclasses import dataclass

from sonomap.audio.pipeline.analysis import (
    AnalysisConfig,
    AnalysisFailure,
    AnalysisResult,
    InaccessibleFile,
)
from sonomap.errors import UnavailableError
from sonomap.runtime.execution import get_execution_config
from sonomap.runtime.executor import create_executor
from sonomap.runtime.process_pool import WorkerDiedError, WorkerTimeoutError
from sonomap.runtime.progress import track_progress
from sonomap.runtime.reporter import logger
lazy from sonomap.audio.pipeline.worker import analyze_batch

_MAX_BATCH_FILES = 32
_MAX_BATCH_BYTES = 2 << 20
_LARGE_FILE_BYTES = 20 << 20
_BATCHES_PER_SLOT = 3
_POLL_SECONDS = 0.5
_CRASH_REASON = "unreadable: the worker crashed on it, and the next build retries it"
_TIMEOUT_REASON = "unreadable: reading timed out, and the next build retries it unless excluded"


@dataclass(frozen=True)
class _Batch:
    file_indices: list[int]
    is_retry: bool = False
    """Whether this is one file of a batch whose worker died."""


def analyze_files(
    paths: Sequence[str],
    file_sizes: Sequence[int],
    analysis: AnalysisConfig,
    stage_name: str = "Analysing",
) -> Iterator[list[tuple[int, AnalysisResult]]]:
    """Yield batches of (index into ``paths``, result), in order of completion.

    ``file_sizes`` is in bytes. A file that crashes or hangs its worker gives an
    ``AnalysisFailure``, and the other files of its batch are analyzed again.
    """
    if not paths:
        return
    config = get_execution_config()
    with (
        closing(create_executor(config)) as executor,
        track_progress(stage_name, len(paths), "files") as advance,
    ):
        pending_batches = _create_batches(file_sizes, executor.slot_count)
        submitted_batches: dict[Future[list[AnalysisResult]], _Batch] = {}
        while pending_batches or submitted_batches:
            max_submitted_count = _BATCHES_PER_SLOT * max(1, executor.slot_count)
            while pending_batches and len(submitted_batches) < max_submitted_count:
                batch = pending_batches.popleft()
                batch_paths = [paths[index] for index in batch.file_indices]
                submitted_batches[executor.submit(run_batch, batch_paths, analysis)] = batch
            completed_futures, _ = wait(submitted_batches, _POLL_SECONDS, FIRST_COMPLETED)
            advance(0)  # lets the reporter cancel the job
            executor.check_health()
            for future in completed_futures:
                batch = submitted_batches.pop(future)
                batch_paths = [paths[index] for index in batch.file_indices]
                try:
                    results = executor.get_result(future)
                except WorkerDiedError as error:
                    logger.info("While analyzing %s: %s", batch_paths, error)
                    if _should_retry(batch, error):
                        retries = [_Batch([index], is_retry=True) for index in batch.file_indices]
                        pending_batches.extendleft(retries)
                        continue
                    results = [_create_worker_failure(error)]
                if config.scheduler:
                    _check_shared_paths(batch_paths, results)
                advance(len(batch_paths))
                yield list(zip(batch.file_indices, results, strict=True))


def run_batch(paths: Sequence[str], analysis: AnalysisConfig) -> list[AnalysisResult]:
    """Call ``analyze_batch``. Pickling that directly would import the kernels in the parent too."""
    return analyze_batch(paths, analysis)


def _should_retry(batch: _Batch, error: WorkerDiedError) -> bool:
    if batch.is_retry:
        return False
    # A second timeout of one file would double the wait, and the next build retries it anyway.
    return len(batch.file_indices) > 1 or not isinstance(error, WorkerTimeoutError)


def _create_worker_failure(error: WorkerDiedError) -> AnalysisFailure:
    reason = _TIMEOUT_REASON if isinstance(error, WorkerTimeoutError) else _CRASH_REASON
    return AnalysisFailure(reason, is_permanent=False)


def _check_shared_paths(paths: Sequence[str], results: Sequence[AnalysisResult]) -> None:
    """Raise ``UnavailableError`` if a Dask worker cannot access a path that is readable here."""
    for path, result in zip(paths, results, strict=True):
        if isinstance(result, InaccessibleFile) and os.access(path, os.R_OK):
            raise UnavailableError(
                f"A Dask worker cannot see {path}: mount the sources at the same paths on every "
                "machine."
            )


def _create_batches(file_sizes: Sequence[int], slot_count: int) -> deque[_Batch]:
    """Batch the files in order, which suits a hard disk. Large files go first, one at a time."""
    large_indices = [index for index, size in enumerate(file_sizes) if size > _LARGE_FILE_BYTES]
    large_indices.sort(key=file_sizes.__getitem__)
    batches = deque(_Batch([index]) for index in reversed(large_indices))
    file_indices: list[int] = []
    batch_bytes = 0
    for index, size in enumerate(file_sizes):
        if size > _LARGE_FILE_BYTES:
            continue
        file_indices.append(index)
        batch_bytes += size
        # Batches shrink toward the end, so that the workers finish together.
        remaining_count = len(file_sizes) - index
        max_file_count = min(_MAX_BATCH_FILES, remaining_count // (_BATCHES_PER_SLOT * slot_count))
        if len(file_indices) >= max_file_count or batch_bytes >= _MAX_BATCH_BYTES:
            batches.append(_Batch(file_indices))
            file_indices = []
            batch_bytes = 0
    if file_indices:
        batches.append(_Batch(file_indices))
    return batches
