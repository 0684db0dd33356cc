from sonomap.cli.commands.open import serve_sources
from sonomap.cli.options import NoBrowser, Port
lazy from sonomap.demo import write_demo_library
lazy from sonomap.project import get_home_directory


def run_demo(no_browser: NoBrowser = False, port: Port = 0) -> None:
    """Synthesise a library of 512 sounds, map it and open it."""
    library = write_demo_library(get_home_directory() / "demo")
    serve_sources([library], None, {}, browser=not no_browser, port=port)
