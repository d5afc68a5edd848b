"""Where a target could be in each variant: an item that is there, or a loose thing that is put there."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from typing import TYPE_CHECKING

import numpy as np
import shapely
from numpy.random import Generator
from numpy.typing import NDArray

from gstkit.generate import filters
from gstkit.generate.evidence import Walk, cameras_of, depths_at
from gstkit.generate.filters import Target
from gstkit.world import World, add_item
from gstkit.world.catalogue import CATEGORIES, make_model
from gstkit.world.edits import DOORWAY_CLEAR_M
from gstkit.world.floor import STEP_OVER_M
from gstkit.world.mesh import ItemModel

if TYPE_CHECKING:
    from gstkit.generate.twins.scene import TwinScene, View

# Things that are left standing by a wall in any room or corridor.
# fmt: off
LOOSE_THINGS = (
    "suitcase", "guitar", "standing fan", "vacuum cleaner", "traffic cone", "coat rack", "water cooler",
    "ladder", "telescope", "safe", "barrel", "grandfather clock",
)
# fmt: on
_PART_OF = {"ladder": ("bunk bed",)}
SPOT_EVERY_M = 0.3
WALL_GAP_M = 0.04
ROUTE_CLEAR_M = 0.35
APART_M = 1.2  # Between two loose things, so that neither hides the other.
VIEWER_CLEAR_M = 0.9
# A spot is tried with a box of this width, depth and height, before it is known what will stand there.
_USUAL_M, _LARGEST_M = (0.4, 0.4, 1.2), (1.0, 0.9, 2.05)
_WHOLE_WITHIN_M, _SHOWN_WITHIN_M = 4.5, 7

Mask = NDArray[np.bool_]


class Candidates(ABC):
    """The places that a set's target can have."""

    category: str | None  # Where the question names it.
    xy: NDArray[np.float64]  # (places, 2)
    rooms: NDArray[np.int_]
    shown: Mask  # (places, sampled frames)

    @abstractmethod
    def open_in(self, variant: int, view: "View | None") -> Mask:
        """The places that are free in a variant, and that its current view does not show."""

    @abstractmethod
    def take(self, places: Sequence[int]) -> list[int]:
        """Make each variant's place its target's, and return the targets' ids."""


class Furniture(Candidates):
    """What every variant has. The red box marks another item in each twin's video."""

    category = None

    def __init__(self, scene: "TwinScene") -> None:
        walk, renderer = scene.bare.survey, scene.bare.stage.renderer
        every = (Target(item, walk) for item in scene.venue.base.items)
        items = [target.item for target in every if scene.accepts(filters.target_objection(target, renderer))]
        self._ids = np.array([item.id for item in items], int)
        self.xy = np.array([item.centre[:2] for item in items]).reshape(-1, 2)
        self.rooms = np.array([item.room for item in items], int)
        self.shown = (walk.boxes[walk.sampled][:, self._ids, 0] >= filters.SHOWN_PIXELS).T

    def open_in(self, variant: int, view: "View | None") -> Mask:
        return ~np.isin(self._ids, view.ids[variant] if view else ())

    def take(self, places: Sequence[int]) -> list[int]:
        return self._ids[list(places)].tolist()


@dataclass(frozen=True)
class WallSpots:
    """Places along the walls that the walk shows well."""

    at_wall: NDArray[np.float64]
    inward: NDArray[np.float64]
    rooms: NDArray[np.int_]
    shown: Mask

    @classmethod
    def of(cls, world: World, walk: Walk) -> "WallSpots":
        rows = []
        for index, room in enumerate(world.rooms):
            for ring in shapely.get_rings(shapely.orient_polygons(room.floor)):
                for start, end in pairwise(shapely.get_coordinates(ring)):
                    length_m = float(np.hypot(*(end - start)))
                    dx, dy = (end - start) / max(length_m, 1e-9)
                    steps = np.arange(0.35, length_m - 0.35, SPOT_EVERY_M)
                    rows += [(start[0] + step * dx, start[1] + step * dy, -dy, dx, index) for step in steps]
        at_wall, inward, rooms = np.hsplit(np.reshape(rows, (-1, 5)), [2, 4])
        corners = _box_points(at_wall, inward, _USUAL_M)
        shown, is_whole = np.zeros((len(rooms), len(walk.sampled)), bool), np.zeros(len(rooms), bool)
        for frame in range(len(walk.sampled)):
            far, drawn = (
                a.reshape(corners.shape[:2])
                for a in walk.depths_at(corners.reshape(-1, 3), slice(frame, frame + 1))
            )
            in_sight = drawn >= far - 0.05
            shown[:, frame] = in_sight[:, 0] & (far[:, 0] < _SHOWN_WITHIN_M)
            is_whole |= in_sight.all(axis=1) & (far[:, 0] < _WHOLE_WITHIN_M)
        good = is_whole & (shown.sum(axis=1) >= filters.LEAST_SAMPLED_FRAMES)
        return cls(at_wall[good], inward[good], rooms[good, 0].astype(int), shown[good])

    def seen_in(self, view: "View", variant: int) -> Mask:
        """The spots where anything loose might show in a view, or be in the viewer's way."""
        pose, points = view.poses[variant], _box_points(self.at_wall, self.inward, _LARGEST_M)
        far, drawn = depths_at(points.reshape(-1, 3), cameras_of([pose]), view.depths[variant][None])
        in_sight = (drawn >= far - 0.05).reshape(points.shape[:2]).any(axis=1)
        return in_sight | (np.hypot(*(points[:, 0, :2] - (pose.x, pose.y)).T) < VIEWER_CLEAR_M)


def _box_points(at_wall: np.ndarray, inward: np.ndarray, size: Sequence[float]) -> NDArray[np.float64]:
    """For each spot, the centre and the eight corners of a box with its back to the wall."""
    shares = np.array([(0, 0.5, 0.5), *product((-0.5, 0.5), (0, 1), (0.05, 1))]) * size
    along = inward[:, ::-1] * (1, -1)
    xy = at_wall[:, None] + along[:, None] * shares[:, :1] + inward[:, None] * (shares[:, 1:2] + WALL_GAP_M)
    return np.concatenate([xy, np.broadcast_to(shares[:, 2:], (*xy.shape[:2], 1))], axis=2)


def unused_things(worlds: Sequence[World]) -> list[str]:
    """The loose things that a question could name, since nothing in these worlds bears a like name."""
    present = {item.category for world in worlds for item in world.items}
    alike = {name: (name, *CATEGORIES[name].lookalikes, *_PART_OF.get(name, ())) for name in LOOSE_THINGS}
    return [name for name in alike if not any(word in other for word in alike[name] for other in present)]


class LooseThing(Candidates):
    """One object, which stands at another spot in each variant. No map shows it."""

    def __init__(self, scene: "TwinScene", category: str, rng: Generator) -> None:
        self._scene, self._spots, self._name = scene, scene.wall_spots, category
        self._model = make_model(category, rng)
        self.category, self.rooms, self.shown = category, self._spots.rooms, self._spots.shown
        corners = _box_points(self._spots.at_wall, self._spots.inward, self._model.size)
        self.xy = corners[:, 0, :2].round(3)
        self._fits = _fits(scene.venue.base, scene.bare.survey, self._model, corners, self._spots.inward)

    def open_in(self, variant: int, view: "View | None") -> Mask:
        is_open = self._fits & ~self._scene.closed_spots[variant]
        return is_open & ~self._spots.seen_in(view, variant) if view else is_open

    def take(self, places: Sequence[int]) -> list[int]:
        ids = []
        for variant, (take, place) in enumerate(zip(self._scene.takes, places, strict=True)):
            (x, y), (dx, dy) = self.xy[place].tolist(), self._spots.inward[place]
            ids.append(take.stage.world.next_id)
            yaw_deg = float(np.degrees(np.arctan2(dy, dx)))
            take.stage.world = add_item(take.stage.world, self._name, self._model, x, y, yaw_deg)
            self._scene.closed_spots[variant] |= np.hypot(*(self.xy - (x, y)).T) < APART_M
            self._scene.filled_spots[variant, place] = True
        return ids


def _fits(world: World, walk: Walk, model: ItemModel, corners: np.ndarray, inward: np.ndarray) -> Mask:
    """The spots where the model has a wall behind it, and is clear of furniture, doorways and the walk."""
    outlines = shapely.convex_hull(shapely.multipoints(corners[:, 1:, :2]))
    solid = [
        item.footprint
        for item in world.items
        if item.top_m > STEP_OVER_M and item.transform.z < model.size[2]
    ]
    doors = [
        shapely.LineString([door.start, door.end]).buffer(DOORWAY_CLEAR_M + 0.05) for door in world.doorways
    ]
    in_the_way = shapely.union_all(
        [*solid, *doors, world.walls, shapely.LineString(walk.points).buffer(ROUTE_CLEAR_M)]
    )
    shapely.prepare(in_the_way)
    behind = corners[:, 0, :2] - inward * (model.size[1] / 2 + WALL_GAP_M + 0.02)
    return ~shapely.dwithin(in_the_way, outlines, 0.02) & shapely.contains_xy(world.walls, *behind.T)
