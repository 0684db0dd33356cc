from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from sonomap.cli.filter_options import Filters, parse_filter_options
from sonomap.cli.option_groups import expand_option_groups
from sonomap.cli.options import Force, MapName, ProjectPath, create_option
from sonomap.cli.output import print_line
from sonomap.errors import InvalidParameterError, NotFoundError
lazy from sonomap.project import Playlist, Project

playlist_app = Typer(
    help="Make playlists that drift from track to track.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

Length = Annotated[int | None, create_option("N", "Exactly this many tracks.")]
Minutes = Annotated[float | None, create_option("N", "About this long.")]


@dataclass
class PlaylistOutput:
    """The options that say where a playlist goes."""

    outputs: Annotated[
        list[Path] | None,
        create_option(
            "FILE",
            ".m3u8, .json, .png, .zip, an audio suffix, or a folder. Repeat for several.",
            "--output",
            "-o",
        ),
    ] = None
    save: Annotated[str | None, create_option("NAME", "Keep the playlist in the project.")] = None
    relative: Annotated[
        bool, Option("--relative", help="Write paths relative to the playlist.")
    ] = False
    prefix: Annotated[str | None, create_option("OLD=NEW", "Replace the start of each path.")] = (
        None
    )
    uris: Annotated[bool, Option("--uris", help="Percent-encode every entry.")] = False
    plain_paths: Annotated[
        bool, Option("--plain-paths", help="Write #, ? and % as they are, as MPD requires.")
    ] = False
    crossfade: Annotated[float, Option(min=0, metavar="SECONDS", help="For an audio file.")] = 4.0
    force: Force = False

    def __post_init__(self) -> None:
        if self.prefix is not None and "=" not in self.prefix:
            raise InvalidParameterError(
                "prefix", self.prefix, "written as /here/Music=/there/Music"
            )

    def write_playlist(self, playlist: Playlist) -> None:
        """Export, save and print ``playlist``."""
        old_prefix, _, new_prefix = (self.prefix or "").partition("=")
        playlist.export_all(
            self.outputs or [],
            relative=self.relative,
            prefix=(old_prefix, new_prefix) if self.prefix else None,
            uris=self.uris,
            plain_paths=self.plain_paths,
            crossfade=self.crossfade,
            force=self.force,
        )
        if self.save is not None:
            playlist.save(self.save)
        for track in playlist.tracks:
            print_line(f"{track.item}  (missing)" if track.is_missing else track.item)


@playlist_app.command("path")
@expand_option_groups(filters=parse_filter_options, output=PlaylistOutput)
def run_path(
    project: ProjectPath,
    stops: Annotated[
        list[str], Argument(metavar="ITEM", help="The first, any stops, and the last.")
    ],
    length: Length = None,
    minutes: Minutes = None,
    *,
    filters: Filters,
    output: PlaylistOutput,
) -> None:
    """The shortest way from one item to another; or, with a length, the smoothest."""
    playlist = Project(project).playlist_path(*stops, length=length, minutes=minutes, **filters)
    output.write_playlist(playlist)


@playlist_app.command("walk")
@expand_option_groups(filters=parse_filter_options, output=PlaylistOutput)
def run_walk(
    project: ProjectPath,
    seeds: Annotated[list[str], Argument(metavar="FROM")],
    length: Length = None,
    minutes: Minutes = None,
    stray: Annotated[
        float | None, create_option("0..1", "0 stays by the start, and 1 never turns back.")
    ] = None,
    seed: Annotated[
        int | None, Option(min=0, metavar="N", help="The same seed gives the same walk.")
    ] = None,
    *,
    filters: Filters,
    output: PlaylistOutput,
) -> None:
    """A random walk from one or more items, which repeats nothing."""
    playlist = Project(project).playlist_walk(
        *seeds, length=length, minutes=minutes, stray=stray, seed=seed, **filters
    )
    output.write_playlist(playlist)


@playlist_app.command("saved")
@expand_option_groups(output=PlaylistOutput)
def run_saved(
    project: ProjectPath,
    name: Annotated[str | None, Argument()] = None,
    map: MapName = None,
    *,
    output: PlaylistOutput,
) -> None:
    """List the saved playlists, or write one out."""
    playlists = Project(project).playlists(map)
    if name is None:
        for saved_name, playlist in playlists.items():
            suffix = f"  ({len(playlist.missing):,} missing)" if playlist.missing else ""
            print_line(f"{len(playlist):5}  {saved_name}{suffix}")
    elif name in playlists:
        output.write_playlist(playlists[name])
    else:
        saved_names = ", ".join(playlists) or "none"
        raise NotFoundError(f"No playlist is named {name!r}: the saved ones are {saved_names}.")
