"""Whether a walk's sampled frames hang together, and how many corners lie between two of them."""

import numpy as np
import shapely
from numpy.typing import NDArray

from gstkit.generate.evidence import Walk, surface_points

LEAST_SHARED = 0.1  # Of one frame's surfaces, that the other shows too.
CORNER_DEG = 60
_NEIGHBOURS = 2  # A frame may be joined past the next one, as when the walk glances aside and back.
_STRAIGHT_M = 0.7  # A walk that strays less than this from a line has not turned.


def is_one_chain(walk: Walk) -> bool:
    """Whether overlapping sampled frames lead from the first to the last.

    If not, a reader would have to guess.
    """
    joined = np.zeros(len(walk.sampled) - 1, bool)  # Each frame to the next.
    for place, (frame, depth) in enumerate(zip(walk.sampled, walk.sampled_depth, strict=True)):
        first = max(0, place - _NEIGHBOURS)
        points = surface_points(walk.poses[frame], depth)
        if not len(points):
            return False
        near = first + np.flatnonzero(
            walk.showing(points, slice(first, place + _NEIGHBOURS + 1)).mean(axis=1) >= LEAST_SHARED
        )
        if len(near):
            joined[near.min() : near.max()] = True
    return bool(joined.all())


def corners_so_far(walk: Walk) -> NDArray[np.int_]:
    """For each sampled frame, how many corners the walk has turned. Turning back counts as one."""
    corners = shapely.get_coordinates(
        shapely.LineString(walk.points).simplify(_STRAIGHT_M, preserve_topology=False)
    )
    headings = np.degrees(np.arctan2(*np.diff(corners, axis=0).T[::-1]))
    turns_deg = np.abs((np.diff(headings) + 180) % 360 - 180)
    counts, frame = np.zeros(len(walk.poses), int), 0
    for corner, turn_deg in zip(corners[1:-1], turns_deg, strict=True):
        frame += int(np.argmax((walk.points[frame:] == corner).all(axis=1)))
        counts[frame:] += turn_deg >= CORNER_DEG
    return counts[walk.sampled]
