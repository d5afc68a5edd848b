"""Where on the map am I, and which way do I face?"""

from collections.abc import Iterator, Sequence
from itertools import islice

from gstkit.data import Question
from gstkit.generate import filters, prompts
from gstkit.generate.evidence import Walk, rounded
from gstkit.generate.scene import Scene, Slot
from gstkit.tasks import Task
from gstkit.world.axes import Pose, wrap_deg

_TRIES = 150


def self_localization(scene: Scene, task: Task, slots: Sequence[Slot]) -> Iterator[Question]:
    for slot in slots:
        walk = scene.walks[slot.number % len(scene.walks)]
        poses = _poses(scene, task, slot, walk)
        located = (
            pose for pose in poses if scene.accepts(filters.view_objection(scene.renderer, walk, pose))
        )
        for pose in islice(located, 1):
            answer: object
            if task.kind == "point":
                ask, answer = prompts.OWN_POSITION, scene.transform.to_map((pose.x, pose.y))
            else:
                ask, answer = prompts.OWN_ORIENTATION, scene.transform.heading_deg(pose.yaw_deg)
            texts = prompts.WALK, prompts.VIEW, prompts.MAP, ask
            images = scene.current_view(pose), scene.store(scene.map)
            yield scene.question(task, slot, walk, texts, images, answer, pose=pose)


def _poses(scene: Scene, task: Task, slot: Slot, walk: Walk) -> Iterator[Pose]:
    """The slot fixes the heading, or the region of the map, unless the building leaves that region empty."""
    spots, _ = scene.spots(walk)
    pools = [spots[scene.region(spots) == int(slot.quantile * 9)], spots] if task.kind == "point" else [spots]
    for pool in pools:
        for x, y in slot.rng.permutation(pool)[:_TRIES]:
            heading_deg = slot.rng.uniform(0, 360) if task.kind == "point" else round(360 * slot.quantile)
            yield rounded(Pose(x, y, wrap_deg(heading_deg - scene.transform.heading_deg(0))))
