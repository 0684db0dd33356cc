from typing import Any

from sonomap.build_options import BuildOptions
from sonomap.cli.build_options import parse_build_options
from sonomap.cli.option_groups import expand_option_groups
from sonomap.cli.options import ProjectDirectory, SourcePaths
from sonomap.cli.wildcards import expand_wildcards
from sonomap.runtime.progress import log_message
from sonomap.text import format_count
lazy from sonomap.project import build_project

_MAX_SKIPPED_LINES = 10


@expand_option_groups(options=parse_build_options)
def run_build(
    sources: SourcePaths, project: ProjectDirectory = None, *, options: BuildOptions
) -> None:
    """Map sounds or a table, or bring the map up to date.

    It prints the project's folder. An option that is left out stays as it last was.
    """
    built_project = build_project(expand_wildcards(sources), project, **options)
    log_build_summary(built_project.status())
    print(built_project.path)


def log_build_summary(status: dict[str, Any]) -> None:
    skipped = status["skipped"]
    for entry in skipped[:_MAX_SKIPPED_LINES]:
        log_message(f"Skipped {entry['item']}: {entry['reason']}")
    if len(skipped) > _MAX_SKIPPED_LINES:
        remaining_count = len(skipped) - _MAX_SKIPPED_LINES
        log_message(f"Skipped {remaining_count:,} more, which `sonomap status` lists.")
    log_message(
        f"{format_count(status['items'], 'item')} on the map {status['map']}; "
        f"{status['analysed_last_run']:,} analysed this time."
    )
