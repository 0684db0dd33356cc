"""The status change time on Windows, where ``os.stat`` reports the creation time instead."""

import ctypes
import sys
from ctypes import wintypes
from functools import cache

_FILE_READ_ATTRIBUTES = 0x80
_FILE_SHARE_ALL = 0x7
_OPEN_EXISTING = 3
_FILE_BASIC_INFO_CLASS = 0
_INVALID_HANDLE = wintypes.HANDLE(-1).value
_UNIX_EPOCH_TICKS = 116_444_736_000_000_000  # since the year 1601
_NANOSECONDS_PER_TICK = 100


class _FileBasicInfo(ctypes.Structure):
    _fields_ = (
        ("CreationTime", wintypes.LARGE_INTEGER),
        ("LastAccessTime", wintypes.LARGE_INTEGER),
        ("LastWriteTime", wintypes.LARGE_INTEGER),
        ("ChangeTime", wintypes.LARGE_INTEGER),
        ("FileAttributes", wintypes.DWORD),
    )


def query_change_time(path: str) -> int | None:
    """Return the change time of ``path`` in nanoseconds since 1970.

    Return None if it cannot be queried, or if the file system keeps none, as FAT does not.
    """
    kernel32 = _load_kernel32()
    handle = kernel32.CreateFileW(
        path, _FILE_READ_ATTRIBUTES, _FILE_SHARE_ALL, None, _OPEN_EXISTING, 0, None
    )
    if handle == _INVALID_HANDLE:
        return None
    info = _FileBasicInfo()
    try:
        succeeded = kernel32.GetFileInformationByHandleEx(
            handle, _FILE_BASIC_INFO_CLASS, ctypes.byref(info), ctypes.sizeof(info)
        )
    finally:
        kernel32.CloseHandle(handle)
    if not succeeded or not info.ChangeTime:
        return None
    return (info.ChangeTime - _UNIX_EPOCH_TICKS) * _NANOSECONDS_PER_TICK


@cache
def _load_kernel32() -> ctypes.CDLL:
    if sys.platform != "win32":
        raise OSError(f"kernel32 is not available on {sys.platform}.")
    kernel32 = ctypes.WinDLL("kernel32")
    kernel32.CreateFileW.restype = wintypes.HANDLE
    kernel32.CreateFileW.argtypes = (
        wintypes.LPCWSTR,
        wintypes.DWORD,
        wintypes.DWORD,
        wintypes.LPVOID,
        wintypes.DWORD,
        wintypes.DWORD,
        wintypes.HANDLE,
    )
    kernel32.GetFileInformationByHandleEx.argtypes = (
        wintypes.HANDLE,
        ctypes.c_int,
        wintypes.LPVOID,
        wintypes.DWORD,
    )
    kernel32.CloseHandle.argtypes = (wintypes.HANDLE,)
    return kernel32
