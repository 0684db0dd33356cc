from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from sonomap.cli.options import AsJson, MapName, ProjectPath
from sonomap.cli.output import print_json, print_line
from sonomap.runtime.progress import log_message
from sonomap.text import format_count
lazy from sonomap.project import Project

label_app = Typer(
    help="Label a few items, and get the rest.", no_args_is_help=True, rich_markup_mode=None
)


@label_app.command("set")
def run_set(
    project: ProjectPath,
    items: Annotated[list[str], Argument(metavar="ITEM")],
    label: Annotated[str, Argument(metavar="LABEL", help="An empty one clears.")],
) -> None:
    """Give items a label."""
    item_count = Project(project).label(items, label)
    log_message(f"Labelled {format_count(item_count, 'item')}.")


@label_app.command("import")
def run_import(
    project: ProjectPath,
    file: Annotated[Path, Argument(metavar="FILE", help="A table of items and labels.")],
) -> None:
    """Take labels from a file, as your own."""
    item_count = Project(project).import_labels(file)
    log_message(f"Labelled {format_count(item_count, 'item')}.")


@label_app.command("undo")
def run_undo(project: ProjectPath) -> None:
    """Take back the last `set` or `import`, or the last label given on the page."""
    if label_count := Project(project).undo():
        log_message(f"Took back {format_count(label_count, 'label')}.")
    else:
        log_message("There is nothing to undo.")


@label_app.command("propagate")
def run_propagate(
    project: ProjectPath,
    suggestions: Annotated[
        int, Option("-n", min=0, max=1000, metavar="N", help="How many items to suggest.")
    ] = 10,
    map: MapName = None,
    as_json: AsJson = False,
) -> None:
    """Predict a label for every other item, and say what to label next."""
    result = Project(project).propagate(suggestions, map=map)
    if as_json:
        suspects = [suspect._asdict() for suspect in result.suspects]
        print_json(asdict(result) | {"suspects": suspects})
        return
    print(
        f"From {format_count(result.labelled, 'label')}: {result.predicted:,} predicted, and "
        f"{result.blank:,} left blank as unlike any class."
    )
    if result.accuracy is None:
        print("The accuracy is not yet known: that needs two or more labels in most classes.")
    else:
        print(f"Accuracy on {result.checked:,} held-out labels: {result.accuracy:.1%}.")
    for item in result.label_next:
        print_line(f"Label next   {item}")
    for item, label, predicted_label, confidence in result.suspects:
        print_line(
            f"Looks wrong  {item} is labelled {label}, but seems to be {predicted_label} "
            f"({confidence:.0%})"
        )
