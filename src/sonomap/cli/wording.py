"""Naming parameters and operations as the command line spells them."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any
lazy import shlex

from typer.core import TyperOption
from typer.main import get_command

from sonomap.cli.app import create_app
from sonomap.errors import NO_VALUE, Operation, Parameter, Wording

_COMMANDS_BY_OPERATION = frozendict(
    update="build",
    show="open",
    duplicates="similar --duplicates",
    export_layers="export --layers",
    export_dictionary="export --dictionary",
    label="label set",
    import_labels="label import",
    undo="label undo",
    propagate="label propagate",
    playlist_path="playlist path",
    playlist_walk="playlist walk",
    playlists="playlist saved",
)
# A build passes its options to estimators, whose errors use scikit-learn's names.
_OPTIONS_BY_ESTIMATOR_PARAMETER = frozendict(
    n_neighbors="neighbors",
    max_iter="iterations",
    n_jobs="jobs",
    random_state="seed",
)


class CommandLineWording(Wording):
    """Finds a parameter's flag among the commands, which name theirs as Python does."""

    @cached_property
    def _options(self) -> dict[str | None, TyperOption]:
        options: dict[str | None, TyperOption] = {}
        for option in _iter_options(get_command(create_app())):
            options.setdefault(option.name, option)
        return options

    def format_parameter(self, parameter: Parameter) -> str:
        name = _OPTIONS_BY_ESTIMATOR_PARAMETER.get(parameter.name, parameter.name)
        option = self._options.get(name)
        if option is None:
            return super().format_parameter(parameter)
        if parameter.value is False and option.secondary_opts:
            return option.secondary_opts[0]
        if parameter.value is NO_VALUE or option.is_flag:
            return option.opts[0]
        return f"{option.opts[0]} {shlex.quote(_format_value(parameter.value))}"

    def format_operation(self, operation: Operation) -> str:
        return f"`sonomap {_COMMANDS_BY_OPERATION.get(operation.name, operation.name)}`"


def _iter_options(command: Any) -> Iterator[TyperOption]:
    yield from (parameter for parameter in command.params if isinstance(parameter, TyperOption))
    for subcommand in getattr(command, "commands", {}).values():
        yield from _iter_options(subcommand)


def _format_value(value: object) -> str:
    match value:
        case Mapping():
            return ",".join(f"{key}={_format_value(entry)}" for key, entry in value.items())
        case list() | tuple():
            return ",".join(map(_format_value, value))
        case float():
            return f"{value:g}"
    return str(value)
