"""The one owner of stored state: building, updating, reading and exporting a project.

The command line and the server import only these names. Each is loaded on first use.
``sonomap.build`` is ``build_project`` here, because ``build`` is a subpackage.
"""

lazy from sonomap.export.writer import ExistingFileError
lazy from sonomap.playlists.path import MAX_PLAYLIST_LENGTH
lazy from sonomap.project.explorer import MapExplorer
lazy from sonomap.project.exports.maps import FORMATS as MAP_FORMATS
lazy from sonomap.project.exports.playlists import FORMATS as PLAYLIST_FORMATS
lazy from sonomap.project.item_media import ItemMedia
lazy from sonomap.project.locate import get_home_directory
lazy from sonomap.project.page_assets import get_page_directory
lazy from sonomap.project.page_data import pack_payload
lazy from sonomap.project.playlist import Playlist
lazy from sonomap.project.service import Project, prepare_build
lazy from sonomap.project.service import build as build_project

__all__ = [
    "MAP_FORMATS",
    "MAX_PLAYLIST_LENGTH",
    "PLAYLIST_FORMATS",
    "ExistingFileError",
    "ItemMedia",
    "MapExplorer",
    "Playlist",
    "Project",
    "build_project",
    "get_home_directory",
    "get_page_directory",
    "pack_payload",
    "prepare_build",
]
