"""Find the rooms and doorways of a floor from its shape alone."""

from itertools import combinations

import numpy as np
import shapely
from shapely import Polygon

from gstkit.world.model import Doorway, Point, Room

WIDEST_DOORWAY_M = 1.32  # A wider opening joins two spaces into one room.
LEAST_ROOM_M2 = 1.8
DOORWAY_HEIGHT_M = 2.1
_SEAM_M = 0.002


def find_rooms(floor: Polygon) -> tuple[tuple[Room, ...], tuple[Doorway, ...]]:
    """Shrinking the floor closes its doorways. Each island that is left grows back into a room."""
    reach_m = WIDEST_DOORWAY_M / 2
    rooms: list[Polygon] = []
    for core in _pieces(floor.buffer(-reach_m, join_style="mitre")):
        grown = core.buffer(reach_m + _SEAM_M, join_style="mitre").intersection(floor)
        rooms += [p for p in _pieces(grown.difference(shapely.union_all(rooms))) if p.intersects(core)][:1]
    # What remains is thresholds, nooks and narrow corridors.
    for rest in _pieces(floor.difference(shapely.union_all(rooms))):
        seams = [rest.buffer(_SEAM_M).intersection(room).area for room in rooms]
        if rest.area >= LEAST_ROOM_M2 or not rooms:
            rooms.append(rest)
        elif max(seams) > 0:
            host = int(np.argmax(seams))
            rooms[host] = _pieces(rooms[host].union(rest.buffer(_SEAM_M / 10, join_style="mitre")))[0]
    doorways = [
        Doorway((a, b), *_ends(seam), DOORWAY_HEIGHT_M)
        for a, b in combinations(range(len(rooms)), 2)
        for seam in _pieces(rooms[a].buffer(_SEAM_M).intersection(rooms[b].buffer(_SEAM_M)))
    ]
    return tuple(Room("room", room.simplify(_SEAM_M)) for room in rooms), tuple(doorways)


def _pieces(shape: shapely.Geometry) -> list[Polygon]:
    """The largest first."""
    polygons = [part for part in shapely.get_parts(shape) if part.geom_type == "Polygon" and part.area > 0]
    return sorted(polygons, key=lambda part: (-part.area, part.bounds))


def _ends(seam: Polygon) -> tuple[Point, Point]:
    """The two points of a thin shape that are farthest apart."""
    points = shapely.get_coordinates(seam.convex_hull).round(3)
    gaps = np.linalg.norm(points[:, None] - points, axis=2)
    (x0, y0), (x1, y1) = sorted(points[list(np.unravel_index(gaps.argmax(), gaps.shape))].tolist())
    return (x0, y0), (x1, y1)
