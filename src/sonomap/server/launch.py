"""Starting the server: for a command, until Ctrl-C; for Python, in the background."""

import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from typing import Any, cast

from sonomap.build_options import Scope, normalize_options, select_options
from sonomap.project import Project, prepare_build
from sonomap.runtime.console import is_interactive
from sonomap.runtime.execution import get_execution_config
from sonomap.runtime.progress import get_reporter
from sonomap.server.job import Job
from sonomap.server.page import Page
from sonomap.server.session import Session
from sonomap.text import format_count

_QUICK_BUILD_SECONDS = 1.0  # the page opens after a build that ends so soon, and not during it
_POLL_SECONDS = 0.1


def show_page(project: Project, *, map_name: str | None, height: int, browser: bool | None) -> Page:
    """Serve ``project`` in the background. See ``Project.show``."""
    project.map(map_name)  # an unknown name is an error here, and not on the page
    page = Page(Session(project, get_execution_config(), map_name), height=height)
    page.preload_api()
    if browser or (browser is None and "ipykernel" not in sys.modules):
        page.open_browser()
        if browser is None and not is_interactive():
            # A script would exit, and stop the server, before the tab had loaded.
            print(f"Serving {page.url} until Ctrl-C.", file=sys.stderr)
            with _serve_until_interrupted(page):
                while True:
                    time.sleep(_POLL_SECONDS)
    return page


def build_and_serve(
    source: Any,
    project: Any,
    options: Mapping[str, Any],
    *,
    browser: bool,
    port: int,
    when_built: Callable[[dict[str, Any]], None],
) -> None:
    """Build in the background, and serve the page until Ctrl-C. The page shows the progress.

    ``source``, ``project`` and ``options`` are those of ``sonomap.build``. ``when_built`` receives
    the project's status, and its messages go to the terminal only.
    """
    build_options = normalize_options(options)
    execution = get_execution_config().override(**select_options(build_options, Scope.EXECUTION))
    served_project, run_build = prepare_build(source, project, build_options)
    session = Session(served_project, execution)
    page = Page(session, port)

    def build() -> str:
        run_build()
        status = served_project.status()
        summary = f"{format_count(status['items'], 'item')} on the map {status['map']}."
        cast(Job, get_reporter()).add_summary(summary)
        with execution.activate():
            when_built(status)
        return status["map"]

    with _serve_until_interrupted(page):
        job = session.start_job(build)
        job.wait(_QUICK_BUILD_SECONDS)
        if not job.error:
            print(page.url, flush=True)
            if browser:
                threading.Thread(target=page.open_browser, daemon=True).start()
            page.preload_api()
        while not job.error:
            time.sleep(_POLL_SECONDS)
        raise job.error


@contextmanager
def _serve_until_interrupted(page: Page) -> Iterator[None]:
    """End the block on SIGINT or SIGTERM, and close ``page`` however it ends."""
    is_main_thread = threading.current_thread() is threading.main_thread()
    signals = (signal.SIGINT, signal.SIGTERM) if is_main_thread else ()
    handlers = {number: signal.signal(number, signal.default_int_handler) for number in signals}
    try:
        with closing(page), suppress(KeyboardInterrupt):
            yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
