"""Choosing items to click, and their names on the page."""

import numpy as np

from sonomap.text import escape_surrogates

KICK = "drums/kick 01.wav"


def find_isolated_items(project, substring=""):
    """Return the items that contain ``substring``, farthest from any other point first.

    A map differs between processors, so a fixed item may lie under another point.
    """
    snapshot = project.map()
    distances = np.linalg.norm(snapshot.xy[:, np.newaxis] - snapshot.xy, axis=2)
    nearest_distances = np.sort(distances)[:, 1]
    items = [snapshot.ids[row] for row in np.argsort(-nearest_distances)]
    return [item for item in items if substring in item]


def get_display_name(item):
    return escape_surrogates(item.rpartition("/")[2])
