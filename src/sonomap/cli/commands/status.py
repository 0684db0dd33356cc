from collections.abc import Iterator
from typing import Any

from sonomap.cli.options import AsJson, ProjectPath
from sonomap.cli.output import print_json, print_line
lazy from sonomap.project import Project


def run_status(project: ProjectPath, as_json: AsJson = False) -> None:
    """Show what a project holds, which files were skipped, and which labels are unmatched."""
    status = Project(project).status()
    if as_json:
        print_json(status)
        return
    for heading, value in _iter_rows(status):
        print_line(f"{heading:10}{value}")


def _iter_rows(status: dict[str, Any]) -> Iterator[tuple[str, str]]:
    yield "Project", status["project"]
    for source in status["sources"]:
        yield "Source", source
    offline_suffix = f", {status['offline']:,} of them offline" if status["offline"] else ""
    yield "Items", f"{status['items']:,}{offline_suffix}"
    yield "Last run", f"{status['analysed_last_run']:,} analysed"
    map_names = [f"{name} (shown)" if name == status["map"] else name for name in status["maps"]]
    yield "Maps", ", ".join(map_names) or "none yet"
    for entry in status["skipped"]:
        yield "Skipped", f"{entry['item']}: {entry['reason']}"
    for entry in status["unmatched"]:
        yield "Unmatched", f"{entry['item']}: {entry['kind']} {entry['name']}"
