"""Printing results to standard output."""

lazy import json

from sonomap.text import escape_control_characters


def print_line(text: str) -> None:
    """Print ``text``, which may hold users' names, so that it cannot control the terminal."""
    print(escape_control_characters(text))


def print_json(value: object) -> None:
    print(json.dumps(value, indent=1))
