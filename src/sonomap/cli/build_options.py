"""The command-line form of ``BuildOptions``."""

import inspect
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Annotated, Any, get_args

from sonomap import build_options
from sonomap.build_options import OPTIONS, BuildOptions, normalize_options
from sonomap.cli.options import create_option, parse_weights


def parse_build_options(**arguments: Any) -> BuildOptions:
    options = {name: _parse_argument(OPTIONS[name], value) for name, value in arguments.items()}
    return normalize_options(options)


def _parse_argument(option: build_options.Option, value: Any) -> object:
    value_types = get_args(option.value_type)
    if Mapping[str, float] in value_types:
        return parse_weights(value)
    if float in value_types and isinstance(value, str):  # a number or a keyword
        with suppress(ValueError):
            return float(value)
    return value


def _get_argument_type(option: build_options.Option) -> Any:
    """Return the type that Typer parses. A union other than with None is parsed as text."""
    value_types = set(get_args(option.value_type)) - {type(None)}
    if value_types & {Sequence[str], Mapping[str, float]}:
        return list[str] | None
    if value_types in ({bool}, {int}, {float}):
        return option.value_type
    return str | None


def _create_parameter(option: build_options.Option) -> inspect.Parameter:
    help_text = option.help
    if option.default is not None and not isinstance(option.default, bool):
        default = f"{option.default:g}" if isinstance(option.default, float) else option.default
        help_text += f" A new project uses {default}."
    flag = option.flag or f"--{option.name.replace('_', '-')}"
    annotation = Annotated[  # type: ignore[valid-type]
        _get_argument_type(option),
        create_option(option.metavar, help_text, flag, minimum=option.minimum),
    ]
    return inspect.Parameter(
        option.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


parse_build_options.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
    [_create_parameter(option) for option in OPTIONS.values()]
)
