"""Where on the map is that object?"""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from gstkit.data import Question
from gstkit.generate import narration, wording
from gstkit.generate.family import Family, Slot, TargetTruth
from gstkit.generate.narration import Facts
from gstkit.generate.scene import Scene
from gstkit.generate.twins.scene import TwinScene
from gstkit.generate.twins.sets import Twin, TwinSet
from gstkit.generate.twins.spread import GAPS, Choices, far_apart
from gstkit.registry.gst import POSITION_TASKS
from gstkit.tasks import Task


def build(scene: Scene, task: Task, slots: Sequence[Slot]) -> Iterator[Question]:
    boxed = task.video == "annotated"
    unasked = list(scene.targets_for(task))
    asked: Counter[object] = Counter()
    turns = 4 if scene.job.is_dense else 1  # There, each target is asked on the map turned each way.
    for first in range(0, len(slots), turns)[: len(unasked)]:
        slot = slots[first]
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
        name = wording.target_name(None if boxed else target.item.category)
        texts = wording.BOXED_WALK if boxed else wording.WALK, wording.MAP, wording.position(name)
        for turn, own in enumerate(slots[first : first + turns]):
            chart = (
                scene.chart_of(scene.world, "medium", scene.transform.quarter_turns + turn) if turn else None
            )
            image, drawn = (chart.file, chart.transform) if chart else (scene.map_file, scene.transform)
            yield scene.question(
                task, own, target.walk, texts, [image], drawn.to_map(target.xy), target=target, chart=chart
            )


def plan_twins(scene: TwinScene, task: Task, slot: Slot) -> TwinSet | None:
    candidates, transform = scene.candidates(task, slot.rng), scene.own_transform(slot.rng)
    if candidates is None:
        return None
    answers = transform.to_map(candidates.xy).round()
    choices = []
    for variant in range(len(scene.takes)):
        merits = scene.merits(candidates, variant, None, slot.rng)
        merits[[(task, variant, *xy) in scene.asked for xy in candidates.xy.tolist()]] = -np.inf
        choices.append(Choices(answers, merits, np.zeros(len(answers), bool)))
    places = next(filter(None, (far_apart("point", choices, gap) for gap in GAPS["point"])), None)
    if places is None:
        scene.reasons[task.name] = "the scene has no four places for a target that are far enough apart"
        return None
    scene.asked |= {(task, variant, *candidates.xy[place].tolist()) for variant, place in enumerate(places)}
    targets = zip(scene.takes, places, candidates.take(places), strict=True)
    twins = [Twin(take, answers[place], target=target) for take, place, target in targets]
    opening = wording.WALK if candidates.category else wording.BOXED_WALK
    texts = opening, wording.TWIN_MAP, wording.position(wording.target_name(candidates.category))
    chart = scene.own_chart(transform)
    return TwinSet(task, slot.number, texts, twins, [chart.file], chart)


def reasoning(facts: Facts) -> Iterator[str]:
    first, last = facts.longest_sightings[0]
    middle = (first + last) // 2
    camera = facts.walk[middle]
    yield narration.sightings(facts)
    yield f"At {facts.percent(middle)}% the camera was at {narration.placed(facts.map, camera)}."
    yield f"From there it was {narration.offset(camera, *facts.target)}."
    yield f"So on the map it is at {narration.point(facts.map, *facts.target)}."


FAMILY = Family(POSITION_TASKS, build, TargetTruth, reasoning, plan_twins)
