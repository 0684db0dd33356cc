"""Oversized and damaged compressed tables."""

import gzip
import tracemalloc

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest

from sonomap import SonomapError
from sonomap.tables import compression
from sonomap.tables.read import read_table

CSV = b"a,b\n" + b"".join(b"%d.5,%d.25\n" % (row % 7, row % 11) for row in range(500))


@pytest.fixture
def small_limit(monkeypatch):
    monkeypatch.setattr(compression, "MAX_EXPANDED_BYTES", 1 << 20)


@pytest.mark.parametrize("name", ["large.csv.gz", "train-images-idx3-ubyte.gz"])
def test_oversized_gzip_is_rejected_in_bounded_memory(tmp_path, name):
    path = tmp_path / name
    path.write_bytes(gzip.compress(b"1,2\n" * (1 << 22)) * 400)  # 6.7 GB
    tracemalloc.start()
    try:
        with pytest.raises(SonomapError, match="more than 2 GiB"):
            read_table(path)
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak_bytes < 200 << 20


def test_oversized_npz_is_rejected(tmp_path, small_limit):
    np.savez_compressed(tmp_path / "a.npz", x=np.zeros((1000, 1000)))
    with pytest.raises(SonomapError, match="expands to more than"):
        read_table(tmp_path / "a.npz")


def test_oversized_parquet_is_rejected(tmp_path, small_limit):
    pyarrow.parquet.write_table(pa.table({"a": np.ones(1 << 20)}), tmp_path / "a.parquet")
    with pytest.raises(SonomapError, match="expands to more than"):
        read_table(tmp_path / "a.parquet")


def test_large_file_with_low_expansion_ratio_is_read(tmp_path, small_limit):
    matrix = np.random.default_rng(0).random((1000, 300))
    np.savez_compressed(tmp_path / "a.npz", x=matrix)
    np.testing.assert_array_equal(read_table(tmp_path / "a.npz").matrix, matrix)


def test_stream_larger_than_buffer_is_read_completely(tmp_path, monkeypatch):
    monkeypatch.setattr(compression, "_CHUNK_BYTES", 100)
    monkeypatch.setattr(compression, "_MAX_BUFFERED_BYTES", 1000)
    (tmp_path / "a.GZ").write_bytes(gzip.compress(CSV))
    assert compression.read_decompressed(str(tmp_path / "a.GZ")) == CSV


@pytest.mark.parametrize("name", ["a.csv.gz", "train-images-idx3-ubyte.gz"])
@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(CSV)[:-40],
        gzip.compress(CSV)[:-3],
        gzip.compress(CSV)[:-8] + bytes(8),
        gzip.compress(CSV)[:20] + b"\xff" * 50,
        CSV,
    ],
    ids=["truncated", "truncated trailer", "bad checksum", "bad block", "not compressed"],
)
def test_damaged_gzip_is_reported(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(SonomapError, match="damaged, truncated or not gzip"):
        read_table(tmp_path / name)


def test_damaged_npz_is_reported(tmp_path):
    path = tmp_path / "a.npz"
    np.savez_compressed(path, x=np.arange(9000).reshape(-1, 9))
    content = path.read_bytes()
    path.write_bytes(content[:55] + b"\xff" * 50 + content[105:])
    with pytest.raises(SonomapError, match="damaged"):
        read_table(path)
