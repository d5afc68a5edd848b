"""A building as plain data. `axes` states the frame."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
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

LIT_BY_ONE_M2 = 12  # The floor that a light of colour (1, 1, 1) lights well.
LATTICE_M = 2**-13  # About 0.12 mm. Vertices lie on multiples of it, which float32 holds exactly.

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


@dataclass(frozen=True, eq=False)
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


def on_lattice(points: ArrayLike) -> NDArray[np.float32]:
    """Rounded to the lattice. A corner reached by two sums is then one point, and saving loses nothing."""
    return (np.rint(np.asarray(points, float) / LATTICE_M) * LATTICE_M).astype(np.float32)
