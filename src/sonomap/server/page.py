"""A server on a loopback port, in a thread of this process."""

import atexit
import secrets
import socket
import threading
from contextlib import ExitStack
from html import escape
lazy import asyncio

lazy import uvicorn

from sonomap.errors import Parameter, UnavailableError
from sonomap.project import get_page_directory
from sonomap.server.api_loader import ApiLoader
from sonomap.server.browser import BrowserLauncher
from sonomap.server.session import Session
lazy from sonomap.server.app import create_app

_TOKEN_BYTES = 24
_KEEP_ALIVE_SECONDS = 120
_SHUTDOWN_TIMEOUT_SECONDS = 10
_POLL_SECONDS = 0.1


class Page:
    """A running page, as ``Project.show`` returns it. A notebook displays it inline.

    Attributes
    ----------
    url
        The page's URL, which contains a secret token.
    """

    def __init__(self, session: Session, port: int = 0, height: int = 680) -> None:
        self._session = session
        self._api_loader = ApiLoader(session)
        self._height = height
        self._page_directory = get_page_directory()
        self._listener = _listen(port)
        self._port = self._listener.getsockname()[1]
        self._token = secrets.token_urlsafe(_TOKEN_BYTES)
        self.url = f"http://127.0.0.1:{self._port}/{self._token}/"
        self._browser = BrowserLauncher(self.url)
        self._server: uvicorn.Server | None = None
        self._is_closed = False
        self._has_stopped = threading.Event()
        threading.Thread(target=self._run_server, daemon=True).start()
        atexit.register(self.close)

    @property
    def selection(self) -> list[str]:
        """The names of the items that are selected on the page now."""
        return list(self._session.selection)

    def preload_api(self) -> None:
        """Start importing the API, which the page's first request would otherwise wait for."""
        self._api_loader.start_loading()

    def open_browser(self) -> None:
        """Open the page in a browser tab."""
        self._browser.open()

    def close(self) -> None:
        """Stop the server, cancel any running job, and delete the temporary files."""
        self._is_closed = True
        self._browser.close()
        if self._server:
            self._server.should_exit = self._server.force_exit = True
        # The thread itself ends later, once every route that is still running has returned.
        self._has_stopped.wait(_SHUTDOWN_TIMEOUT_SECONDS)
        self._session.close()
        atexit.unregister(self.close)

    def __repr__(self) -> str:
        return f"<Page {self.url}>"

    def _repr_html_(self) -> str:
        frame = f'src="{escape(self.url)}" title="sonomap" width="100%" height="{self._height:d}"'
        return f'<iframe {frame} style="border: 0" allow="autoplay; clipboard-write"></iframe>'

    def _run_server(self) -> None:
        # The listener queues connections while this thread imports the server.
        with ExitStack() as cleanup:
            cleanup.callback(self._has_stopped.set)
            cleanup.enter_context(self._listener)
            config = uvicorn.Config(
                create_app(self._api_loader, self._page_directory, self._token, self._port),
                timeout_keep_alive=_KEEP_ALIVE_SECONDS,
                log_config=None,
                access_log=False,
                lifespan="off",
                ws="none",
                proxy_headers=False,
            )
            self._server = uvicorn.Server(config)
            if self._is_closed:  # before close() could tell the server
                return
            # The default loop on Windows logs a traceback whenever the browser aborts a stream.
            asyncio.run(self._serve(self._server), loop_factory=asyncio.SelectorEventLoop)

    async def _serve(self, server: uvicorn.Server) -> None:
        serving = asyncio.create_task(server.serve([self._listener]))
        while not serving.done():
            await asyncio.wait([serving], timeout=_POLL_SECONDS)
            if server.should_exit:
                # uvicorn would wait for a slow route, and keep serving its other connections.
                for connection in list(server.server_state.connections):
                    connection.transport.abort()
        serving.result()
        self._has_stopped.set()
        # Cancelling the routes that are still running would log their tracebacks.
        await asyncio.gather(*server.server_state.tasks, return_exceptions=True)


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        # os.strerror does not know Winsock's error codes.
        raise UnavailableError(
            t"Port {port} cannot be used: {error.strerror}. Leave out {Parameter('port')}."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
