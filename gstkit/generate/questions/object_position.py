"""Where on the map is that object?"""

from collections import Counter
from collections.abc import Iterator, Sequence

from gstkit.data import Question
from gstkit.generate import prompts
from gstkit.generate.scene import Scene, Slot
from gstkit.tasks import Task


def object_position(scene: Scene, task: Task, slots: Sequence[Slot]) -> Iterator[Question]:
    boxed = task.video == "annotated"
    unasked = list(scene.targets if boxed else scene.named_targets)
    asked: Counter[object] = Counter()
    for slot in slots[: len(unasked)]:
        # A new object before one that another walk showed, then the slot's region, then a new category.
        ranks = [
            (
                asked[t.item.id],
                scene.region(t.xy) != int(slot.quantile * 9),
                asked[t.item.category],
                slot.rng.random(),
            )
            for t in unasked
        ]
        target = unasked.pop(ranks.index(min(ranks)))
        asked.update((target.item.id, target.item.category))
        name = prompts.target_name(None if boxed else target.item.category)
        texts = prompts.BOXED_WALK if boxed else prompts.WALK, prompts.MAP, prompts.position(name)
        answer = scene.transform.to_map(target.xy)
        yield scene.question(task, slot, target.walk, texts, [scene.store(scene.map)], answer, target=target)
