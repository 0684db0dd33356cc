"""Generators of the manual's reference pages, ``docs/commands.md`` and ``docs/api.md``."""

import pkgutil
import textwrap
from pathlib import Path

import griffe
import typer
from sklearn.base import BaseEstimator

import sonomap
from sonomap import errors, metrics
from sonomap.build_options import OPTIONS, Scope
from sonomap.cli.app import create_app
from sonomap.export.tracks import Track
from sonomap.project.labels.propagation import Propagation, Suspect
from sonomap.project.playlist import Playlist
from sonomap.project.query.similarity import Match
from sonomap.project.snapshot import MapSnapshot
from sonomap.server.launch import Page
from sonomap.storage.networks import LayerScore

MAX_LINE_LENGTH = 100

COMMANDS_INTRODUCTION = """# Commands

Results go to standard output, and progress and messages to standard error. This page is generated
from `--help`."""

API_INTRODUCTION = """# API reference

This page is generated from the signatures and docstrings. The [Python guide](python.md) has
examples.

Sections: [Projects](#projects), [Data sets](#data-sets), [Estimators](#estimators),
[Metrics](#metrics), [Result types](#result-types), [Build options](#build-options) and
[Errors](#errors).

In signatures, `AnyPath` is a string or a path object, `Floats` is a float32 NumPy array, and
`Column` is a NumPy array of numbers or of strings."""

BUILD_OPTIONS_INTRODUCTION = """## Build options

`BuildOptions` declares the keywords of `sonomap.build` and `Project.update`. An omitted option, or
None, keeps its value from the previous build, except that `forget`, `relayout` and the execution
options apply to one build only. The default is what a new project uses."""

ERRORS_INTRODUCTION = """## Errors

These classes are in `sonomap.errors`, and `sonomap.SonomapError` is their base class.
`str(error)` is the message, and `error.parameters` lists the keywords that it names. An
`InvalidParameterError` also has the attributes `parameter` and `value`."""

# Section title: (the module that exports the objects, the objects).
API_SECTIONS = frozendict(
    {
        "Projects": ("sonomap", [sonomap.build, sonomap.map_network, sonomap.Project]),
        "Data sets": ("sonomap", [sonomap.extract, sonomap.read_table, sonomap.Dataset]),
        "Estimators": (
            "sonomap",
            [sonomap.TSNE, sonomap.SNE, sonomap.Isomap, sonomap.HDA, sonomap.ParametricTSNE],
        ),
        "Metrics": ("sonomap.metrics", [getattr(metrics, name) for name in metrics.__all__]),
        "Result types": (
            "",
            [MapSnapshot, Match, Playlist, Track, Propagation, Suspect, LayerScore, Page],
        ),
    }
)

# These classes also have members for other packages of sonomap, which users must not rely on.
PUBLIC_MEMBERS = frozendict(
    {
        sonomap.Project: """
            path maps status map update table show export export_dictionary export_layers similar
            duplicates playlist_path playlist_walk playlists collections label import_labels undo
            propagate evaluate layers
        """.split(),
        sonomap.Dataset: ["ids", "matrix", "columns", "skipped", "metadata", "standardized"],
        metrics.Score: ["interval"],
        MapSnapshot: ["name", "ids", "xy", "features", "dataset"],
        Playlist: ["items", "missing", "tracks", "save", "export"],
        Track: ["item", "seconds", "artist", "title", "is_missing"],
        Page: ["url", "selection", "close"],
    }
)


def join_blocks(blocks):
    return "\n\n".join(block for block in blocks if block) + "\n"


def format_table(header, rows):
    def format_row(cells):
        escaped_cells = (" ".join(cell.split()).replace("|", r"\|") for cell in cells)
        return f"| {' | '.join(escaped_cells)} |"

    return "\n".join([format_row(header), "|---" * len(header) + "|", *map(format_row, rows)])


def format_code(value):
    return "" if value is None else f"`{value}`"


def format_commands(command, name, parent_context=None):
    context = command.context_class(
        command, parent_context, info_name=name, terminal_width=MAX_LINE_LENGTH
    )
    subcommands = getattr(command, "commands", {})
    if not subcommands:
        yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```"
    for subcommand_name, subcommand in subcommands.items():
        yield from format_commands(subcommand, subcommand_name, context)


def generate_command_reference():
    sections = format_commands(typer.main.get_command(create_app()), "sonomap")
    return join_blocks([COMMANDS_INTRODUCTION, *sections])


def format_default(default):
    """Return the source of a default, with a module constant replaced by its value."""
    if isinstance(default, griffe.ExprName):
        return repr(pkgutil.resolve_name(default.canonical_path))
    return str(default)


def format_signature(definition):
    """Return a code block with one parameter a line, unless the signature fits on one."""
    prefixes = {griffe.ParameterKind.var_positional: "*", griffe.ParameterKind.var_keyword: "**"}
    parameters = []
    for parameter in definition.parameters:
        if parameter.name in ("self", "cls"):
            continue
        has_star = any(text.startswith("*") for text in parameters)
        if parameter.kind is griffe.ParameterKind.keyword_only and not has_star:
            parameters.append("*")
        text = f"{prefixes.get(parameter.kind, '')}{parameter.name}: {parameter.annotation}"
        if parameter.default is not None and parameter.kind not in prefixes:
            text += f" = {format_default(parameter.default)}"
        parameters.append(text)
    return_type = f" -> {definition.returns}" if definition.is_function else ""
    signature = f"{definition.name}({', '.join(parameters)}){return_type}"
    if len(signature) > MAX_LINE_LENGTH:
        lines = "".join(f"    {text},\n" for text in parameters)
        signature = f"{definition.name}(\n{lines}){return_type}"
    return f"```py\n{signature}\n```"  # not "python", which marks an example to run


def format_list_item(name, annotation, description):
    term = format_code(name or annotation)
    if name and annotation:
        term += f" ({format_code(annotation)})"
    text = ": ".join(part for part in (term, description) if part)
    return "- " + text.replace("\n", "\n  ")


def parse_docstring(definition):
    if not definition.docstring:
        return []
    style = "numpy" if "\n---" in definition.docstring.value else "google"
    return definition.docstring.parse(style, warnings=False)


def format_docstring(definition):
    """Yield the Markdown blocks of a NumPy-style or Google-style docstring."""
    for section in parse_docstring(definition):
        match section:
            case griffe.DocstringSectionText():
                yield section.value
            case griffe.DocstringSectionAdmonition():
                yield f"**{section.title}**\n\n{section.value.description}"
            case griffe.DocstringSectionExamples():
                yield from (f"```pycon\n{text}\n```" for _, text in section.value)
            case griffe.DocstringSectionAttributes():
                pass  # format_attributes merges these with the class's own
            case _:
                yield f"**{section.kind.value.capitalize()}**"
                yield "\n".join(format_docstring_entry(definition, item) for item in section.value)


def format_docstring_entry(definition, entry):
    name = getattr(entry, "name", "")
    # Griffe copies a missing type from the signature, which is shown already.
    is_type_repeated = any(entry.annotation is other.annotation for other in definition.parameters)
    return format_list_item(name, None if is_type_repeated else entry.annotation, entry.description)


def get_public_members(definition, member_names):
    if member_names:
        return [definition.all_members[name] for name in member_names]
    return [member for name, member in definition.all_members.items() if not name.startswith("_")]


def format_attributes(definition, members):
    items = {}
    for member in members:
        description = member.docstring.value if member.docstring else ""
        items[member.name] = format_list_item(member.name, member.annotation, description)
    for section in parse_docstring(definition):
        if isinstance(section, griffe.DocstringSectionAttributes):
            for entry in section.value:
                items[entry.name] = format_list_item(
                    entry.name, entry.annotation, entry.description
                )
    if items:
        yield "**Attributes**"
        yield "\n".join(items.values())


def format_class_members(definition, public_class):
    members = get_public_members(definition, PUBLIC_MEMBERS.get(public_class))
    # An estimator's attributes repeat its parameters, and its docstring lists the fitted ones.
    is_estimator = issubclass(public_class, BaseEstimator)
    attributes = [] if is_estimator else [member for member in members if member.is_attribute]
    yield from format_attributes(definition, attributes)
    for member in members:
        if member.is_function:
            yield f"#### {definition.name}.{member.name}"
            yield format_signature(member)
            yield from format_docstring(member)


def format_api_sections():
    package = griffe.load("sonomap", search_paths=[Path(sonomap.__file__).parents[1]])
    for title, (module_name, objects) in API_SECTIONS.items():
        yield f"## {title}"
        for public_object in objects:
            path = f"{public_object.__module__}.{public_object.__name__}"
            definition = package.modules_collection[path]
            yield (
                f"### {module_name}.{definition.name}" if module_name else f"### {definition.name}"
            )
            # Users receive the result types and the dataclasses, and do not construct them.
            if module_name and definition.parameters and "dataclass" not in definition.labels:
                yield format_signature(definition)
            yield from format_docstring(definition)
            if definition.is_class:
                yield from format_class_members(definition, public_object)


def format_build_options():
    def format_option(option):
        type_name = str(option.value_type).removesuffix(" | None")
        for module_prefix in ("collections.abc.", "os."):
            type_name = type_name.replace(module_prefix, "")
        scope = "layout" if option.scope is Scope.METHOD else option.scope
        return [
            format_code(option.name),
            format_code(type_name),
            "" if option.default is None else format_code(repr(option.default)),
            ", ".join(option.methods) or scope,
            option.help,
        ]

    header = ["Keyword", "Type", "Default", "Applies to", "Description"]
    return format_table(header, map(format_option, OPTIONS.values()))


def format_error_hierarchy(error_class):
    """Return a nested list of ``error_class`` and its subclasses in ``sonomap.errors``."""
    summary = error_class.__doc__.partition("\n\n")[0].replace("\n", " ")
    lines = [f"- `{error_class.__name__}({error_class.__base__.__name__})`: {summary}"]
    for subclass in error_class.__subclasses__():
        if subclass.__module__ == errors.__name__:
            lines.append(textwrap.indent(format_error_hierarchy(subclass), "  "))
    return "\n".join(lines)


def generate_api_reference():
    return join_blocks(
        [
            API_INTRODUCTION,
            *format_api_sections(),
            BUILD_OPTIONS_INTRODUCTION,
            format_build_options(),
            ERRORS_INTRODUCTION,
            format_error_hierarchy(errors.SonomapError),
        ]
    )
