from typing import Annotated

from typer import Argument, Option

from sonomap.cli.filter_options import Filters, parse_filter_options
from sonomap.cli.option_groups import expand_option_groups
from sonomap.cli.options import AsJson, ProjectPath, Weights, parse_weights
from sonomap.cli.output import print_json, print_line
from sonomap.errors import UsageError
from sonomap.runtime.progress import log_message
lazy from sonomap.project import Project


@expand_option_groups(filters=parse_filter_options)
def run_similar(
    project: ProjectPath,
    items: Annotated[
        list[str] | None, Argument(metavar="ITEM|FILE", help="Part of a name will do.")
    ] = None,
    n: Annotated[int, Option("-n", min=1, metavar="N", help="How many to list.")] = 10,
    weights: Weights = None,
    duplicates: Annotated[
        bool, Option("--duplicates", help="List groups of copies and near-copies instead.")
    ] = False,
    as_json: AsJson = False,
    *,
    filters: Filters,
) -> None:
    """List what is most like an item, several, or any file."""
    if bool(items) == duplicates:
        raise UsageError("Name an item or a file, or give --duplicates: one or the other.")
    if duplicates:
        groups = Project(project).duplicates(**filters)
    else:
        groups = [Project(project).similar(items, n, weights=parse_weights(weights), **filters)]
    if not any(groups):
        log_message(
            "There are no duplicates." if duplicates else "No other item passes the filters."
        )
    if as_json:
        records = [[match._asdict() for match in group] for group in groups]
        print_json(records if duplicates else records[0])
        return
    for group_index, group in enumerate(groups):
        if group_index:
            print()
        for item, distance in group:
            print_line(f"{distance:8.3f}  {item}")
