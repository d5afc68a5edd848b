"""Which of a config's questions a run asks."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from gstkit.data import DatasetFolder, Question
from gstkit.data.context import ScoreContext
from gstkit.errors import InputError, argument
from gstkit.prompts.protocol import seeded


def choose_questions(
    dataset: DatasetFolder,
    config: str,
    tasks: Collection[str] | None,
    limit: int | None,
    seed: int,
    keep_truth: bool = False,
) -> tuple[list[Question], int | None]:
    """The questions, and the limit if it left any out."""
    if limit is not None and limit < 1:
        raise InputError(f"{argument('limit')} must be 1 or more; got {limit}")
    rows = [q if keep_truth else replace(q, truth=None) for q in dataset.questions(config)]
    wanted = [question for question in rows if not tasks or question.task in tasks]
    if not wanted:
        raise InputError(f"{config} of {dataset.path} has no question of these tasks")
    if limit is None or limit >= len(wanted):
        return wanted, None
    sets = [[rows[place] for place in places] for places in ScoreContext(dataset, config).sets]
    if not sets:
        return sample_evenly(wanted, limit, seed), limit
    return sample_sets([twins for twins in sets if not tasks or twins[0].task in tasks], limit, seed), limit


def sample_evenly(questions: Iterable[Question], limit: int, seed: int = 0) -> list[Question]:
    """One from each task in turn. A larger sample holds a smaller, and Local samples match Global ones."""
    return sample_sets([[question] for question in questions], limit, seed)


def sample_sets(sets: Iterable[Sequence[Question]], limit: int, seed: int = 0) -> list[Question]:
    """Whole sets of twins, from each task in turn, for as long as they fit the limit. At least one."""

    def draw(twins: Sequence[Question]) -> int:
        return seeded(seed, min(question.global_uid or question.uid for question in twins))

    by_task: dict[str, list[Sequence[Question]]] = {}
    for twins in sets:
        by_task.setdefault(twins[0].task, []).append(twins)
    shuffled = [sorted(by_task[task], key=draw) for task in sorted(by_task)]
    sample: list[Question] = []
    for twins in filter(None, chain.from_iterable(zip_longest(*shuffled))):
        if sample and len(sample) + len(twins) > limit:
            break
        sample += twins
    return sample
