"""Animate the transitions between maps as a GIF."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from sonomap.dataset import Column, Floats
from sonomap.report.map_figure import plot_maps_side_by_side
from sonomap.runtime.progress import track_progress

_TRANSITION_FRAME_COUNT = 14
_TRANSITION_FRAME_MS = 60
_KEYFRAME_MS = 1400
_AXIS_LIMITS = (-1.03, 1.03)


class _Frame(NamedTuple):
    title: str
    xy: Floats
    duration_ms: int


def save_animation(
    maps: Sequence[tuple[str, Floats]], values: Column, faint: Column, path: Path
) -> None:
    """Write a looping GIF of ``maps``. The arguments are those of ``plot_maps_side_by_side``."""
    frames = list(_interpolate_frames(maps))
    images = []
    with track_progress("Drawing", len(frames), "frames") as advance:
        for frame in frames:
            images.append(_render_frame(frame, values, faint))
            advance(1)
    durations = [frame.duration_ms for frame in frames]
    images[0].save(path, "GIF", save_all=True, append_images=images[1:], duration=durations, loop=0)


def _interpolate_frames(maps: Sequence[tuple[str, Floats]]) -> Iterator[_Frame]:
    keyframes = [_Frame(title, _normalize_positions(xy), _KEYFRAME_MS) for title, xy in maps]
    yield keyframes[0]
    for start, end in pairwise(keyframes):
        for step in range(1, _TRANSITION_FRAME_COUNT + 1):
            eased_fraction = (1 - np.cos(np.pi * step / _TRANSITION_FRAME_COUNT)) / 2
            duration_ms = _KEYFRAME_MS if step == _TRANSITION_FRAME_COUNT else _TRANSITION_FRAME_MS
            yield _Frame(end.title, start.xy + eased_fraction * (end.xy - start.xy), duration_ms)


def _normalize_positions(xy: Floats) -> Floats:
    """Center and scale ``xy`` into [-1, 1], so that only the shape changes between maps."""
    centered = xy - np.nanmean(xy, axis=0)
    return centered / (np.nanmax(np.abs(centered)) or 1)


def _render_frame(frame: _Frame, values: Column, faint: Column) -> Image.Image:
    figure = plot_maps_side_by_side([(frame.title, frame.xy)], values, faint=faint)
    figure.set(size_inches=(5.5, 6.6), dpi=110)
    figure.axes[0].set(adjustable="box", xlim=_AXIS_LIMITS, ylim=_AXIS_LIMITS)
    pixels, size = FigureCanvasAgg(figure).print_to_buffer()
    return Image.frombytes("RGBA", size, pixels).convert("RGB")
