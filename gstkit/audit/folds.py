"""Blind solvers for a set with no training config. Each fold of scenes is answered from the other folds."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import Any

from gstkit.audit.shortcuts import constant
from gstkit.data import DatasetFolder, Question, open_dataset
from gstkit.data.writing import describe
from gstkit.scoring import KINDS, grade, summarise
from gstkit.scoring.grades import read_answer
from gstkit.tasks import TASKS

FOLDS = 5

Solver = Callable[[DatasetFolder, Sequence[Question], Sequence[Question]], list[str]]


def _commonest_answer(
    dataset: DatasetFolder, train: Sequence[Question], test: Sequence[Question]
) -> list[str]:
    kind = KINDS[TASKS[train[0].task].kind]
    if kind.has_options:
        return [Counter(map(_letters, train)).most_common(1)[0][0]] * len(test)
    return list(map(kind.spell, constant(dataset, train, test)))


def _letters(question: Question) -> str:
    return str(read_answer(question.answer, TASKS[question.task]))


def _options(question: Question) -> dict[str, str]:
    own = question.options
    return dict(zip(own.letters, (text.lower() for text in own.texts), strict=True)) if own else {}


def _by_text(weigh: Callable[[int, int], float]) -> Solver:
    """It picks the option whose text weighs most, given how often that was right and how often offered."""

    def solve(_: DatasetFolder, train: Sequence[Question], test: Sequence[Question]) -> list[str]:
        right, offered = Counter[Hashable](), Counter[Hashable]()
        for question in train:
            options = _options(question)
            offered.update(options.values())
            right.update(options[letter] for letter in _letters(question).split(","))

        def pick(options: dict[str, str]) -> str:
            return max(options, key=lambda letter: weigh(right[options[letter]], offered[options[letter]]))

        return [pick(_options(question)) for question in test]

    return solve


_FOR_ANY: dict[str, Solver] = {"one answer for each task": _commonest_answer}
_FOR_OPTIONS: dict[str, Solver] = {
    "the option whose text is most often right": _by_text(lambda right, _: right),
    "the option whose text is likeliest to be right": _by_text(
        lambda right, offered: (right + 1) / (offered + 4)
    ),
}


def cross_validated(dataset: DatasetFolder, config: str) -> dict[str, dict[str, Any]]:
    """Each solver's scores. Empty where there are no answers, or fewer scenes than folds."""
    questions = [question for question in dataset.questions(config) if question.answer is not None]
    fold_of = {scene: place % FOLDS for place, scene in enumerate(sorted({q.scene for q in questions}))}
    if len(fold_of) < FOLDS:
        return {}
    by_task = defaultdict(list)
    for question in questions:
        by_task[question.task].append(question)
    figures = {}
    for name, solver in (_FOR_ANY | (_FOR_OPTIONS if all(q.options for q in questions) else {})).items():
        grades = []
        for own, fold in ((own, fold) for own in by_task.values() for fold in range(FOLDS)):
            train, test = ([q for q in own if (fold_of[q.scene] == fold) == held] for held in (False, True))
            replies: Sequence[str | None] = solver(dataset, train, test) if train else [None] * len(test)
            guesses = zip(test, replies, strict=True)
            grades += [
                grade(q.task, q.answer, reply, scene=q.scene, options=q.options) for q, reply in guesses
            ]
        scores = summarise(grades)
        tasks = {task: {"score": estimate.score} for task, estimate in scores.tasks.items()}
        figures[name] = {"average": scores.average.score, "interval": scores.average.interval, "tasks": tasks}
    return figures


def best_shortcuts(dataset: DatasetFolder) -> dict[str, dict[str, Any]]:
    """For the manifest: the best solver on each test config."""
    best = {}
    for config, record in dataset.manifest.configs.items():
        if record.split == "test" and (solvers := cross_validated(dataset, config)):
            name, found = max(solvers.items(), key=lambda entry: entry[1]["average"])
            tasks = {task: own["score"] for task, own in found["tasks"].items()}
            best[config] = {"solver": name, "average": found["average"], "tasks": tasks}
    return best


def with_shortcuts(dataset: DatasetFolder) -> DatasetFolder:
    """Record them in the folder's manifest and card, from where every score takes them."""
    if found := best_shortcuts(dataset):
        describe(
            dataset.path, replace(dataset.manifest, origin=dataset.manifest.origin | {"shortcut": found})
        )
    return open_dataset(dataset.path)
