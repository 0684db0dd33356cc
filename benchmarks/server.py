"""``sonomap open`` as a child process, and a client for its HTTP API."""

import json
import subprocess
import sys
import time
import urllib.error
import urllib.request
from functools import cached_property

_HEADER_LENGTH_BYTES = 4
_MIN_POLL_SECONDS = 0.02
_MAX_POLL_SECONDS = 0.2


class ServerProcess:
    """Runs ``sonomap open`` with ``arguments``. The constructor returns once it prints its URL."""

    def __init__(self, *arguments, python=sys.executable, environment=None):
        self.process = subprocess.Popen(
            [python, "-m", "sonomap", "open", "--no-browser", *arguments],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            env=environment,
        )
        self.url = self.process.stdout.readline().strip()
        if not self.url:
            raise RuntimeError(f"{self.process.args} exited with status {self.process.wait()}.")

    def close(self):
        self.process.terminate()
        self.process.wait()
        self.process.stdout.close()

    def fetch(self, path="", body=None):
        """Return the response's bytes. Send a POST if there is a ``body``, a dict or bytes."""
        request = urllib.request.Request(self.url + path, body)
        if isinstance(body, dict):
            request.data = json.dumps(body).encode()
            request.add_header("Content-Type", "application/json")
        try:
            with urllib.request.urlopen(request) as response:
                return response.read()
        except urllib.error.HTTPError as error:
            raise RuntimeError(error.read().decode()) from None

    def fetch_state(self):
        return json.loads(self.fetch("api/state"))

    def open_view(self):
        """Fetch the current map as the page does, and return the path of its routes."""
        packed = self.fetch(f"api/view?map={self.fetch_state()['map']}")
        header_length = int.from_bytes(packed[:_HEADER_LENGTH_BYTES], "little")
        header = json.loads(packed[_HEADER_LENGTH_BYTES : _HEADER_LENGTH_BYTES + header_length])
        return f"api/views/{header['id']}"

    @cached_property
    def view_path(self):
        return self.open_view()

    def fetch_from_view(self, route, body=None):
        return self.fetch(f"{self.view_path}/{route}", body)

    def run_job(self, path, body):
        self.fetch(path, body)
        self.wait_for_job()

    def wait_for_job(self):
        """Poll at growing intervals, so that polling takes little processor time from the job."""
        start_time = time.monotonic()
        while (job := self.fetch_state()["job"])["running"]:
            elapsed_seconds = time.monotonic() - start_time
            time.sleep(min(_MAX_POLL_SECONDS, _MIN_POLL_SECONDS + elapsed_seconds / 20))
        if job["error"]:
            raise RuntimeError(job["error"]["message"])
