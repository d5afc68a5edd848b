"""A scene's building, and the others that stand beside it as options.

The four options are always exchangeable: drawn alike, and filtered by rules that do not know which is
right. So the right one cannot be the odd or the central one out.
"""

import hashlib
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
import shapely
from numpy.random import Generator

from gstkit.generate.settings import Job
from gstkit.world import KINDS, Plan, World, area_range, furnish, make_plan, mirror_plan, move_one_wall

AREA_SPREAD = 0.05  # Options are within this share of one area.
SAME_WALL_M = 0.5  # Walls nearer than this count as the same wall.
_TRIES = 200


class Building(NamedTuple):
    plan: Plan
    furnishing: int  # Equal seeds furnish equal rooms alike.


def outline_key(plan: Plan) -> str:
    """The same for a plan that is turned, mirrored or has an inner wall moved."""
    x0, y0, x1, y1 = plan.outline.bounds
    measures = (*sorted((x1 - x0, y1 - y0)), plan.outline.area, plan.outline.length)
    return hashlib.sha256(str([round(100 * measure) for measure in measures]).encode()).hexdigest()[:12]


def split_of(plan: Plan) -> str:
    """Half of all outlines belong to training and half to evaluation, whatever the seed."""
    return ("test", "train")[int(outline_key(plan), 16) % 2]


def wall_difference_m(a: Plan, b: Plan) -> float:
    """The length of wall that one plan has and the other lacks, under the turn that fits best."""
    first, second = _wall_lines(a), _wall_lines(b)
    near_first = first.buffer(SAME_WALL_M, quad_segs=2)
    differences = []
    for turn in range(0, 360, 90):
        turned = shapely.affinity.rotate(second, turn, origin=(0, 0))
        near_turned = turned.buffer(SAME_WALL_M, quad_segs=2)
        differences.append(max(first.difference(near_turned).length, turned.difference(near_first).length))
    return min(differences)


def _wall_lines(plan: Plan) -> shapely.Geometry:
    x0, y0, x1, y1 = plan.outline.bounds
    lines = shapely.union_all([shapely.box(*cell.rect).exterior for cell in plan.cells])
    return shapely.affinity.translate(lines, -(x0 + x1) / 2, -(y0 + y1) / 2)


class Family:
    """Buildings of one kind and size. `own` is the one that is walked through."""

    def __init__(self, job: Job) -> None:
        self._job, self._rng = job, job.stream("buildings")
        self._kind = KINDS[int(job.stratified("kind", job.index, len(KINDS)) * len(KINDS))]
        low, high = job.difficulty.size
        size = low + (high - low) * job.preset.size_share * job.stratified("size", job.index, 10)
        least, most = area_range(self._kind)
        self._area_m2 = least * (most / least) ** size
        self.own, *self._others = (self._draw() for _ in range(job.preset.buildings))
        self.world = cache(self._furnished)
        self._difference_m = cache(wall_difference_m)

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
