"""Errors and messages for users. Each states the cause, and then the remedy.

A message is a string, or a template string in which ``Parameter`` and ``Operation`` stand for what
each interface calls by its own name::

    raise InputError(t"{path} can be read in two ways: give {Parameter('decimal')}.")

Python shows `decimal` there, and the command line --decimal.
"""

from dataclasses import dataclass
from string.templatelib import Template, convert

NO_VALUE = sentinel("NO_VALUE")


@dataclass(frozen=True)
class Parameter:
    """A keyword of the Python interface, such as ``id_column``, with or without a value."""

    name: str
    value: object = NO_VALUE


@dataclass(frozen=True)
class Operation:
    """A function of the Python interface, such as ``build``, ``layers`` or ``status``."""

    name: str


class Wording:
    """Names parameters and operations as Python does. Other interfaces subclass it."""

    def format_parameter(self, parameter: Parameter) -> str:
        if parameter.value is NO_VALUE:
            return f"`{parameter.name}`"
        return f"`{parameter.name}={parameter.value!r}`"

    def format_operation(self, operation: Operation) -> str:
        owner = "sonomap" if operation.name == "build" else "Project"
        return f"`{owner}.{operation.name}()`"


type Text = str | Template | Message


class Message:
    """A text whose parameters and operations have yet to be worded. It can be pickled."""

    def __init__(self, text: Text) -> None:
        self.parts: list[str | Parameter | Operation] = []
        if isinstance(text, Message):
            self.parts += text.parts
            return
        for part in [text] if isinstance(text, str) else text:
            if isinstance(part, str):
                self.parts.append(part)
            elif isinstance(part.value, Parameter | Operation):
                self.parts.append(part.value)
            elif isinstance(part.value, Template | Message):
                self.parts += Message(part.value).parts
            else:
                self.parts.append(format(convert(part.value, part.conversion), part.format_spec))

    def format(self, wording: Wording) -> str:
        def format_part(part: str | Parameter | Operation) -> str:
            match part:
                case Parameter():
                    return wording.format_parameter(part)
                case Operation():
                    return wording.format_operation(part)
            return part

        return "".join(map(format_part, self.parts))

    def __str__(self) -> str:
        return self.format(Wording())


class SonomapError(ValueError):
    """A mistake that the user can correct. Commands print it without a traceback."""

    def __init__(self, message: Text = "") -> None:
        self.message = Message(message)
        super().__init__(str(self.message))

    @property
    def parameters(self) -> list[Parameter]:
        """The parameters that the message names, with any values."""
        return [part for part in self.message.parts if isinstance(part, Parameter)]

    def __reduce__(self) -> tuple[object, ...]:
        # Bypasses __init__, whose signature differs between subclasses.
        return type(self).__new__, (type(self), *self.args), vars(self)


class InvalidParameterError(SonomapError):
    """``parameter`` has a ``value`` that does not meet ``requirement``, such as "at least 1"."""

    def __init__(self, parameter: str, value: object, requirement: Text) -> None:
        self.parameter = parameter
        self.value = value
        super().__init__(t"{Parameter(parameter)} must be {requirement}, got {value!r}.")


class UsageError(SonomapError):
    """The request does not apply: its options conflict, or something must be done first."""


class InputError(SonomapError):
    """A file or an array is malformed or ambiguous."""


class UnreadableAudioError(InputError):
    """One file cannot be analyzed. The message starts with the cause, such as ``silent``."""


class NotFoundError(SonomapError):
    """A path, project, map, item or column does not exist."""


class LimitError(SonomapError):
    """The input exceeds a documented limit."""


class UnavailableError(SonomapError):
    """Something outside the input is missing or broken: a library, a device, a disk or a worker."""


class CancelledError(SonomapError):
    """The user stopped a job. What it had finished is kept."""
