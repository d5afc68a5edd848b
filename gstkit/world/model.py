"""A building as plain data. `axes` states the frame."""

from dataclasses import dataclass
from typing import Literal

from shapely import MultiPolygon, Polygon

from gstkit.world.mesh import Part

# Instance ids: what a pixel of a rendered view shows.
NOTHING_ID = 0
FLOOR_ID = 1
WALL_ID = 2
CEILING_ID = 3
TRIM_ID = 4  # Door frames, skirting boards and the like.
WINDOW_ID = 5
FIRST_ITEM_ID = 16

Point = tuple[float, float]


@dataclass(frozen=True)
class Room:
    kind: str
    floor: Polygon  # Inside the walls.


@dataclass(frozen=True)
class Doorway:
    """A gap in a wall, from `start` to `end` along the wall's centre line. Rooms show only through these."""

    rooms: tuple[int, int]
    start: Point
    end: Point
    height_m: float


@dataclass(frozen=True)
class Surface:
    """A piece of the building itself, in world coordinates. `room` is None if several rooms may see it."""

    id: int
    room: int | None
    part: Part


@dataclass(frozen=True)
class Item:
    """An object in its place. Its parts are in world coordinates."""

    id: int
    category: str
    room: int
    mount: Literal["floor", "surface", "wall", "ceiling"]
    centre: tuple[float, float, float]  # Of its own bounding box.
    size: tuple[float, float, float]  # Width, depth and height of that box.
    yaw_deg: float  # Where its front faces.
    footprint: Polygon | MultiPolygon  # Its outline from above.
    parts: tuple[Part, ...]


@dataclass(frozen=True)
class Light:
    room: int
    position: tuple[float, float, float]
    colour: tuple[float, float, float]  # Linear; (1, 1, 1) lights about 12 m² well.
    radius_m: float


@dataclass(frozen=True)
class World:
    kind: str
    height_m: float
    rooms: tuple[Room, ...]
    doorways: tuple[Doorway, ...]
    walls: Polygon | MultiPolygon  # From above, with gaps at the doorways.
    surfaces: tuple[Surface, ...]
    items: tuple[Item, ...]  # items[i].id == FIRST_ITEM_ID + i
    lights: tuple[Light, ...]

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        return self.walls.bounds
