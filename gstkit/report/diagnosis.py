"""Global against Local: does a model fail to see, or fail to put together what it saw?

A target in the current view is near and roughly ahead, so a constant answer also scores far more on Local
than on Global. Every verdict is therefore measured against the best constant.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gstkit.data import DatasetFolder
from gstkit.errors import InputError
from gstkit.scoring import KINDS, Estimate, Grade, bootstrap, summarise
from gstkit.scoring.constants import best_constant
from gstkit.tasks import BENCH, LOCAL, LOCAL_SETS

# With fewer, all scenes lean one way by luck more often than a 95% interval allows (2 x 0.5^5 is 6%).
VERDICT_SCENES = 6
# A model sees poorly if it gets less than this share of the way from the best constant to a perfect score.
SEEING_SHARE = 1 / 3

EXPLANATIONS = {
    "perception": "It does little better than a constant answer, or worse, even with the target in view.",
    "integration": "It can place a target that is in view, and does worse when it must recall one.",
    "both": "It does poorly with the target in view, and worse when it must recall one.",
    None: "The intervals support no verdict.",
}


@dataclass(frozen=True)
class Gap:
    """One mean score minus another, in points."""

    points: float
    interval: tuple[float, float] | None
    scenes: int

    @property
    def sign(self) -> int:
        return supported_sign(self.interval, self.scenes)


@dataclass(frozen=True)
class LocalScore:
    score: Estimate
    gain: Gap  # Over Global.
    constant: float  # What the best constant answer scores on these questions.
    over_constant: Gap
    over_bar: Gap  # Over the score that SEEING_SHARE sets.


@dataclass(frozen=True)
class DiagnosisRow:
    title: str
    paired: bool  # Whether all three columns ask about the same targets from the same places.
    global_: Estimate
    local_video: LocalScore
    local_image: LocalScore

    @property
    def verdict(self) -> str | None:
        variants = (self.local_video, self.local_image)
        return _verdict(
            perception=all(local.over_bar.sign < 0 for local in variants),
            integration=any(local.gain.sign > 0 and local.over_constant.sign > 0 for local in variants),
        )


@dataclass(frozen=True)
class Diagnosis:
    rows: tuple[DiagnosisRow, ...]
    notes: tuple[str, ...]

    @property
    def verdict(self) -> str | None:
        """perception, integration or both: every fault that some row shows. None without evidence."""
        found = {row.verdict for row in self.rows}
        return _verdict(bool(found & {"perception", "both"}), bool(found & {"integration", "both"}))

    @property
    def explanation(self) -> str:
        found = [f"{row.title}: {EXPLANATIONS[row.verdict]}" for row in self.rows]
        return EXPLANATIONS[self.verdict] if len({row.verdict for row in self.rows}) == 1 else " ".join(found)

    def as_dict(self) -> dict[str, Any]:
        def local(variant: LocalScore) -> dict[str, Any]:
            gaps = {name: vars(getattr(variant, name)) for name in ("gain", "over_constant", "over_bar")}
            return variant.score.as_dict() | {"constant": variant.constant} | gaps

        rows = {
            row.title.lower(): {
                "global": row.global_.as_dict(),
                "local_video": local(row.local_video),
                "local_image": local(row.local_image),
                "paired": row.paired,
                "verdict": row.verdict,
            }
            for row in self.rows
        }
        return {
            "verdict": self.verdict,
            "explanation": self.explanation,
            "rows": rows,
            "notes": [*self.notes],
        }


def supported_sign(interval: tuple[float, float] | None, scenes: int) -> int:
    """1 or -1 where an interval over enough scenes lies wholly on that side of zero, and otherwise 0."""
    if interval is None or scenes < VERDICT_SCENES:
        return 0
    return (interval[0] > 1e-9) - (interval[1] < -1e-9)


def diagnose_local(
    global_grades: Sequence[Grade], local_grades: Sequence[Grade], dataset: DatasetFolder
) -> Diagnosis:
    """The paper's Global, Local-Video and Local-Image table, from `dataset.grade` of the two configs.

    Grades whose status is `skipped` count nowhere.
    """
    global_uids = dataset.columns(["uid"], BENCH.name)["uid"]
    links = dataset.columns(["global_uid"], LOCAL.name)["global_uid"]
    rows = []
    for tasks in LOCAL_SETS:
        asked = [
            [
                (uid, g)
                for uid, g in zip(uids, grades, strict=True)
                if g.task == task and g.status != "skipped"
            ]
            for task, uids, grades in zip(
                tasks, (global_uids, links, links), (global_grades, local_grades, local_grades), strict=True
            )
        ]
        common = set.intersection(*({uid for uid, _ in column} for column in asked))
        paired = bool(common) and all(uid for column in asked for uid, _ in column)
        columns = [[g for uid, g in column if not paired or uid in common] for column in asked]
        if all(columns):
            video, image = (_local_score(column, columns[0], local_grades) for column in columns[1:])
            title = tasks[0].title.partition(" (")[0]
            rows.append(DiagnosisRow(title, paired, summarise(columns[0]).average, video, image))
    if not rows:
        raise InputError("a diagnosis needs replies to a Global task and to both of its Local counterparts")
    return Diagnosis(tuple(rows), _notes(rows))


def with_best_constant(grades: Sequence[Grade], config_grades: Sequence[Grade]) -> list[Grade]:
    """One task's grades, had every reply been its best constant.

    That is fitted on all of the task's questions, asked or not: on a small sample it would look too good.
    """
    task = grades[0].task
    best = best_constant(
        task.kind, [g.answer for g in config_grades if g.task == task and g.answer is not None]
    )
    return [replace(grade, score=KINDS[task.kind].score(best, grade.answer)) for grade in grades]


def _local_score(local: list[Grade], global_: list[Grade], local_grades: Sequence[Grade]) -> LocalScore:
    blind = with_best_constant(local, local_grades)
    bar = [replace(g, score=g.score + (1 - g.score) * SEEING_SHARE) for g in blind]
    constant = 100 * sum(g.score for g in blind) / len(blind)
    return LocalScore(
        summarise(local).average, gap(local, global_), constant, gap(local, blind), gap(local, bar)
    )


def gap(first: Sequence[Grade], second: Sequence[Grade]) -> Gap:
    """One draw of scenes serves both sides, so on matching questions this is the paired difference."""
    scenes = [{grade.scene for grade in side} for side in (first, second)]
    row_of = {scene: row for row, scene in enumerate(sorted(scenes[0] | scenes[1], key=str))}
    totals = np.zeros((len(row_of), 4))
    for column, side in ((0, first), (2, second)):
        for grade in side:
            totals[row_of[grade.scene], column : column + 2] += grade.score, 1
    sums = np.vstack([totals.sum(axis=0), bootstrap.resampled_totals(totals)])
    with np.errstate(invalid="ignore"):
        points = 100 * (sums[:, 0] / sums[:, 1] - sums[:, 2] / sums[:, 3])
    fewest = min(map(len, scenes))
    return Gap(float(points[0]), bootstrap.interval(points[1:], fewest), fewest)


def _verdict(perception: bool, integration: bool) -> str | None:
    if perception:
        return "both" if integration else "perception"
    return "integration" if integration else None


def _notes(rows: Sequence[DiagnosisRow]) -> tuple[str, ...]:
    notes = []
    if any(row.paired for row in rows):
        notes.append("Global covers only the questions whose Local counterparts were asked.")
    if not all(row.paired for row in rows):
        notes.append("Local questions are not matched to Global ones, so they are compared scene by scene.")
    if any(row.local_image.gain.scenes < VERDICT_SCENES for row in rows):
        notes.append(f"A verdict needs questions from at least {VERDICT_SCENES} scenes.")
    return tuple(notes)
