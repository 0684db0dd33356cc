"""An on-disk cache of compiled kernels, in place of Numba's.

Numba's cache hashes only a kernel's own file, and raises on a damaged entry. It also writes its
index before the data, so an interrupted save can pair a new index with old machine code.

Here an entry is one file with a checksum, named ``module.version.function.variant.nbc``:

- ``version`` hashes the sources and the libraries that generate the code.
- ``variant`` hashes the argument types, the processor and the Python ABI.

This module uses Numba's private names, which is why pyproject.toml bounds its version.
"""

import pickle
import sysconfig
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
import xxhash
from numba.core import serialize
from numba.core.caching import CompileResultCacheImpl, NullCache
from numba.core.runtime import rtsys

from sonomap.kernels.fingerprint import compute_source_fingerprint

_LIBRARY_VERSIONS = (numba.__version__, llvmlite.__version__, np.__version__)
_PYTHON_ABI = sysconfig.get_config_var("EXT_SUFFIX")
_CHECKSUM_BYTES = 16
# Numba's own cache, which release 0.1 used, also has index files.
_CACHE_SUFFIXES = (".nbc", ".nbi")


def _hash_values(*values: object) -> str:
    return xxhash.xxh3_64_hexdigest(repr(values).encode())


def _compute_checksum(path: Path, payload: bytes) -> bytes:
    """Include the file name, so that an entry is invalid under any other key."""
    return xxhash.xxh3_128_digest(path.name.encode() + payload)


class KernelCache(NullCache):
    """The cache of one kernel. A failed load or save only causes a compilation.

    The constructor raises RuntimeError if no cache directory is writable, and OSError if the
    sources cannot be read.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._serializer = CompileResultCacheImpl(function)
        self._directory = Path(self._serializer.locator.get_cache_path())
        self._source_path = Path(function.__code__.co_filename)
        # Hash at import: by the first call, an upgrade may have replaced the files.
        fingerprint = compute_source_fingerprint(self._source_path)
        version = _hash_values(fingerprint, _LIBRARY_VERSIONS)
        self._prefix = f"{self._source_path.stem}.{version}."

    @property
    def cache_path(self) -> str:
        return str(self._directory)

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        """Return the compile result for ``signature``, or None on a miss."""
        # Numba would first import all that it needs to compile, and SciPy's BLAS with it. That
        # takes longer than a small job, and stored machine code needs only the runtime.
        rtsys.initialize(target_context)
        path = self._get_entry_path(signature, target_context.codegen())
        with suppress(Exception):  # unpickling and linking can raise any type
            content = path.read_bytes()
            payload = content[_CHECKSUM_BYTES:]
            # Damaged machine code would crash the process instead of raising.
            if content[:_CHECKSUM_BYTES] != _compute_checksum(path, payload):
                return None
            stored_signature, reduced_result = pickle.loads(payload)
            if stored_signature == signature:  # two types can have one repr
                return self._serializer.rebuild(target_context, reduced_result)
        return None

    def save_overload(self, signature: Any, compile_result: Any) -> None:
        """Store ``compile_result``. The checksum makes a torn or concurrent write a miss."""
        if not self._serializer.check_cachable(compile_result):
            return
        path = self._get_entry_path(signature, compile_result.codegen)
        with suppress(Exception):  # a full disk, or a type that cannot be pickled
            payload = serialize.dumps((signature, self._serializer.reduce(compile_result)))
            self._directory.mkdir(parents=True, exist_ok=True)
            self._delete_stale_entries()
            path.write_bytes(_compute_checksum(path, payload) + payload)

    def _get_entry_path(self, signature: Any, codegen: Any) -> Path:
        line_number = self._function.__code__.co_firstlineno
        variant = _hash_values(line_number, signature, codegen.magic_tuple(), _PYTHON_ABI)
        return self._directory / f"{self._prefix}{self._function.__name__}.{variant}.nbc"

    def _delete_stale_entries(self) -> None:
        """Delete the entries of this module's other versions, and those of removed modules.

        Numba gives each source directory a cache directory of its own.
        """
        for path in self._directory.iterdir():
            if path.suffix not in _CACHE_SUFFIXES or path.name.startswith(self._prefix):
                continue
            module_name = path.name.partition(".")[0]
            source_path = self._source_path.with_name(f"{module_name}.py")
            if source_path == self._source_path or not source_path.exists():
                with suppress(OSError):  # another process has deleted it, or has it open
                    path.unlink()
