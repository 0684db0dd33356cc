"""Optional dependencies."""

from importlib import import_module
from typing import Any

from sonomap.errors import UnavailableError


def import_optional(module_name: str, extra: str = "deep") -> Any:
    """Import a module, or raise ``UnavailableError`` with the command that installs ``extra``."""
    try:
        return import_module(module_name)
    except ModuleNotFoundError as error:
        raise UnavailableError(
            f"This needs {error.name}, from the extra '{extra}': run pip install "
            f'".[{extra}]" in sonomap\'s source directory.'
        ) from None
