"""Workarounds for files that FFmpeg decodes only after they are split or some bytes are skipped."""

import mmap
import os
import re
from itertools import pairwise
from typing import BinaryIO

from sonomap.audio.io.file_view import FileView
from sonomap.errors import UnreadableAudioError

_HEADER_BYTES = 16_384
_RIFF_FORM_TYPE = slice(8, 12)  # also the position of an AIFF file's form type
_AIFC_COMPRESSION_END = 26  # bytes after the tag of the COMM chunk

# Fields of a WAV file's format chunk.
_WAV_FORMAT_TAG = slice(0, 2)
_WAV_BIT_DEPTH = slice(14, 16)
_WAV_VORBIS_TAGS = (b"Og", b"Pg", b"Qg", b"og", b"pg", b"qg")

_ID3_HEADER_BYTES = 10
_ID3_SIZE = slice(6, 10)
_MP3_SYNC_WORDS = (b"\xff\xfb", b"\xff\xfa", b"\xff\xf3", b"\xff\xf2")
_AAC_SYNC_WORDS = (b"\xff\xf1", b"\xff\xf9")

# The layout of an Ogg page, from RFC 3533.
_OGG_MAGIC = b"OggS"
_OGG_FLAGS_OFFSET = 5
_OGG_FIRST_PAGE_FLAG = 0x02
_OGG_SERIAL_NUMBER = slice(14, 18)
_OGG_SEGMENT_COUNT_OFFSET = 26
_OGG_SEGMENT_TABLE_OFFSET = 27
_OGG_MAX_PAGE_BYTES = 65_307
_OGG_FIRST_PAGE = re.compile(b"OggS\0\2\0{8}")  # version 0, first-page flag, granule position 0
_VORBIS_MAGIC = b"\x01vorbis"
_VORBIS_MAGIC_OFFSET = 28
_VORBIS_SEARCH_OFFSET = 64  # past the first page, which holds only the identification header


def create_file_views(file: BinaryIO) -> list[FileView]:
    """Return one view of ``file``, or one for each link of a chained Ogg file.

    Links are decoded separately, because they can differ in sample rate and channel count.
    """
    header = file.read(_HEADER_BYTES)
    if not header:
        raise UnreadableAudioError("empty: the file has no bytes")
    if _is_ableton_encrypted(header):
        raise UnreadableAudioError("encrypted: only Ableton Live can read it")
    container_format = _detect_container_format(file, header)
    file_size = file.seek(0, os.SEEK_END)
    end_offsets = [*_find_ogg_link_offsets(file, header, file_size), file_size]
    if _has_embedded_ogg(header):
        skipped_range = range(max(0, header.find(_OGG_MAGIC)))
    else:
        skipped_range = _find_duplicate_vorbis_headers(header)
    bit_depth = int.from_bytes(_get_wav_format_chunk(header)[_WAV_BIT_DEPTH], "little")
    views = [FileView(file, container_format, skipped_range, end_offsets[0], bit_depth)]
    for start_offset, end_offset in pairwise(end_offsets):
        views.append(FileView(file, container_format, range(start_offset), end_offset))
    return views


def _is_ableton_encrypted(header: bytes) -> bool:
    if header[_RIFF_FORM_TYPE] != b"AIFC":
        return False
    return b"able" in header.partition(b"COMM")[2][:_AIFC_COMPRESSION_END]


def _detect_container_format(file: BinaryIO, header: bytes) -> str | None:
    """Return FFmpeg's name for the container, if the first bytes identify it unambiguously.

    This saves probing every format, and FFmpeg's probe fails on cover art of over a megabyte.
    """
    if header.startswith(b"ID3"):
        file.seek(_ID3_HEADER_BYTES + _decode_synchsafe_integer(header[_ID3_SIZE]))
        header = file.read(4)
    if header.startswith(_MP3_SYNC_WORDS):
        return "mp3"
    if header.startswith(_AAC_SYNC_WORDS):
        return "aac"
    if header.startswith(_OGG_MAGIC):
        return "ogg"
    if header.startswith(b"fLaC"):
        return "flac"
    is_wav = header.startswith(b"RIFF") and header[_RIFF_FORM_TYPE] == b"WAVE"
    return "wav" if is_wav and not _has_embedded_ogg(header) else None


def _decode_synchsafe_integer(data: bytes) -> int:
    """Decode a big-endian integer with 7 bits in each byte."""
    return sum(byte << 7 * index for index, byte in enumerate(reversed(data)))


def _find_ogg_link_offsets(file: BinaryIO, header: bytes, file_size: int) -> list[int]:
    """Return the offset of each link after the first, as in a radio rip or concatenated files."""
    if not header.startswith(_OGG_MAGIC):
        return []
    file.seek(max(0, file_size - _OGG_MAX_PAGE_BYTES))
    tail = file.read(_OGG_MAX_PAGE_BYTES)
    last_page = tail[tail.rfind(_OGG_MAGIC + b"\0") :]
    if last_page[_OGG_SERIAL_NUMBER] == header[_OGG_SERIAL_NUMBER]:  # each link has its own
        return []
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        stream_offsets = [match.start() for match in _OGG_FIRST_PAGE.finditer(content)]
        # Multiplexed streams, such as audio and video, begin on adjacent pages of one link.
        return [
            offset
            for previous_offset, offset in pairwise(stream_offsets)
            if content.find(_OGG_MAGIC, previous_offset + 1) < offset
        ]


def _get_wav_format_chunk(header: bytes) -> bytes:
    """Return the 16 bytes of a WAV file's format fields, or no bytes for another container."""
    if header[_RIFF_FORM_TYPE] != b"WAVE":
        return b""
    return header.partition(b"fmt ")[2][4:20]


def _has_embedded_ogg(header: bytes) -> bool:
    """Detect the complete Ogg stream that FL Studio and LMMS store inside a WAV file."""
    return _get_wav_format_chunk(header)[_WAV_FORMAT_TAG] in _WAV_VORBIS_TAGS


def _find_duplicate_vorbis_headers(header: bytes) -> range:
    """Return the byte range of the page in which some taggers leave the old Vorbis headers."""
    if not header.startswith(_VORBIS_MAGIC, _VORBIS_MAGIC_OFFSET):
        return range(0)
    packet_offset = header.find(_VORBIS_MAGIC, _VORBIS_SEARCH_OFFSET)
    page_offset = header.rfind(_OGG_MAGIC, 1, max(0, packet_offset))
    table_offset = page_offset + _OGG_SEGMENT_TABLE_OFFSET
    if page_offset < 0 or table_offset > packet_offset:
        return range(0)
    segment_count = header[page_offset + _OGG_SEGMENT_COUNT_OFFSET]
    is_first_packet = table_offset + segment_count == packet_offset
    starts_new_stream = header[page_offset + _OGG_FLAGS_OFFSET] & _OGG_FIRST_PAGE_FLAG
    if not is_first_packet or starts_new_stream:
        return range(0)
    payload_bytes = sum(header[table_offset:packet_offset])
    return range(page_offset, packet_offset + payload_bytes)
