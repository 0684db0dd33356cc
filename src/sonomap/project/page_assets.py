"""The compiled files of the page."""

from pathlib import Path

from sonomap.errors import UnavailableError

_PAGE_DIRECTORY = Path(__file__).parent.parent / "page"


def get_page_directory() -> Path:
    """Return the directory of ``index.html``, ``app.js`` and ``app.css``."""
    if not (_PAGE_DIRECTORY / "index.html").is_file():
        raise UnavailableError(
            "The page was not built into this copy of sonomap: install it again with pip."
        )
    return _PAGE_DIRECTORY
