"""From grades to scores: each task, each competency and the average, with intervals."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gstkit.errors import InputError
from gstkit.scoring import bootstrap
from gstkit.scoring.grades import Grade
from gstkit.tasks import config_of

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
    average: Estimate  # The plain mean of the tasks.
    competencies: dict[str, Estimate]
    tasks: dict[str, Estimate]
    absent_tasks: tuple[str, ...]  # Of the config's tasks, those with no question here.
    skipped: int
    notes: tuple[str, ...]  # What a reader must know before quoting these numbers.

    def as_dict(self) -> dict[str, Any]:
        overall = self.average.as_dict()
        return {
            "average": overall.pop("score"),
            **overall,
            "skipped": self.skipped,
            "partial": bool(self.absent_tasks),
            "competencies": {name: estimate.as_dict() for name, estimate in self.competencies.items()},
            "tasks": {name: estimate.as_dict() for name, estimate in self.tasks.items()},
            "notes": list(self.notes),
        }


def summarise(grades: Sequence[Grade]) -> Scores:
    """The scores of one config. Missing and unreadable replies score 0 and stay in the denominator."""
    counted = [grade for grade in grades if grade.status != "skipped"]
    if not counted:
        raise InputError("there is nothing to score: no question has an answer")
    present = {grade.task.name: grade.task for grade in counted}
    config = config_of(present.values())
    tasks = [task for task in config.tasks if task.name in present]
    column_of = {task.name: column for column, task in enumerate(tasks)}
    columns = np.array([column_of[grade.task.name] for grade in counted])
    scores = np.array([grade.score for grade in counted])
    rows = _scene_numbers(counted)

    sums, counts = np.zeros((2, rows.max() + 1, len(tasks)))
    np.add.at(sums, (rows, columns), scores)
    np.add.at(counts, (rows, columns), 1)
    sizes = counts.sum(axis=0)
    means = [math.fsum(scores[columns == column]) / size * 100 for column, size in enumerate(sizes)]
    # One draw of scenes serves every task, which keeps their correlation in the average's interval.
    drawn_sums, drawn_counts = np.hsplit(bootstrap.resampled_totals(np.hstack([sums, counts])), 2)
    with np.errstate(invalid="ignore"):
        drawn_means = drawn_sums / drawn_counts * 100
    statuses = Counter((grade.task.name, grade.status) for grade in counted)

    def estimate(names: Sequence[str]) -> Estimate:
        chosen = [column_of[name] for name in names]
        asked = counts[:, chosen] > 0
        scenes = int(asked.any(axis=1).sum()) if asked.sum(axis=0).min() > 1 else 1
        return Estimate(
            score=math.fsum(means[column] for column in chosen) / len(chosen),
            n=int(sizes[chosen].sum()),
            interval=bootstrap.interval(drawn_means[:, chosen].mean(axis=1), scenes),
            missing=sum(statuses[name, "missing"] for name in names),
            unreadable=sum(statuses[name, "unreadable"] for name in names),
        )

    absent = tuple(task.name for task in config.tasks if task.name not in present)
    skipped = len(grades) - len(counted)
    notes = []
    if absent:
        notes.append(
            f"The average is over {len(tasks)} of the {len(config.tasks)} tasks of {config.name}, "
            "so it cannot be compared with a full average."
        )
    if skipped:
        notes.append(f"Questions left out because their answer is absent or a distance of 0: {skipped:,}.")
    if any(grade.scene is None for grade in counted):
        notes.append("Without scenes, the intervals treat questions as independent and may be too narrow.")
    elif len(sums) < FEW_SCENES:
        notes.append(f"Intervals from fewer than {FEW_SCENES} scenes are rough; one scene gives none.")
    return Scores(
        average=estimate(list(column_of)),
        competencies={
            competency: estimate([task.name for task in tasks if task.competency == competency])
            for competency in dict.fromkeys(task.competency for task in tasks)
        },
        tasks={task.name: estimate([task.name]) for task in tasks},
        absent_tasks=absent,
        skipped=skipped,
        notes=tuple(notes),
    )


def difference(first: Sequence[Grade], second: Sequence[Grade]) -> Scores:
    """`first` minus `second`, paired by position. Tasks, scenes and counts are those of `first`."""
    if len(first) != len(second):
        raise InputError(
            f"a paired difference needs equal numbers of grades; got {len(first)} and {len(second)}"
        )
    pairs = zip(first, second, strict=True)
    return summarise([b if b.status == "skipped" else replace(a, score=a.score - b.score) for a, b in pairs])


def _scene_numbers(grades: Sequence[Grade]) -> np.ndarray:
    """Scenes in name order, so that the order of rows cannot move an interval. No scene: one of its own."""
    number_of = {
        scene: n for n, scene in enumerate(sorted({grade.scene for grade in grades} - {None}, key=str))
    }
    spare = iter(range(len(number_of), len(number_of) + len(grades)))
    return np.array([next(spare) if grade.scene is None else number_of[grade.scene] for grade in grades])
