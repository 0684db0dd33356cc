from pathlib import Path

from sonomap.build_options import BuildOptions
from sonomap.cli.build_options import parse_build_options
from sonomap.cli.commands.build import log_build_summary
from sonomap.cli.option_groups import expand_option_groups
from sonomap.cli.options import NoBrowser, Port, ProjectDirectory, SourcePaths
from sonomap.cli.wildcards import expand_wildcards
lazy from sonomap.server.launch import build_and_serve


@expand_option_groups(options=parse_build_options)
def run_open(
    sources: SourcePaths,
    project: ProjectDirectory = None,
    no_browser: NoBrowser = False,
    port: Port = 0,
    *,
    options: BuildOptions,
) -> None:
    """Map sounds or a table, and open the page.

    It builds what is missing, prints the page's address, and serves it until Ctrl-C.
    """
    serve_sources(expand_wildcards(sources), project, options, browser=not no_browser, port=port)


def serve_sources(
    sources: list[Path], project: Path | None, options: BuildOptions, *, browser: bool, port: int
) -> None:
    build_and_serve(
        sources, project, {**options}, browser=browser, port=port, when_built=log_build_summary
    )
