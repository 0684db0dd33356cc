"""A byte range of a file, as a file object for FFmpeg."""

import os
from typing import BinaryIO

from sonomap.audio.pipeline.analysis import send_decode_heartbeat


class FileView:
    """The bytes of ``file`` before ``end_offset``, except those in ``skipped_range``.

    A view has no name, so FFmpeg detects its format from the content and not from a suffix.
    """

    def __init__(
        self,
        file: BinaryIO,
        container_format: str | None,
        skipped_range: range,
        end_offset: int,
        bit_depth: int = 0,
    ) -> None:
        self.container_format = container_format
        """FFmpeg's name for the container, or None if FFmpeg must probe for it."""
        self.bit_depth = bit_depth
        """Bits per sample of a WAV file, and 0 for other containers."""
        self.size = end_offset - len(skipped_range)
        self.read_error: OSError | None = None
        """The I/O error that ended reading. FFmpeg would treat it as corruption, or skip it."""
        self._file = file
        self._skipped_range = skipped_range
        self._position = 0

    def read(self, count: int) -> bytes:
        # A corrupt header can point past the largest offset that the system accepts.
        if self.read_error or self._position >= self.size:
            return b""
        if self._position < self._skipped_range.start:
            file_offset = self._position
            available_count = self._skipped_range.start - self._position
        else:
            file_offset = self._position + len(self._skipped_range)
            available_count = self.size - self._position
        try:
            self._file.seek(file_offset)
            data = self._file.read(min(count, available_count))
        except OSError as error:
            self.read_error = error
            return b""
        # On a slow network, many reads can pass before the first block is decoded.
        send_decode_heartbeat()
        self._position += len(data)
        return data

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        if whence == os.SEEK_CUR:
            offset += self._position
        elif whence == os.SEEK_END:
            offset += self.size
        if offset < 0:
            return -1
        self._position = offset
        return offset

    def tell(self) -> int:
        return self._position

    def raise_read_error(self) -> None:
        """Raise the I/O error that ended reading, if there was one."""
        if self.read_error:
            raise self.read_error
