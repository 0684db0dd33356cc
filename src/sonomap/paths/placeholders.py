"""Cloud placeholders: entries whose content is downloaded as soon as it is read."""

import os
import stat

from sonomap.errors import UnavailableError

PLACEHOLDER_REASON = "a cloud placeholder: its content is not on this disk"

# The stat module lacks these Windows attributes.
_RECALL_ON_OPEN = 0x00040000
_RECALL_ON_DATA_ACCESS = 0x00400000


def has_placeholder_flags(status: os.stat_result, *, from_listing: bool = False) -> bool:
    """Return whether ``status`` describes a file or directory with no local content.

    ``from_listing`` says that ``status`` came from a directory listing. Elsewhere, Windows uses
    the bit of RECALL_ON_OPEN for ordinary files that have extended attributes.
    """
    attribute_mask = _RECALL_ON_OPEN if from_listing else 0
    # A directory with one of these attributes can still contain local files.
    if not stat.S_ISDIR(status.st_mode):
        attribute_mask |= _RECALL_ON_DATA_ACCESS | stat.FILE_ATTRIBUTE_OFFLINE
    windows_attributes = getattr(status, "st_file_attributes", 0)
    macos_flags = getattr(status, "st_flags", 0)
    return bool(windows_attributes & attribute_mask or macos_flags & stat.SF_DATALESS)


def is_placeholder(path: str) -> bool:
    """Return whether ``path`` exists and is a cloud placeholder."""
    try:
        return has_placeholder_flags(os.stat(path))
    except OSError:
        return False


def reject_placeholder(path: str) -> None:
    """Raise ``UnavailableError`` if reading ``path`` would download it."""
    if is_placeholder(path):
        raise UnavailableError(f"{path} is a cloud placeholder: download it first.")
