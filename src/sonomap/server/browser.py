"""Open a URL in the browser without putting its token on a command line."""

import os
import sys
import tempfile
import threading
import webbrowser
from html import escape
from pathlib import Path

_REDIRECT_PAGE = """<!doctype html>
<meta charset="utf-8">
<meta name="referrer" content="no-referrer">
<meta http-equiv="refresh" content="0; url={url}">
<title>sonomap</title>
<a href="{url}">Open sonomap</a>
"""


class BrowserLauncher:
    """Pass the browser a private file that redirects to ``url``.

    Other local users can read a process's arguments, but not a file with mode 0600.
    """

    def __init__(self, url: str) -> None:
        self._url = url
        self._lock = threading.Lock()
        self._is_closed = False
        self._redirect_path: Path | None = None

    def open(self) -> None:
        """Start the browser. This blocks while a text-mode browser runs."""
        # A sandboxed browser may be unable to read the file.
        print(f"If the page does not open, go to {self._url}", file=sys.stderr)
        with self._lock:
            if self._is_closed:
                return
            try:
                path = self._redirect_path or self._write_redirect_file()
            except OSError as error:
                print(f"The browser was not started: {error}", file=sys.stderr)
                return
        webbrowser.open(path.as_uri())

    def close(self) -> None:
        """Delete the redirect file. A later ``open`` starts no browser."""
        with self._lock:
            self._is_closed = True
            if self._redirect_path:
                self._redirect_path.unlink(missing_ok=True)

    def _write_redirect_file(self) -> Path:
        descriptor, name = tempfile.mkstemp(".html", "sonomap-open-", _choose_directory())
        self._redirect_path = Path(name)
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            file.write(_REDIRECT_PAGE.format(url=escape(self._url)))
        return self._redirect_path


def _choose_directory() -> str | None:
    """Return None for the temporary directory, unless the user runs snaps.

    A snap, such as Ubuntu's Firefox, has its own /tmp and cannot read hidden directories.
    """
    home_directory = os.path.expanduser("~")
    return home_directory if os.path.isdir(os.path.join(home_directory, "snap")) else None
