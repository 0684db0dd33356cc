"""Exported playlists in real players."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import unquote

import pytest

from sonomap.dataset import Clip
from sonomap.export.m3u8 import format_m3u8
from sonomap.export.tracks import Track
from tests.support import generate_tone, write_audio

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the players are set up for Linux")

PLAIN_NAMES = ["café [1].wav", "100% <b>'\".wav", "-6dB.wav", "take:2.wav", "a&b+c;d.wav"]
URI_SYNTAX_NAMES = ["#1 C#4.wav", "why?.wav", "a%20b.wav", "take:3 #2.wav"]
NAMES = PLAIN_NAMES + URI_SYNTAX_NAMES
UNWRITABLE_NAMES = ["two\nlines.wav", os.fsdecode(b"caf\xe9.wav")]
FORMS = ["absolute", "relative", "prefixed"]
TIMEOUT_SECONDS = 60


@pytest.fixture
def music_directory():
    # VLC runs as nobody, who cannot enter pytest's tmp_path.
    with tempfile.TemporaryDirectory() as root:
        os.chmod(root, 0o755)
        directory = Path(root) / "music"
        for name in NAMES + UNWRITABLE_NAMES:
            write_audio(directory / name, generate_tone(440, 0.05))
        yield directory


def write_playlist(directory, names, form, **options):
    source_directory = Path("/original") if form == "prefixed" else directory
    tracks = [Track(name, Clip(str(source_directory / name)), 1) for name in names]
    text = format_m3u8(
        tracks,
        relative_to=directory if form == "relative" else None,
        prefix=(str(source_directory), str(directory)) if form == "prefixed" else None,
        **options,
    )
    path = directory / "list.m3u8"
    path.write_bytes(text.encode())
    return path


def require_programs(*names):
    for name in names:
        if not shutil.which(name):
            pytest.skip(f"{name} is not installed")


def run_program(*command, **options):
    return subprocess.run(command, capture_output=True, timeout=TIMEOUT_SECONDS, **options)


def play_in_vlc(playlist):
    require_programs("vlc")
    flags = ["-Idummy", "-vv", "--aout=dummy", "--play-and-exit", "--no-metadata-network-access"]
    user = "nobody" if os.geteuid() == 0 else None  # VLC refuses to run as root
    environment = {"PATH": os.environ["PATH"], "HOME": str(playlist.parent.parent)}
    log = run_program("vlc", *flags, playlist, user=user, env=environment).stderr
    urls = re.findall(r"`(file:.*\.wav)' successfully opened", os.fsdecode(log))
    return [unquote(url.rpartition("/")[2], errors="surrogateescape") for url in urls]


def count_played_in_mpv(playlist):
    require_programs("mpv")
    flags = ["--no-config", "--ao=null", "--ao-null-untimed", "--term-playing-msg=PLAYED"]
    return run_program("mpv", *flags, playlist).stdout.count(b"PLAYED")


def load_in_mpd(playlist):
    """Return the queue. MPD queues an entry only if it resolves to a decodable file."""
    require_programs("mpd", "mpc")
    root = playlist.parent.parent
    socket_path = root / "mpd.socket"
    (root / "mpd.conf").write_text(
        f'music_directory "{playlist.parent}"\n'
        f'db_file "{root}/mpd.db"\n'
        f'bind_to_address "{socket_path}"\n'
        'zeroconf_enabled "no"\n'
        'audio_output {\ntype "null"\nname "null"\n}\n'
    )
    client = ("mpc", "--host", socket_path)
    with subprocess.Popen(["mpd", "--no-daemon", root / "mpd.conf"]) as server:
        try:
            deadline = time.monotonic() + TIMEOUT_SECONDS
            while run_program(*client, "update", "--wait").returncode:
                assert time.monotonic() < deadline, "MPD did not start"
                time.sleep(0.05)
            run_program(*client, "load", playlist.name, check=True)
            queue = run_program(*client, "playlist", "--format", "%file%", check=True).stdout
        finally:
            server.terminate()
    return [line.rpartition("/")[2] for line in queue.decode().splitlines()]


@pytest.mark.parametrize("form", FORMS)
def test_vlc_plays_every_name_by_default(music_directory, form):
    names = NAMES + UNWRITABLE_NAMES
    assert play_in_vlc(write_playlist(music_directory, names, form)) == names


@pytest.mark.parametrize("form", ["absolute", "prefixed"])
def test_mpv_plays_every_name_by_default(music_directory, form):
    names = NAMES + UNWRITABLE_NAMES
    assert count_played_in_mpv(write_playlist(music_directory, names, form)) == len(names)


def test_mpv_plays_unwritable_names_in_relative_playlist(music_directory):
    playlist = write_playlist(music_directory, UNWRITABLE_NAMES, "relative", plain_paths=True)
    assert count_played_in_mpv(playlist) == len(UNWRITABLE_NAMES)


@pytest.mark.parametrize("form", FORMS)
def test_mpv_plays_plain_paths(music_directory, form):
    playlist = write_playlist(music_directory, NAMES, form, plain_paths=True)
    assert count_played_in_mpv(playlist) == len(NAMES)


@pytest.mark.parametrize("form", FORMS)
def test_mpd_loads_ordinary_names_by_default(music_directory, form):
    assert load_in_mpd(write_playlist(music_directory, PLAIN_NAMES, form)) == PLAIN_NAMES


@pytest.mark.parametrize("form", FORMS)
def test_mpd_loads_plain_paths(music_directory, form):
    assert load_in_mpd(write_playlist(music_directory, NAMES, form, plain_paths=True)) == NAMES
