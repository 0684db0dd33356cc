"""A minimal HTTP client for the page's API."""

import http.client
import json
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import urlsplit

import numpy as np

from devtools.polling import wait_until


@dataclass(frozen=True)
class Response:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def data(self):
        """The decoded body, with the arrays of a packed response as NumPy arrays."""
        if self.headers.get_content_type() == "application/vnd.sonomap.packed":
            return _unpack(self.body)
        return json.loads(self.body) if self.body else None


def _unpack(body):
    header_end = 4 + int.from_bytes(body[:4], "little")

    def decode_array(value):
        if "$array" not in value:
            return value
        return np.frombuffer(body, value["$array"], value["length"], header_end + value["at"])

    return json.loads(body[4:header_end], object_hook=decode_array)


class Client:
    def __init__(self, url):
        self.url = urlsplit(url)

    def send(self, path, body=None, headers=None):
        """POST if there is a ``body``. A ``path`` that starts with a slash is sent as it is."""
        data = json.dumps(body).encode() if isinstance(body, dict) else body
        target = path if path.startswith("/") else self.url.path + path
        all_headers = {"Content-Type": "application/json"} | (headers or {})
        with closing(http.client.HTTPConnection(self.url.netloc, timeout=120)) as connection:
            connection.request("GET" if body is None else "POST", target, data, all_headers)
            response = connection.getresponse()
            return Response(response.status, response.headers, response.read())

    def fetch_data(self, path, body=None):
        response = self.send(path, body)
        assert response.status in (200, 204), response.body
        return response.data

    def wait_for_job(self):
        wait_until(lambda: not self.fetch_data("api/state")["job"]["running"])
        return self.fetch_data("api/state")["job"]

    @cached_property
    def view_path(self):
        """The path of the map that was current on first use."""
        map_name = self.fetch_data("api/state")["map"]
        view = self.fetch_data(f"api/view?map={map_name}")
        return f"api/views/{view['id']}/"
