"""The options that restrict a search or a playlist to some items."""

from typing import Annotated, TypedDict

from sonomap.cli.options import MapName, create_option
from sonomap.errors import InvalidParameterError


class Filters(TypedDict):
    where: dict[str, list[str]]
    exclude: list[str]
    map: str | None


def parse_filter_options(
    folder: Annotated[list[str] | None, create_option("NAME", "Only items in this folder.")] = None,
    label: Annotated[
        list[str] | None, create_option("NAME", "Only items with this label, given or predicted.")
    ] = None,
    seconds: Annotated[
        list[str] | None, create_option("LOW..HIGH", "Only items of this length.")
    ] = None,
    tempo: Annotated[
        list[str] | None, create_option("LOW..HIGH", "Only items of this tempo.")
    ] = None,
    key: Annotated[
        list[str] | None, create_option("KEY", "Only items in this key, such as 'A minor'.")
    ] = None,
    where: Annotated[
        list[str] | None,
        create_option("COLUMN=VALUE", "Any column or tag, such as genre=jazz or artist!=X*."),
    ] = None,
    exclude: Annotated[
        list[str] | None, create_option("PATTERN", "Leave out matching names and folders.")
    ] = None,
    map: MapName = None,
) -> Filters:
    shortcuts = {"folder": folder, "label": label, "seconds": seconds, "tempo": tempo, "key": key}
    conditions = {column: list(values) for column, values in shortcuts.items() if values}
    for condition in where or []:
        column, separator, value = condition.partition("=")
        if not separator:
            raise InvalidParameterError(
                "where", condition, "written as genre=jazz or loudness=-20..-10"
            )
        conditions.setdefault(column, []).append(value)
    return Filters(where=conditions, exclude=exclude or [], map=map)
