"""Which way, and how far, is that object? Also the Local sets: the same place, turned to face it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from gstkit.data import Question
from gstkit.generate import filters, prompts
from gstkit.generate.evidence import rounded
from gstkit.generate.filters import Target
from gstkit.generate.scene import Scene, Slot
from gstkit.tasks import LOCAL_SETS, Task
from gstkit.world.axes import Pose, wrap_deg

NEAREST_M = 1.5  # For a direction. Any nearer, a step's error would turn it by tens of degrees.
DISTANCE_BAND = 0.06  # How near its slot's distance an answer must be, at first.
# A Local set needs a line of sight, which far targets seldom have, and which one ahead must not have.
LOCAL_FARTHEST_M = 6.5
LOCAL_LEAST_TURN_DEG = 60
LOCAL_BEARING_DEG = 38  # The farthest to the side that a whole target fits in the view.
_TRIES = 250

_LOCAL_TASKS = {task: variants for task, *variants in LOCAL_SETS}


def egocentric(scene: Scene, task: Task, slots: Sequence[Slot]) -> Iterator[Question]:
    eligible = [slot for slot in slots if task in _LOCAL_TASKS and _may_be_local(scene, task, slot)]
    with_local = {slot.number for slot in eligible[:: scene.job.difficulty.local_every]}
    for slot in slots:
        found = _find(scene, task, slot, local=True) if slot.number in with_local else None
        found = found or _find(scene, task, slot, local=False)
        if found is None:
            continue
        target, pose, turned = found
        question = _question(scene, task, slot, target, pose)
        yield question
        if turned and scene.job.split == "test":
            for variant in _LOCAL_TASKS[task]:
                yield replace(_question(scene, variant, slot, target, turned), global_uid=question.uid)


def _bearing_deg(slot: Slot) -> float:
    return wrap_deg(round(360 * slot.quantile))


def _distance_m(scene: Scene, slot: Slot) -> float:
    """Even on a log scale, as the score is relative. The farthest is what the building has room for."""
    x0, y0, x1, y1 = scene.world.bounds
    nearest, farthest = scene.job.difficulty.distance_m
    return nearest * (min(farthest, 0.75 * np.hypot(x1 - x0, y1 - y0)) / nearest) ** slot.quantile


def _may_be_local(scene: Scene, task: Task, slot: Slot) -> bool:
    if task.kind == "angle":
        return abs(_bearing_deg(slot)) >= LOCAL_LEAST_TURN_DEG
    return _distance_m(scene, slot) <= LOCAL_FARTHEST_M


def _find(scene: Scene, task: Task, slot: Slot, local: bool) -> tuple[Target, Pose, Pose | None] | None:
    """A target, a view that hides it and, for a Local set, a view from the same place that shows it."""
    aside = scene.job.stratified(f"local {task.name}", slot.number, 12)
    for target, (x, y) in _placements(scene, task, slot, local):
        facing_deg = Pose(x, y, 0).bearing_deg(*target.xy)
        turned = (
            rounded(Pose(x, y, wrap_deg(facing_deg - LOCAL_BEARING_DEG * (2 * aside - 1)))) if local else None
        )
        if turned and not scene.accepts(filters.local_objection(scene.renderer, target, turned)):
            continue
        bearing_deg = _bearing_deg(slot) if task.kind == "angle" else slot.rng.uniform(-180, 180)
        pose = rounded(Pose(x, y, wrap_deg(facing_deg - bearing_deg)))
        if scene.accepts(filters.view_objection(scene.renderer, target.walk, pose, hidden=target.item)):
            return target, pose, turned
    return None


def _placements(scene: Scene, task: Task, slot: Slot, local: bool) -> Iterator[tuple[Target, list[float]]]:
    """Targets and places to stand: first at the slot's distance, then at whatever is nearest to it."""
    # A video that is boxed already costs nothing more.
    pools = [list(scene.boxed), scene.targets] if task.video == "annotated" else [scene.named_targets]
    bands = (
        [DISTANCE_BAND * 2**widening for widening in range(5)]
        if task.kind == "distance" and not local
        else [DISTANCE_BAND]
    )
    for band in bands:
        for pool in pools:
            yield from islice(_drawn(scene, task, slot, pool, band, local), _TRIES)


def _drawn(
    scene: Scene, task: Task, slot: Slot, pool: Sequence[Target], band: float, local: bool
) -> Iterator[tuple[Target, list[float]]]:
    choices = []
    for target in pool:
        spots, rooms = scene.spots(target.walk)
        apart_m = np.hypot(*(spots - target.xy).T)
        if task.kind == "angle":
            fits = apart_m >= NEAREST_M
        else:
            fits = (np.abs(np.log(apart_m / _distance_m(scene, slot))) <= band) & (apart_m >= 1)
        if local:
            fits &= apart_m <= LOCAL_FARTHEST_M * (1 + DISTANCE_BAND)
        else:
            doorways = np.array(
                [scene.doorways_between(room, target.item.room) for room in range(len(scene.world.rooms))]
            )
            fits &= doorways[rooms] >= scene.job.difficulty.rooms_between
        if fits.any():
            choices.append((target, spots[fits]))
    while choices:
        target, spots = choices[slot.rng.integers(len(choices))]
        yield target, slot.rng.choice(spots).tolist()


def _question(scene: Scene, task: Task, slot: Slot, target: Target, pose: Pose) -> Question:
    name = prompts.target_name(None if task.video == "annotated" else target.item.category)
    opening = {
        "annotated": (prompts.BOXED_WALK, prompts.VIEW),
        "exploration": (prompts.WALK, prompts.VIEW),
        None: (prompts.VIEW_ALONE,),
    }[task.video]
    if task.kind == "angle":
        ask, answer = prompts.direction(name), pose.bearing_deg(*target.xy)
    else:
        ask, answer = prompts.distance(name), pose.distance_m(*target.xy)
    images = [scene.current_view(pose)]
    return scene.question(task, slot, target.walk, (*opening, ask), images, answer, pose=pose, target=target)
