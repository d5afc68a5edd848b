"""From a scene's slots to its rows: plan every set from geometry alone, and only then film."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from gstkit.data import Question
from gstkit.data.media import store_bytes
from gstkit.generate.family import Family, Slot
from gstkit.generate.filters import Target
from gstkit.generate.twins.scene import BROKEN_CHAIN, TwinScene
from gstkit.generate.twins.sets import Twin, TwinSet
from gstkit.generate.workshop import Chart, factors_of, truth_of
from gstkit.registry.gst import OBJECT
from gstkit.render.video import LEAST_PADDING, padded
from gstkit.tasks import Task

_ROUNDS = 4  # Something that is put into a world may spoil an earlier set, whose slot is then planned again.

Order = Mapping[Task, tuple[Family, Sequence[Slot]]]


def plan_sets(scene: TwinScene, order: Order) -> list[TwinSet]:
    # Loose things go in first, while no view is in their way.
    tasks = sorted(order, key=lambda task: not (task.video == "exploration" and task.competency == OBJECT))
    sets: list[TwinSet] = []
    for _ in range(_ROUNDS):
        done, planned = {(each.task, each.number) for each in sets}, len(sets)
        for task in tasks:
            family, slots = order[task]
            if family.plan_twins is None:
                scene.reasons[task.name] = "its family cannot make twins"
            elif not scene.is_walkable and task.kind != "choice":
                scene.reasons[task.name] = f"the scene is too large for its frames: the {BROKEN_CHAIN}"
            else:
                pending = (slot for slot in slots if (task, slot.number) not in done)
                sets += filter(None, (family.plan_twins(scene, task, slot) for slot in pending))
        if len(sets) == planned:
            break
        sets = [each for each in sets if scene.accepts(scene.objection(each))]
    return sets


def film_sets(scene: TwinScene, sets: Sequence[TwinSet]) -> list[Question]:
    scene.bare.stage.release()
    # Stages that give no current view are filmed first and one at a time, so that few are lit at once.
    others = [twin.take for each in sets for twin in each.twins if twin.take not in scene.takes]
    for stage in dict.fromkeys(take.stage for take in others):
        for take in others:
            if take.stage is stage:
                take.film()
        stage.release()
    questions = [question for each in sets for question in _rows(scene, each)]
    return _padded(scene, questions) if scene.job.settings.secret and scene.job.split == "test" else questions


def _rows(scene: TwinScene, planned: TwinSet) -> Iterator[Question]:
    first = planned.twins[0]
    view = [scene.store_view(first.take.stage.renderer, first.pose)] if first.pose else []
    uids = [scene.uid(planned.task, planned.number, place) for place in range(len(planned.twins))]
    for uid, twin in zip(uids, planned.twins, strict=True):
        yield _row(scene, planned.task, uid, planned.texts, [*view, *planned.images], twin, planned.chart)
    for extra in planned.follow_ups(planned) if planned.follow_ups else ():
        twin = extra.twin
        view = [scene.store_view(twin.take.stage.renderer, twin.pose)] if twin.pose else []
        row = _row(scene, extra.task, scene.uid(extra.task, planned.number), extra.texts, view, twin, None)
        yield replace(row, global_uid=uids[extra.counterpart])


def _row(
    scene: TwinScene,
    task: Task,
    uid: str,
    texts: Sequence[str],
    images: Sequence[str],
    twin: Twin,
    chart: Chart | None,
) -> Question:
    stage, walk = twin.take.stage, twin.take.film()
    target = Target(stage.world.item(twin.target), walk) if twin.target else None
    truth = truth_of(stage.file, chart or twin.chart or scene.chart, walk, twin.pose, target)
    if any(stage is variant.stage for variant in scene.takes):
        truth["off_map"] = [item.id for item in stage.world.items[len(scene.venue.base.items) :]]
    factors = {**factors_of(stage.world, walk, twin.pose, target), **twin.factors}
    video = scene.video_for(task, walk, target)
    return scene.row(task, uid, texts, video, images, twin.answer, {**truth, **twin.truth}, factors)


def _padded(scene: TwinScene, questions: Sequence[Question]) -> list[Question]:
    """The rows, with all videos of one length brought to one size, so that no size can link two rows."""
    by_length: dict[int, set[str]] = defaultdict(set)
    for question in questions:
        if question.video and question.truth:
            by_length[len(json.loads((scene.folder / question.truth["route"]).read_bytes()))].add(
                question.video
            )
    renamed: dict[str | None, str] = {}
    for videos in by_length.values():
        size = max((scene.folder / video).stat().st_size for video in videos) + LEAST_PADDING
        for video in videos:
            renamed[video] = store_bytes(
                scene.folder, padded((scene.folder / video).read_bytes(), size), ".mp4"
            )
            (scene.folder / video).unlink()
    return [replace(question, video=renamed.get(question.video)) for question in questions]
