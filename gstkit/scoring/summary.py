"""From grades to scores: each task, each competency and the average, with intervals."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gstkit.errors import InputError
from gstkit.scoring import bootstrap
from gstkit.scoring.grades import Grade
from gstkit.scoring.kinds import KINDS
from gstkit.tasks import benchmark_of, config_of

# Below this, intervals hold the true score noticeably less often than 95% of the time.
FEW_SCENES = 10


@dataclass(frozen=True)
class Estimate:
    score: float  # From 0 to 100.
    n: int
    interval: tuple[float, float] | None  # 95%. None if a task in it has a single scene.
    missing: int
    unreadable: int

    def as_dict(self) -> dict[str, Any]:
        return vars(self) | {"interval": self.interval and list(self.interval)}


@dataclass(frozen=True)
class Scores:
    average: Estimate  # The mean of the tasks or of the questions, as the benchmark defines it.
    competencies: dict[str, Estimate]
    tasks: dict[str, Estimate]
    absent_tasks: tuple[str, ...]  # Of the config's tasks, those with no question here.
    skipped: int
    notes: tuple[str, ...]  # What a reader must know before quoting these numbers.
    withheld: bool = False  # The benchmark gives no headline for this, so `average` must not be shown.

    def as_dict(self) -> dict[str, Any]:
        overall = self.average.as_dict() | ({"score": None, "interval": None} if self.withheld else {})
        return {
            "average": overall.pop("score"),
            **overall,
            "skipped": self.skipped,
            "partial": bool(self.absent_tasks),
            "competencies": {name: estimate.as_dict() for name, estimate in self.competencies.items()},
            "tasks": {name: estimate.as_dict() for name, estimate in self.tasks.items()},
            "notes": list(self.notes),
        }


def summarise(grades: Sequence[Grade], *, whole: bool = True) -> Scores:
    """The scores of one config. Missing and unreadable replies score 0 and stay in the denominator.

    `whole` is false where the grades are those of only some of the config's questions.
    """
    counted = [grade for grade in grades if grade.status != "skipped"]
    if not counted:
        raise InputError("there is nothing to score: no question has an answer")
    present = {grade.task.name: grade.task for grade in counted}
    config = config_of(present.values())
    benchmark = benchmark_of(config.name)
    tasks = [task for task in config.tasks if task.name in present]
    column_of = {task.name: column for column, task in enumerate(tasks)}
    columns = np.array([column_of[grade.task.name] for grade in counted])
    scores = np.array([grade.score for grade in counted])
    rows = _scene_numbers(counted)

    sums, counts = np.zeros((2, rows.max() + 1, len(tasks)))
    np.add.at(sums, (rows, columns), scores)
    np.add.at(counts, (rows, columns), 1)
    sizes = counts.sum(axis=0)
    totals = [math.fsum(scores[columns == column]) for column in range(len(tasks))]
    # One draw of scenes serves every task, which keeps their correlation in the average's interval.
    drawn_sums, drawn_counts = np.hsplit(bootstrap.resampled_totals(np.hstack([sums, counts])), 2)
    statuses = Counter((grade.task.name, grade.status) for grade in counted)

    def estimate(names: Sequence[str], over: str = "tasks") -> Estimate:
        chosen = [column_of[name] for name in names]
        # Either mean is the plain mean of pools of questions: one pool a task, or one in all.
        pools = [[column] for column in chosen] if over == "tasks" else [chosen]

        def pooled(table: np.ndarray) -> np.ndarray:
            return np.column_stack([table[:, pool].sum(axis=1) for pool in pools])

        means = [math.fsum(totals[column] for column in pool) / sizes[pool].sum() * 100 for pool in pools]
        with np.errstate(invalid="ignore"):
            drawn_means = pooled(drawn_sums) / pooled(drawn_counts) * 100
        asked = pooled(counts) > 0
        scenes = int(asked.any(axis=1).sum()) if asked.sum(axis=0).min() > 1 else 1
        return Estimate(
            score=math.fsum(means) / len(means),
            n=int(sizes[chosen].sum()),
            interval=bootstrap.interval(drawn_means.mean(axis=1), scenes),
            missing=sum(statuses[name, "missing"] for name in names),
            unreadable=sum(statuses[name, "unreadable"] for name in names),
        )

    absent = tuple(task.name for task in config.tasks if task.name not in present)
    skipped = len(grades) - len(counted)
    average = estimate(list(column_of), benchmark.average_over)
    withheld = benchmark.one_prediction_each and bool(absent or average.missing or skipped or not whole)
    notes = []
    if withheld:
        notes.append(
            f"{benchmark.name} gives an average only where all {len(config.tasks)} tasks are present and "
            "every question has a prediction."
        )
    elif absent:
        notes.append(
            f"The average is over {len(tasks)} of the {len(config.tasks)} tasks of {config.name}, "
            "so it cannot be compared with a full average."
        )
    if skipped:
        notes.append(f"Questions left out because their answer is absent or a distance of 0: {skipped:,}.")
    if benchmark.average_over == "questions" and not whole:
        notes.append("The average is over questions, so a sample weights the tasks unlike the whole set.")
    if any(KINDS[grade.task.kind].has_options and not grade.options for grade in counted):
        notes.append(
            "Without the options, an option's text cannot stand for its letter, and the strict reading may "
            "differ from the official one."
        )
    if any(grade.scene is None for grade in counted):
        notes.append("Without scenes, the intervals treat questions as independent and may be too narrow.")
    elif len(sums) < FEW_SCENES:
        notes.append(f"Intervals from fewer than {FEW_SCENES} scenes are rough; one scene gives none.")
    return Scores(
        average=average,
        competencies={
            competency: estimate(
                [task.name for task in tasks if task.competency == competency], benchmark.competency_over
            )
            for competency in dict.fromkeys(task.competency for task in tasks)
        },
        tasks={task.name: estimate([task.name]) for task in tasks},
        absent_tasks=absent,
        skipped=skipped,
        notes=tuple(notes),
        withheld=withheld,
    )


def average_like(scores: Scores, figures: Mapping[str, float]) -> float:
    """A figure for each task of `scores`, such as chance, averaged as those scores are."""
    by_question = benchmark_of(next(iter(scores.tasks))).average_over == "questions"
    weights = [estimate.n if by_question else 1 for estimate in scores.tasks.values()]
    return float(np.average([figures[name] for name in scores.tasks], weights=weights))


def difference(first: Sequence[Grade], second: Sequence[Grade], *, whole: bool = True) -> Scores:
    """`first` minus `second`, paired by position. Tasks, scenes and counts are those of `first`."""
    if len(first) != len(second):
        raise InputError(
            f"a paired difference needs equal numbers of grades; got {len(first)} and {len(second)}"
        )
    pairs = zip(first, second, strict=True)
    gaps = [b if b.status == "skipped" else replace(a, score=a.score - b.score) for a, b in pairs]
    return summarise(gaps, whole=whole)


def _scene_numbers(grades: Sequence[Grade]) -> np.ndarray:
    """Scenes in name order, so that the order of rows cannot move an interval. No scene: one of its own."""
    number_of = {
        scene: n for n, scene in enumerate(sorted({grade.scene for grade in grades} - {None}, key=str))
    }
    spare = iter(range(len(number_of), len(number_of) + len(grades)))
    return np.array([next(spare) if grade.scene is None else number_of[grade.scene] for grade in grades])
