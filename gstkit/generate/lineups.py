"""A scene's building, and the others that stand beside it as options.

Four generated options are exchangeable: drawn alike, and filtered by rules that do not know which is
right. So the right one cannot be the odd or the central one out.
"""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.random import Generator

from gstkit.generate.settings import BUILDINGS_VERSION, Job
from gstkit.generate.sources import shape_key, world_of
from gstkit.generate.workshop import floor_m2
from gstkit.world import (
    BUILDING_KINDS,
    FloorPlan,
    World,
    area_range,
    furnish,
    make_plan,
    mirror_plan,
    move_one_wall,
)
from gstkit.world.reshaping import reshaped

AREA_SPREAD = 0.05  # Options are within this share of one area.
SAME_WALL_M = 0.5  # Walls nearer than this count as the same wall.
STRETCH = 1.3
LEAST_IMPORTED_MARGIN_M = 3
_GROWTH = 0.1  # Of the range of sizes, when a scene is drawn again. The smallest buildings are all alike.
_TRIES = 200
_DENSE_BUILDINGS = 6  # Furnishing one takes a second.


class Building(NamedTuple):
    plan: FloorPlan
    furnishing: int  # Equal seeds furnish equal rooms alike.


def outline_key(plan: FloorPlan) -> str:
    """The same for a plan that is turned, mirrored or has an inner wall moved."""
    x0, y0, x1, y1 = plan.outline.bounds
    measures = (*sorted((x1 - x0, y1 - y0)), plan.outline.area, plan.outline.length)
    return hashlib.sha256(str([round(100 * measure) for measure in measures]).encode()).hexdigest()[:12]


def split_of(plan: FloorPlan) -> str:
    """Half of all outlines belong to training and half to evaluation, whatever the seed."""
    return ("test", "train")[int(outline_key(plan), 16) % 2]


def wall_difference_m(a: FloorPlan, b: FloorPlan) -> float:
    """The length of wall that one plan has and the other lacks, under the turn that fits best."""
    return _difference_m(*([shapely.box(*cell.rect) for cell in plan.cells] for plan in (a, b)))


def least_difference_m(worlds: Sequence[World]) -> float:
    """`wall_difference_m` of the two worlds that are most alike."""
    rooms = [[room.floor for room in world.rooms] for world in worlds]
    return min(_difference_m(a, b) for a, b in combinations(rooms, 2))


def _difference_m(rooms: Sequence[shapely.Polygon], other_rooms: Sequence[shapely.Polygon]) -> float:
    first, second = _wall_lines(rooms), _wall_lines(other_rooms)
    near_first = first.buffer(SAME_WALL_M, quad_segs=2)
    differences = []
    for turn in range(0, 360, 90):
        turned = shapely.affinity.rotate(second, turn, origin=(0, 0))
        near_turned = turned.buffer(SAME_WALL_M, quad_segs=2)
        differences.append(max(first.difference(near_turned).length, turned.difference(near_first).length))
    return min(differences)


def _wall_lines(rooms: Sequence[shapely.Polygon]) -> shapely.Geometry:
    x0, y0, x1, y1 = shapely.total_bounds(rooms)
    lines = shapely.union_all([room.boundary for room in rooms])
    return shapely.affinity.translate(lines, -(x0 + x1) / 2, -(y0 + y1) / 2)


class Option(NamedTuple):
    world: World
    facts: dict[str, Any]  # Its kind, area and outline, for the ground truth.

    @classmethod
    def of(cls, world: World, outline: str) -> "Option":
        return cls(world, {"kind": world.kind, "area_m2": round(floor_m2(world), 1), "outline": outline})


class ImportedLineup:
    """A user's scene beside others of theirs. With too few of those, beside mirrored or stretched copies."""

    def __init__(self, job: Job) -> None:
        self._job, self._others = job, [s for n, s in enumerate(job.sources) if n != job.index]
        self.own_world = world_of(job.sources[job.index])
        self.area_m2 = floor_m2(self.own_world)
        self._reshaped = cache(reshaped)

    def options(self, rng: Generator, rejected: Counter[str]) -> tuple[list[Option], float] | None:
        """The right option and three wrong ones, with the least difference between any two."""
        for proposal in self._proposals(rng):
            margin_m = least_difference_m([world for world, _ in proposal])
            if margin_m >= LEAST_IMPORTED_MARGIN_M:
                return [Option.of(world, shape_key(source)) for world, source in proposal], margin_m
            rejected["maps too alike"] += 1
        return None

    def _proposals(self, rng: Generator) -> Iterator[list[tuple[World, World]]]:
        """Four worlds, each with the scene that it was made from."""
        own = self.own_world
        others = [world_of(self._others[index]) for index in rng.permutation(len(self._others))[:3]]
        if len(others) == 3:
            yield [(world, world) for world in (own, *others)]
        for other in others:
            mirrored = [(self._reshaped(world, -1, 1), world) for world in (own, other)]
            yield [(own, own), (other, other), *mirrored]
        for x, y in rng.permutation([(STRETCH, 1), (1, STRETCH)]).tolist():
            copies = [self._reshaped(own, *scales) for scales in ((-1, 1), (x, y), (-x, y))]
            yield [(world, own) for world in (own, *copies)]
        # A symmetric building is its own mirror image.
        copies = [self._reshaped(own, *scales) for scales in ((STRETCH, 1), (1, STRETCH), (STRETCH**2, 1))]
        yield [(world, own) for world in (own, *copies)]


class GeneratedLineup:
    """Buildings of one kind and size. `own` is the one that is walked through."""

    def __init__(self, job: Job) -> None:
        self._job, self._rng = job, job.building_stream("buildings")
        kind = job.stratified("kind", job.index, len(BUILDING_KINDS), BUILDINGS_VERSION)
        self._kind = BUILDING_KINDS[int(kind * len(BUILDING_KINDS))]
        low, high = job.difficulty.size
        size = low + (high - low) * job.preset.size_share * job.stratified(
            "size", job.index, 10, BUILDINGS_VERSION
        )
        size += _GROWTH * job.attempt
        least, most = area_range(self._kind)
        self._area_m2 = least * (most / least) ** size
        count = min(job.preset.buildings, _DENSE_BUILDINGS) if job.is_dense else job.preset.buildings
        self.own, *self._others = (self._draw() for _ in range(count))
        self.area_m2 = self.own.plan.area_m2
        self._world = cache(self._furnished)
        self._difference_m = cache(wall_difference_m)

    @property
    def own_world(self) -> World:
        return self._world(self.own)

    def options(self, rng: Generator, rejected: Counter[str]) -> tuple[list[Option], float] | None:
        """The right option and three wrong ones, with the least difference between any two."""
        for three, margin_m in self.distractors(rng, rejected):
            return [self._option(building) for building in (self.own, *three)], margin_m
        return None

    def _option(self, building: Building) -> Option:
        plan = building.plan
        facts = {"kind": plan.kind, "area_m2": round(plan.area_m2, 1), "outline": outline_key(plan)}
        return Option(self._world(building), facts)

    def distractors(self, rng: Generator, rejected: Counter[str]) -> Iterator[tuple[list[Building], float]]:
        """Sets of three, each with the least difference between any two of the four options."""
        for _ in range(_TRIES):
            three = self._propose(rng)
            pairs = combinations([self.own, *three], 2)
            margin = min(self._difference_m(a.plan, b.plan) for a, b in pairs)
            if margin >= self._job.difficulty.wall_margin_m:
                yield three, margin
            else:
                rejected["maps too alike"] += 1

    def _propose(self, rng: Generator) -> list[Building]:
        others = [self._others[index] for index in rng.choice(len(self._others), 3, replace=False)]
        if self._job.difficulty.distractors == "other buildings":
            return others
        other = others[0]
        if self._job.difficulty.distractors == "one wall":
            other = self.own._replace(plan=move_one_wall(self.own.plan, rng) or self.own.plan)
        # Two plans, each with its mirror image: every option has the same neighbours.
        return [other, *(each._replace(plan=mirror_plan(each.plan)) for each in (self.own, other))]

    def _draw(self) -> Building:
        rng, difficulty = self._rng, self._job.difficulty
        while True:
            area_m2 = np.clip(self._area_m2 * (1 + AREA_SPREAD * rng.uniform(-1, 1)), *area_range(self._kind))
            plan = make_plan(rng, self._kind, float(area_m2))
            if split_of(plan) != self._job.split:
                continue
            if difficulty.distractors == "one wall" and move_one_wall(plan, rng) is None:
                continue
            if wall_difference_m(plan, mirror_plan(plan)) >= difficulty.wall_margin_m:
                return Building(plan, int(rng.integers(2**63)))

    @staticmethod
    def _furnished(building: Building) -> World:
        return furnish(building.plan, np.random.default_rng(building.furnishing))
