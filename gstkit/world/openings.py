"""Where the doorways and windows of a plan go."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from numpy.random import Generator

from gstkit.world.model import Doorway, Point
from gstkit.world.plan import Cell, Window, run_axis
from gstkit.world.programmes import CORRIDOR, ROOM_TYPES, SUITES

DOOR_M = 0.95
DOOR_HEIGHT_M = 2.1
JAMB_M = 0.2  # From an opening to the centre line of the next wall: room for half that wall and a frame.
WINDOW_TOP_M = 2.2
WINDOW_BAY_M = 3.2  # An outer wall has about one window in each stretch of this length.


@dataclass(frozen=True)
class Stretch:
    """A piece of a wall's centre line: from `low` to `high` along `axis`, at `level` on the other axis."""

    axis: int
    level: float
    low: float
    high: float

    @property
    def length_m(self) -> float:
        return round(self.high - self.low, 3)

    def point(self, along: float) -> Point:
        return (self.level, round(along, 3)) if self.axis else (round(along, 3), self.level)

    def holds(self, opening: Doorway | Window) -> bool:
        return (
            run_axis(opening) == self.axis
            and opening.start[1 - self.axis] == self.level
            and self.low + JAMB_M - 1e-6 <= opening.start[self.axis]
            and opening.end[self.axis] <= self.high - JAMB_M + 1e-6
        )


def shared_wall(a: Cell, b: Cell) -> Stretch | None:
    for axis in (0, 1):
        low, high = max(a.rect[axis], b.rect[axis]), min(a.rect[axis + 2], b.rect[axis + 2])
        level = max(a.rect[1 - axis], b.rect[1 - axis])
        if low < high and level == min(a.rect[3 - axis], b.rect[3 - axis]):
            return Stretch(axis, level, low, high)
    return None


def door_wall(a: Cell, b: Cell) -> Stretch | None:
    """The wall between two rooms, if it is long enough for a door."""
    wall = shared_wall(a, b)
    return wall if wall and wall.length_m >= DOOR_M + 2 * JAMB_M else None


def outer_walls(cells: Sequence[Cell], room: int) -> list[Stretch]:
    rect = cells[room].rect
    shared = [wall for other in cells if (wall := shared_wall(cells[room], other))]
    outer = []
    for axis in (0, 1):
        for level in (rect[1 - axis], rect[3 - axis]):
            taken = sorted((w.low, w.high) for w in shared if (w.axis, w.level) == (axis, level))
            edges = [rect[axis], *(edge for span in taken for edge in span), rect[axis + 2]]
            spans = zip(edges[::2], edges[1::2], strict=True)
            outer += [Stretch(axis, level, low, high) for low, high in spans if low < high]
    return outer


def connect(cells: Sequence[Cell], rng: Generator) -> list[tuple[int, int]] | None:
    """Pairs of rooms to join: a tree grown from room 0, and a few loops. None if no sensible tree exists."""
    pairs = [(a, b) for a, b in combinations(range(len(cells)), 2) if door_wall(cells[a], cells[b])]
    steps = sorted(
        (cost + rng.random(), a, b)
        for pair in pairs
        for a, b in (pair, pair[::-1])
        if (cost := _step_cost(cells[a].kind, cells[b].kind)) is not None
    )
    reached, joined = {0}, []
    while len(reached) < len(cells):
        step = next(((a, b) for _, a, b in steps if a in reached and b not in reached), None)
        if step is None:
            return None
        reached.add(step[1])
        joined.append((min(step), max(step)))
    joined += [
        (a, b) for a, b in pairs if (a, b) not in joined and rng.random() < _loop_odds(cells[a], cells[b])
    ]
    corridors = [room for room, cell in enumerate(cells) if cell.kind == CORRIDOR]
    useful = all(sum(room in pair for pair in joined) >= 3 for room in corridors)
    return joined if useful else None


def _step_cost(source: str, target: str) -> float | None:
    if CORRIDOR in (source, target) and ROOM_TYPES[source].access == "open":
        return 0
    if ROOM_TYPES[source].access == "open":
        return 1 if ROOM_TYPES[target].access == "open" else 2
    return 3 if target in SUITES.get(source, ()) else None


def _loop_odds(a: Cell, b: Cell) -> float:
    access = {ROOM_TYPES[a.kind].access, ROOM_TYPES[b.kind].access}
    if "private" in access:
        return 0
    return 0.7 if access == {"open"} else 0.18


def cut_doorway(cells: Sequence[Cell], rooms: tuple[int, int], wall: Stretch, rng: Generator) -> Doorway:
    kinds = [cells[room].kind for room in rooms]
    most = wall.length_m - 2 * JAMB_M
    width = DOOR_M
    if kinds == [CORRIDOR, CORRIDOR]:
        width = min(most, 2.4)
    elif all(ROOM_TYPES[kind].access == "open" for kind in kinds) and rng.random() < 0.6:
        width = min(most, rng.uniform(1.3, 2.6), max(DOOR_M, 0.5 * wall.length_m))
    # Doors tend to be near corners, which leaves whole walls for furniture.
    low = wall.low + JAMB_M + (most - width) * rng.beta(0.5, 0.5)
    return Doorway(rooms, wall.point(low), wall.point(low + width), DOOR_HEIGHT_M)


def cut_windows(cells: Sequence[Cell], room: int, rng: Generator) -> list[Window]:
    """Windows in up to two of a room's outer walls. Room 0 gets the front door as well."""
    walls = [wall for wall in outer_walls(cells, room) if wall.length_m >= 1.4]
    walls.sort(key=lambda wall: -wall.length_m * rng.uniform(0.4, 1))
    sill = ROOM_TYPES[cells[room].kind].sill_m
    wanted = rng.uniform(0.8, 1.2) if sill > 1.3 else rng.uniform(1.1, 1.9)
    windows = []
    on_two_sides = cells[room].area_m2 > 20 and rng.random() < 0.6
    for wall in walls[: 2 if on_two_sides else 1]:
        bays = max(1, round(wall.length_m / WINDOW_BAY_M))
        bay = wall.length_m / bays
        width = min(wanted, bay - 0.7)
        margin = (bay - width) / 2
        shift = rng.uniform(-1, 1) * min(margin - 0.3, 0.6)
        for index in range(bays):
            low = wall.low + index * bay + margin + shift
            windows.append(Window(room, wall.point(low), wall.point(low + width), sill, WINDOW_TOP_M))
    if room == 0 and walls:
        wall = walls[-1]
        low = wall.low + 0.25 if rng.random() < 0.5 else wall.high - 0.25 - DOOR_M
        around = Stretch(wall.axis, wall.level, low - 2.4, low + DOOR_M + 2.4)
        windows = [
            window
            for window in windows
            if not around.holds(window)
            or window.end[wall.axis] < low - 0.25
            or window.start[wall.axis] > low + DOOR_M + 0.25
        ]
        windows.append(Window(room, wall.point(low), wall.point(low + DOOR_M), 0, DOOR_HEIGHT_M))
    return windows
