"""The Typer application, in which only the commands that are used need to be imported."""

from collections.abc import Callable, Container
from typing import NamedTuple

import typer

from sonomap.version import __version__
lazy from sonomap.cli.commands.build import run_build
lazy from sonomap.cli.commands.demo import run_demo
lazy from sonomap.cli.commands.evaluate import run_evaluate
lazy from sonomap.cli.commands.export import run_export
lazy from sonomap.cli.commands.label import label_app
lazy from sonomap.cli.commands.layers import run_layers
lazy from sonomap.cli.commands.open import run_open
lazy from sonomap.cli.commands.playlist import playlist_app
lazy from sonomap.cli.commands.similar import run_similar
lazy from sonomap.cli.commands.status import run_status


class _Command(NamedTuple):
    short_help: str
    get_handler: Callable[[], Callable[..., None] | typer.Typer]
    """A function, because evaluating a lazily imported name imports its module."""


_COMMANDS = frozendict(
    demo=_Command("Map a synthesised library, and open the page.", lambda: run_demo),
    open=_Command("Map sounds or a table, and open the page.", lambda: run_open),
    build=_Command("Make a map, or bring it up to date.", lambda: run_build),
    status=_Command("Show what a project holds.", lambda: run_status),
    export=_Command("Write a map as a table, a picture or a page.", lambda: run_export),
    similar=_Command("List the items most like an item or a file.", lambda: run_similar),
    evaluate=_Command("Compare PCA, Isomap and t-SNE in a report.", lambda: run_evaluate),
    layers=_Command("Train a network, and map each of its layers.", lambda: run_layers),
    playlist=_Command("Make playlists that drift from track to track.", lambda: playlist_app),
    label=_Command("Label a few items, and predict the rest.", lambda: label_app),
)


def create_app(command_names: Container[str] = _COMMANDS) -> typer.Typer:
    """Create the application. A command that is not in ``command_names`` is only listed in help."""
    app = typer.Typer(
        help=(
            "Turn a folder of sounds, or a table of numbers, into a map on which similar things "
            "lie together."
        ),
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    app.callback()(_declare_global_options)
    for name, command in _COMMANDS.items():
        handler = command.get_handler() if name in command_names else lambda: None
        if isinstance(handler, typer.Typer):
            app.add_typer(handler, name=name, short_help=command.short_help)
        else:
            app.command(name, short_help=command.short_help)(handler)
    return app


def _print_version(is_requested: bool) -> None:
    if is_requested:
        print(f"sonomap {__version__}")
        raise typer.Exit


def _declare_global_options(
    _version: bool = typer.Option(
        False, "--version", callback=_print_version, is_eager=True, help="Show the version."
    ),
) -> None:
    pass
