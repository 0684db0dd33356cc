"""The command line. Everything below it is imported lazily, so that ``--help`` is quick."""

import atexit
import gc
import os
import sys

from sonomap.cli.app import create_app
from sonomap.cli.wording import CommandLineWording
from sonomap.errors import SonomapError
from sonomap.runtime.console import ConsoleReporter
from sonomap.runtime.execution import override_execution
from sonomap.text import escape_control_characters

# Importing a library allocates many objects and leaves no garbage.
_GC_THRESHOLD = 20_000


def main() -> None:
    """Run a command. An error that the user can correct exits with a message and status 1."""
    gc.set_threshold(_GC_THRESHOLD)
    atexit.register(gc.freeze)  # skips the final collection
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    wording = CommandLineWording()
    app = create_app(sys.argv[1:])
    try:
        with override_execution(reporter=ConsoleReporter(wording)):
            # Windows shells strip quotes, so expansion would also hit --exclude "*.bak".
            app(prog_name="sonomap", windows_expand_args=False)
    except SonomapError as error:
        sys.exit(escape_control_characters(error.message.format(wording)))
    except MemoryError:
        sys.exit("There is not enough memory: close other programs, or map fewer items.")
    except OSError as error:
        sys.exit(escape_control_characters(_format_os_error(error)))


def _format_os_error(error: OSError) -> str:
    cause = error.strerror or str(error)
    if isinstance(error.filename, str | bytes):
        cause = f"{os.fsdecode(error.filename)}: {cause}"
    return f"{cause}. Check the path, its permissions and the free space on its disk."
