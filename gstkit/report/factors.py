"""The score against each factor that makes a generated question hard."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from gstkit.report.cases import Case
from gstkit.scoring import Grade, summarise
from gstkit.scoring.gaps import Gap, gap
from gstkit.tasks import Task

BINS = 4


@dataclass(frozen=True)
class Bin:
    least: float
    most: float
    n: int
    score: float
    interval: tuple[float, float] | None


@dataclass(frozen=True)
class Factor:
    name: str
    bins: tuple[Bin, ...]
    trend: Gap  # The highest bin minus the lowest.


def factor_effects(cases: Mapping[Task, Sequence[Case]]) -> list[Factor]:
    """Tasks differ both in their factors and in how well they score. So that this cannot pass for an effect,
    each question counts by how far it is from its own task's mean."""
    values: dict[str, dict[Task, list[tuple[float, Grade]]]] = {}
    for task, own in cases.items():
        for case in own:
            for name, value in (case.question.factors or {}).items():
                values.setdefault(name, {}).setdefault(task, []).append((value, case.grade))
    factors = (_factor(name, by_task) for name, by_task in sorted(values.items()))
    return [factor for factor in factors if len(factor.bins) > 1]


def _factor(name: str, by_task: Mapping[Task, list[tuple[float, Grade]]]) -> Factor:
    overall = fmean(grade.score for own in by_task.values() for _, grade in own)
    pooled = next(iter(by_task))  # Under one task's name, `summarise` gives the mean over questions.
    adjusted = []
    for own in by_task.values():
        shift = overall - fmean(grade.score for _, grade in own)
        adjusted += [(value, replace(grade, task=pooled, score=grade.score + shift)) for value, grade in own]
    edges = np.quantile([value for value, _ in adjusted], np.arange(1, BINS) / BINS, method="lower")
    groups: dict[int, list[tuple[float, Grade]]] = {}
    for value, grade in sorted(adjusted, key=lambda pair: pair[0]):
        groups.setdefault(int(np.searchsorted(edges, value)), []).append((value, grade))
    grades = [[grade for _, grade in group] for group in groups.values()]
    bins = []
    for group, own_grades in zip(groups.values(), grades, strict=True):
        estimate = summarise(own_grades).average
        bins.append(Bin(group[0][0], group[-1][0], estimate.n, estimate.score, estimate.interval))
    return Factor(name, tuple(bins), gap(grades[-1], grades[0]))
