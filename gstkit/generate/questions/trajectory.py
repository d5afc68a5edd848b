"""Which of four routes did I just walk?"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from gstkit.data import Question
from gstkit.generate import prompts
from gstkit.generate.questions.options import arranged
from gstkit.generate.scene import Scene, Slot
from gstkit.render import draw_route
from gstkit.tasks import Task
from gstkit.world import plan_clip
from gstkit.world.axes import Pose

MARGIN_M = 1.5  # Any two routes are this far apart, on average, at equal shares of the way.
TURNING_SPREAD_DEG = 60  # Between the option that turns most in all and the one that turns least.
_CLIPS = 80


class _Clip(NamedTuple):
    poses: tuple[Pose, ...]
    marks: NDArray[np.float64]  # Evenly spaced along it.
    turning_deg: float


def trajectory(scene: Scene, task: Task, slots: Sequence[Slot]) -> Iterator[Question]:
    for slot in slots:
        length_m = slot.rng.uniform(*scene.job.difficulty.clip_m)
        if four := _similar_clips(scene, slot, length_m):
            # The walked one is drawn only now, so nothing in the choice of the four can point to it.
            right = four.pop(slot.rng.integers(4))
            clips, letter = arranged(right, four, slot)
            walk = scene.film(right.poses, f"clip-{scene.uid(task, slot)[-10:]}")
            images = [scene.store(draw_route(scene.map, scene.transform, clip.poses)) for clip in clips]
            options = [
                {"length_m": round(length_m, 1), "turning_deg": round(clip.turning_deg)} for clip in clips
            ]
            factors = {"option_margin": min(_apart_m(a, b) for a, b in combinations(clips, 2))}
            yield scene.question(
                task,
                slot,
                walk,
                prompts.TRAJECTORY,
                images,
                letter,
                truth={"options": options},
                factors=factors,
            )


def _similar_clips(scene: Scene, slot: Slot, length_m: float) -> list[_Clip] | None:
    drawn: list[_Clip] = []
    for _ in range(_CLIPS):
        clip = _clip(plan_clip(scene.world, slot.rng, length_m))
        four = [clip]
        for other in drawn:
            if np.ptp([each.turning_deg for each in (*four, other)]) > TURNING_SPREAD_DEG:
                scene.rejected["routes turn too differently"] += 1
            elif min(_apart_m(other, each) for each in four) < MARGIN_M:
                scene.rejected["routes too alike"] += 1
            elif len(four := [*four, other]) == 4:
                return four
        drawn.append(clip)
    return None


def _clip(poses: tuple[Pose, ...]) -> _Clip:
    line = shapely.LineString([(pose.x, pose.y) for pose in poses])
    marks = shapely.get_coordinates(line.interpolate(np.linspace(0, 1, 16), normalized=True))
    yaws = np.unwrap([pose.yaw_deg for pose in poses], period=360)
    return _Clip(poses, marks, float(np.abs(np.diff(yaws)).sum()))


def _apart_m(a: _Clip, b: _Clip) -> float:
    return float(np.hypot(*(a.marks - b.marks).T).mean())
