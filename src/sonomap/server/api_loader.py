"""Creating the API on demand. Importing FastAPI takes longer than opening a small project."""

import threading

lazy from fastapi import FastAPI

from sonomap.server.session import Session
lazy from sonomap.server.api import create_api


class ApiLoader:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.api: FastAPI | None = None
        self._lock = threading.Lock()

    def load_api(self) -> FastAPI:
        with self._lock:
            if self.api is None:
                api = create_api()
                api.state.session = self.session
                self.api = api
            return self.api

    def start_loading(self) -> None:
        """Load the API in the background, so that it is ready for the first request."""
        threading.Thread(target=self.load_api, daemon=True).start()
