"""Read compressed files, with a limit on their decompressed size."""

import os
from collections.abc import Iterator

import pyarrow as pa

from sonomap.errors import InputError, LimitError

MAX_EXPANDED_BYTES = 2 << 30
MAX_EXPANSION_RATIO = 4
"""A file is rejected only if it exceeds both limits, so large, dense data stays readable."""

_CODECS = frozendict({".gz": "gzip", ".bz2": "bz2", ".lz4": "lz4", ".zst": "zstd"})
_CHUNK_BYTES = 1 << 22
_MAX_BUFFERED_BYTES = 1 << 27


def check_expanded_size(path: str, byte_count: int, remedy: str) -> None:
    """Raise ``LimitError`` if the file at ``path`` may not expand to ``byte_count`` bytes."""
    limit = max(MAX_EXPANDED_BYTES, MAX_EXPANSION_RATIO * os.path.getsize(path))
    if byte_count > limit:
        raise LimitError(
            f"{path} expands to more than {limit / 2**30:.3g} GiB, the limit for a compressed "
            f"file of its size: {remedy}."
        )


def read_decompressed(path: str) -> bytes:
    """Return the contents of ``path``, decompressed according to its suffix."""
    codec = _CODECS.get(os.path.splitext(path)[1].lower())
    if codec is None:
        with open(path, "rb") as file:
            return file.read()
    chunks = []
    byte_count = 0
    for chunk in _iterate_chunks(path, codec):
        byte_count += len(chunk)
        check_expanded_size(path, byte_count, "decompress it first")
        if byte_count <= _MAX_BUFFERED_BYTES:
            chunks.append(chunk)
    if byte_count > _MAX_BUFFERED_BYTES:
        # The first pass only measured the stream, so that a rejection needs little memory.
        chunks = list(_iterate_chunks(path, codec))
    return b"".join(chunks)


def _iterate_chunks(path: str, codec: str) -> Iterator[bytes]:
    with open(path, "rb") as file, pa.CompressedInputStream(file, codec) as stream:
        try:
            while chunk := stream.read(_CHUNK_BYTES):
                yield chunk
        except OSError:
            raise InputError(
                f"{path} is damaged, truncated or not {codec} data: download or compress it again."
            ) from None
