"""A floor plan as plain data: rectangular rooms that tile an outline, with doorways and windows."""

from dataclasses import dataclass, replace
from functools import cached_property

import shapely
from shapely import MultiPolygon, Polygon

from gstkit.world.model import Doorway, Point, Room

HALF_WALL_M = 0.07
OUTER_WALL_M = 0.13  # Beyond the centre line, so that outer walls are the thicker ones on a map.

Rect = tuple[float, float, float, float]  # Least x, least y, most x, most y.


@dataclass(frozen=True)
class Cell:
    """A room, measured to the centre lines of its walls."""

    kind: str
    rect: Rect

    @property
    def size(self) -> tuple[float, float]:
        return self.rect[2] - self.rect[0], self.rect[3] - self.rect[1]

    @property
    def area_m2(self) -> float:
        return self.size[0] * self.size[1]

    @property
    def inside(self) -> Rect:
        return grown(self.rect, -HALF_WALL_M)


@dataclass(frozen=True)
class Window:
    """From `start` to `end` along an outer wall's centre line. One with no sill is the shut front door."""

    room: int
    start: Point
    end: Point
    sill_m: float
    top_m: float

    @property
    def is_door(self) -> bool:
        return self.sill_m == 0


@dataclass(frozen=True)
class FloorPlan:
    kind: str
    height_m: float
    cells: tuple[Cell, ...]
    doorways: tuple[Doorway, ...]
    windows: tuple[Window, ...]

    @property
    def area_m2(self) -> float:
        """Inside the centre line of the outer walls."""
        return sum(cell.area_m2 for cell in self.cells)

    @property
    def bounds(self) -> Rect:
        return self.walls.bounds

    @cached_property
    def rooms(self) -> tuple[Room, ...]:
        return tuple(Room(cell.kind, shapely.box(*cell.inside)) for cell in self.cells)

    @cached_property
    def outline(self) -> Polygon:
        return shapely.union_all([shapely.box(*cell.rect) for cell in self.cells]).simplify(0)

    @cached_property
    def walls(self) -> Polygon | MultiPolygon:
        """From above, with gaps at the doorways."""
        gaps = [shapely.box(*across(door, HALF_WALL_M + 0.01)) for door in self.doorways]
        hollow = shapely.union_all([room.floor for room in self.rooms] + gaps)
        return self.outline.buffer(OUTER_WALL_M, join_style="mitre").difference(hollow)


def grown(rect: Rect, by_m: float) -> Rect:
    return rect[0] - by_m, rect[1] - by_m, rect[2] + by_m, rect[3] + by_m


def run_axis(opening: Doorway | Window) -> int:
    """0 if the opening's wall runs along x, 1 if along y."""
    return int(opening.start[0] == opening.end[0])


def across(opening: Doorway | Window, depth_m: float, beside_m: float = 0) -> Rect:
    """The rectangle that reaches `depth_m` to both sides of an opening, and `beside_m` past its ends."""
    (x0, y0), (x1, y1) = sorted([opening.start, opening.end])
    dx, dy = (depth_m, beside_m) if run_axis(opening) else (beside_m, depth_m)
    return x0 - dx, y0 - dy, x1 + dx, y1 + dy


def mirror_plan(plan: FloorPlan) -> FloorPlan:
    """The same plan with left and right exchanged, in the same bounds."""
    span = min(cell.rect[0] for cell in plan.cells) + max(cell.rect[2] for cell in plan.cells)

    def flip(x: float) -> float:
        return round(span - x, 3)

    def ends(opening: Doorway | Window) -> dict:
        start, end = sorted((flip(x), y) for x, y in (opening.start, opening.end))
        return {"start": start, "end": end}

    return replace(
        plan,
        cells=tuple(
            Cell(cell.kind, (flip(cell.rect[2]), cell.rect[1], flip(cell.rect[0]), cell.rect[3]))
            for cell in plan.cells
        ),
        doorways=tuple(replace(door, **ends(door)) for door in plan.doorways),
        windows=tuple(replace(window, **ends(window)) for window in plan.windows),
    )
