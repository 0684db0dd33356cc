"""The server under the registry, event loop and file manager of Windows."""

import asyncio
import logging
import mimetypes
import socket
import struct
import subprocess
from urllib.parse import urlsplit
from urllib.request import urlopen

import pytest
import uvicorn

import sonomap
from sonomap import SonomapError
from sonomap.server import file_manager, page
from tests.platforms.simulation import Proxy, simulate_platform
from tests.server.client import Client
from tests.support import generate_noise, write_audio


class ProactorLikeLoop(asyncio.SelectorEventLoop):
    """Shuts down the socket of each lost connection, which fails if the peer has reset it."""

    def _make_socket_transport(self, connection, *arguments, **options):
        transport = super()._make_socket_transport(connection, *arguments, **options)
        close_transport = transport._call_connection_lost

        def handle_connection_lost(error):
            try:
                connection.shutdown(socket.SHUT_RDWR)
            finally:
                close_transport(error)

        transport._call_connection_lost = handle_connection_lost
        return transport


@pytest.mark.parametrize(
    ("path", "expected_type"),
    [("", "text/html"), ("app.js", "text/javascript"), ("app.css", "text/css")],
)
def test_media_type_ignores_registry(samples, start_server, monkeypatch, path, expected_type):
    mimetypes.init()
    for suffix in (".html", ".js", ".css"):
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    assert mimetypes.guess_file_type("app.js")[0] == "text/plain"
    with urlopen(start_server(sonomap.build(samples)) + path) as response:
        assert response.headers.get_content_type() == expected_type


def test_aborted_stream_logs_no_error(tmp_path, start_server, monkeypatch, caplog):
    monkeypatch.setattr(uvicorn.Config, "get_loop_factory", lambda _: ProactorLikeLoop)
    monkeypatch.setattr(asyncio.events, "new_event_loop", ProactorLikeLoop)
    url = start_server(sonomap.build(write_audio(tmp_path / "long.wav", generate_noise(60))))
    client = Client(url)
    address = urlsplit(f"{url}{client.view_path}items/0/audio")
    with socket.create_connection((address.hostname, address.port)) as connection:
        connection.sendall(
            f"GET {address.path} HTTP/1.1\r\nHost: {address.netloc}\r\n\r\n".encode()
        )
        assert connection.recv(12) == b"HTTP/1.1 200"
        # A linger time of zero makes close() reset the connection.
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    assert client.send("api/state").status == 200
    assert [record for record in caplog.records if record.levelno >= logging.ERROR] == []


def test_winsock_bind_error_is_reported_with_its_own_message(samples, monkeypatch):
    def fail_to_bind(_address):
        raise OSError(10048, "Only one usage of each socket address is normally permitted")

    monkeypatch.setattr(page, "socket", Proxy(socket, create_server=fail_to_bind))
    with pytest.raises(SonomapError, match="Only one usage of each socket address"):
        sonomap.build(samples).show(browser=False)


@pytest.mark.parametrize(
    ("platform", "path", "expected_command"),
    [
        ("win32", r"C:\kits\kick,dry.wav", r'explorer /select,"C:\kits\kick,dry.wav"'),
        ("darwin", "/kits/kick,dry.wav", ["open", "-R", "/kits/kick,dry.wav"]),
    ],
)
def test_reveal_keeps_path_with_comma_whole(monkeypatch, platform, path, expected_command):
    commands = []
    recorder = Proxy(subprocess, Popen=lambda command, **_: commands.append(command))
    monkeypatch.setattr(file_manager, "subprocess", recorder)
    simulate_platform(monkeypatch, file_manager, platform)
    file_manager.reveal_file(path)
    assert commands == [expected_command]
