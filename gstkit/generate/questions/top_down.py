"""Which of four maps is the building that I walked through?"""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from itertools import islice

from gstkit.data import Question
from gstkit.generate import prompts
from gstkit.generate.buildings import outline_key
from gstkit.generate.questions.options import arranged
from gstkit.generate.scene import Scene, Slot, landscape
from gstkit.render import LEVELS, draw_map
from gstkit.tasks import Task

# Each option is shrunk and shifted a little, so that no two questions share a file whose name would tell.
SHRINK = (0.9, 0.97)
SHIFT_PIXELS = 4


def top_down(scene: Scene, task: Task, slots: Sequence[Slot]) -> Iterator[Question]:
    [level] = (level for level in LEVELS if task.images[0].startswith(level))
    for slot in slots:
        for wrong, margin_m in islice(scene.family.distractors(slot.rng, scene.rejected), 1):
            buildings, letter = arranged(scene.family.own, wrong, slot)
            worlds = [scene.family.world(building) for building in buildings]
            fitted = [landscape(world, slot.rng) for world in worlds]
            scale = min(transform.pixels_per_m for transform in fitted) * slot.rng.uniform(*SHRINK)
            images, options = [], []
            for building, world, transform in zip(buildings, worlds, fitted, strict=True):
                dx, dy = (slot.rng.uniform(-1, 1, 2) * SHIFT_PIXELS / scale).tolist()
                x, y = transform.centre_x + dx, transform.centre_y + dy
                drawn = replace(transform, centre_x=x, centre_y=y, pixels_per_m=scale)
                images.append(scene.store(draw_map(world, level, drawn)))
                plan = building.plan
                options.append(
                    {
                        "kind": plan.kind,
                        "area_m2": round(plan.area_m2, 1),
                        "outline": outline_key(plan),
                        "map": asdict(drawn),
                    }
                )
            walk = scene.walks[slot.number % len(scene.walks)]
            factors = {"option_margin": margin_m}
            texts = prompts.top_down(level)
            yield scene.question(
                task, slot, walk, texts, images, letter, truth={"options": options}, factors=factors
            )
