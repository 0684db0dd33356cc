"""The command line of a benchmark module."""

import sys


def run_parts(**parts):
    """Call the functions in ``parts`` whose keywords are on the command line, or else all."""
    requested_names = sys.argv[1:]
    if unknown_names := set(requested_names) - set(parts):
        sys.exit(f"No part named {unknown_names.pop()}: choose from {', '.join(parts)}.")
    for name in requested_names or parts:
        parts[name]()
