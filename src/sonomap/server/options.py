"""The build options that the page can set, and their names in messages."""

from collections.abc import Mapping

from sonomap.build_options import OPTIONS, Scope
from sonomap.errors import NO_VALUE, Operation, Parameter, Wording

PAGE_OPTIONS = frozendict(
    {name: option for name, option in OPTIONS.items() if option.scope is not Scope.EXECUTION}
)


class PageWording(Wording):
    """Names a parameter by its label on the page."""

    def format_parameter(self, parameter: Parameter) -> str:
        option = OPTIONS.get(parameter.name)
        label = _quote(option.label if option else _to_label(parameter.name))
        if parameter.value is NO_VALUE:
            return label
        return f"{label} set to {_format_value(parameter.value)}"

    def format_operation(self, operation: Operation) -> str:
        if operation.name == "status":  # the page has no counterpart
            return "`sonomap status`"
        return _quote(_to_label(operation.name))


def _to_label(name: str) -> str:
    return name.replace("_", " ").capitalize()


def _quote(text: str) -> str:
    return f"“{text}”"


def _format_value(value: object) -> str:
    match value:
        case bool():
            return "on" if value else "off"
        case str():
            return _quote(value)
        case Mapping():
            return ", ".join(f"{key}={entry}" for key, entry in value.items())
        case list() | tuple():
            return ", ".join(map(_format_value, value))
    return str(value)
