"""What the public half of a secret set must not hold, and what comparing its rows must not tell."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from gstkit.data import DatasetFolder, Question
from gstkit.data.manifest import WORLDS
from gstkit.data.twins import twin_key, twin_sets
from gstkit.errors import quote
from gstkit.registry.gst import LOCAL_TASKS, TOP_DOWN_TASKS
from gstkit.tasks import TASKS


def problems(dataset: DatasetFolder) -> Iterator[str]:
    if "seed" in dataset.manifest.origin:
        yield "the manifest holds the seed"
    if (dataset.path / WORLDS).exists():
        yield f"{WORLDS}/ holds ground truth"
    tested = (name for name, record in dataset.manifest.configs.items() if record.split == "test")
    questions = [question for name in tested for question in dataset.questions(name)]
    sets_using: dict[str, set[Hashable]] = defaultdict(set)
    for question in questions:
        for path in question.images:
            sets_using[path].add(twin_key(question))
    for question in questions:
        if question.answer is not None or question.truth or question.factors or question.global_uid:
            yield f"{quote(question.uid)} holds its answer or its ground truth"
        if TASKS[question.task].kind == "choice" and any(
            len(sets_using[path]) > 1 for path in question.images
        ):
            yield f"an option of {quote(question.uid)} is also used elsewhere, so its file name may tell"
    if dataset.manifest.origin.get("twins"):
        yield from _video_problems(dataset, questions)


def _video_problems(dataset: DatasetFolder, questions: Sequence[Question]) -> Iterator[str]:
    for twins in twin_sets(questions):
        if len({dataset.locate(twin.video).stat().st_size for twin in twins if twin.video}) > 1:
            yield f"the videos of {quote(twins[0].uid)} and its twins differ in size"
    for tasks, what in ((TOP_DOWN_TASKS, "top-down"), (LOCAL_TASKS, "Local")):
        elsewhere = {question.video for question in questions if TASKS[question.task] not in tasks} - {None}
        for question in questions:
            if TASKS[question.task] in tasks and question.video in elsewhere:
                yield f"the {what} question {quote(question.uid)} shares its video with another task"
