"""Sharing a group of options between commands, which Typer does not support."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

type Command = Callable[..., None]


def expand_option_groups(**parsers: Callable[..., object]) -> Callable[[Command], Command]:
    """Replace parameters of a command with the options that their ``parsers`` declare.

    Each keyword names a keyword-only parameter of the command, which receives its parser's result.
    """
    groups = {name: inspect.signature(parser).parameters for name, parser in parsers.items()}

    def decorate_command(command: Command) -> Command:
        @functools.wraps(command)
        def run_command(**arguments: Any) -> None:
            for name, group in groups.items():
                group_arguments = {option: arguments.pop(option) for option in group}
                arguments[name] = parsers[name](**group_arguments)
            command(**arguments)

        parameters: list[inspect.Parameter] = []
        for name, parameter in inspect.signature(command).parameters.items():
            parameters += groups[name].values() if name in groups else [parameter]
        keyword_parameters = [
            parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters
        ]
        run_command.__signature__ = inspect.Signature(keyword_parameters)  # type: ignore[attr-defined]
        run_command.__annotations__ = {
            parameter.name: parameter.annotation for parameter in parameters
        }
        return run_command

    return decorate_command
