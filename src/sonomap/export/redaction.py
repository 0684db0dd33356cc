"""Reduce the absolute paths inside text to their last component."""

import os
import re

# It may contain spaces, but does not end in a space or in the start of another path.
_COMPONENT = r"[^\s/\\](?:[^/\\\n]*[^\s/\\])?(?<!\s~)(?<!\s[a-z]:)"
_DIRECTORY = re.compile(
    rf"""
    (?<![\w/\\.])                                       # not inside a URL or a relative path
    (?:
        (?: file:/+ | [a-z]:(?!//)[/\\]+ | ~\w*[/\\] | \\{{2,}} | (?<!:)//(?=\w) )
      | /(?P<root>{_COMPONENT})/+(?=\S)                 # a second component rules out /a/
    )
    (?:{_COMPONENT}[/\\]+(?=\S))*
    """,
    re.VERBOSE | re.IGNORECASE,
)
_FILE_NAME = re.compile(r"[^/\\]*\.[a-z]\w{1,6}\b", re.IGNORECASE)
_USER_DATA_ROOTS = frozenset({"home", "Users", "Volumes", "media", "mnt"})


def redact_paths(text: str) -> str:
    """Remove the directories of each POSIX, Windows, ``~`` or ``file:`` path in ``text``."""
    return _DIRECTORY.sub("", text)


def redact_label_paths(label: str) -> str:
    """Apply ``redact_paths``, but keep class names such as ``/m/09x0r`` and ``/Arts/Music``.

    A POSIX path counts only if it ends in a file name or starts at a real top-level directory.
    """

    def redact_match(match: re.Match[str]) -> str:
        root = match["root"]
        is_path = (
            root is None
            or root in _USER_DATA_ROOTS
            or _FILE_NAME.match(label, match.end())
            or os.path.isdir("/" + root)
        )
        return "" if is_path else match[0]

    return _DIRECTORY.sub(redact_match, label)
