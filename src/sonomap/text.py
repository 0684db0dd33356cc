"""Normalizing, escaping and formatting text for display."""

import re
import unicodedata

# Surrogates outside U+DC80..U+DCFF stand for no byte, so "surrogateescape" rejects them.
_UNPAIRED_SURROGATE = re.compile(r"[\ud800-\udc7f\udd00-\udfff]")
_CONTROL_CHARACTER = re.compile(r"[\0-\x1f\x7f-\x9f]")


def normalize_text(text: str) -> str:
    """Return ``text`` in NFC. Keyboards compose accents, and macOS often stores them decomposed."""
    return unicodedata.normalize("NFC", text)


def fold_case(text: str) -> str:
    """Return a comparison key that ignores case and normalization form."""
    return normalize_text(unicodedata.normalize("NFD", text).casefold())


def escape_surrogates(name: str) -> str:
    r"""Escape bytes that are not UTF-8 as ``\xe9``, and unpaired surrogates as ``\ud83d``."""
    if name.isascii():
        return name
    name = _UNPAIRED_SURROGATE.sub(lambda match: f"\\u{ord(match[0]):04x}", name)
    return name.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")


def escape_control_characters(text: str) -> str:
    """Escape control characters and surrogates, so that ``text`` cannot control a terminal."""
    return _CONTROL_CHARACTER.sub(lambda match: repr(match[0])[1:-1], escape_surrogates(text))


def format_count(count: int, noun: str) -> str:
    """Return text such as ``1 file`` or ``2,000 files``."""
    plural_suffix = "" if count == 1 else "s"
    return f"{count:,} {noun}{plural_suffix}"


def format_throughput(completed: float, total: float, unit: str, units_per_second: float) -> str:
    """Return text such as ``1,200/5,000 files, 340/s``."""
    decimal_count = 1 if units_per_second < 10 else 0
    return f"{completed:,.0f}/{total:,.0f} {unit}, {units_per_second:,.{decimal_count}f}/s"
