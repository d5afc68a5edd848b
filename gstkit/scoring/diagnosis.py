"""Global against Local: does a model fail to see, or fail to put together what it saw?

A target in the current view is near and roughly ahead, so a constant answer also scores far more on Local
than on Global. Every verdict is therefore measured against the best constant.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from gstkit.errors import InputError
from gstkit.scoring.constants import with_best_constant
from gstkit.scoring.gaps import VERDICT_SCENES, Gap, gap
from gstkit.scoring.grades import Grade
from gstkit.scoring.summary import Estimate, summarise
from gstkit.tasks import LOCAL_SETS

# A model sees poorly if it gets less than this share of the way from the best constant to a perfect score.
SEEING_SHARE = 1 / 3

EXPLANATIONS = {
    "perception": "It does little better than a constant answer, or worse, even with the target in view.",
    "integration": "It can place a target that is in view, and does worse when it must recall one.",
    "both": "It does poorly with the target in view, and worse when it must recall one.",
    None: "The intervals support no verdict.",
}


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


def diagnose(
    global_grades: Sequence[Grade], local_grades: Sequence[Grade], links: Sequence[str | None]
) -> Diagnosis:
    """`links` has each Global question's uid, and then the uid of each Local question's counterpart."""
    linked = zip(links, [*global_grades, *local_grades], strict=True)
    counted = [(uid, grade) for uid, grade in linked if grade.status != "skipped"]
    rows = []
    for tasks in LOCAL_SETS:
        asked = [[(uid, grade) for uid, grade in counted if grade.task == task] for task in tasks]
        common = set.intersection(*({uid for uid, _ in column} for column in asked))
        paired = bool(common) and all(uid for column in asked for uid, _ in column)
        columns = [[grade for uid, grade in column if not paired or uid in common] for column in asked]
        if all(columns):
            video, image = (_local_score(column, columns[0], local_grades) for column in columns[1:])
            title = tasks[0].title.partition(" (")[0]
            rows.append(DiagnosisRow(title, paired, summarise(columns[0]).average, video, image))
    if not rows:
        raise InputError("a diagnosis needs replies to a Global task and to both of its Local counterparts")
    return Diagnosis(tuple(rows), _notes(rows))


def _local_score(local: list[Grade], global_: list[Grade], local_grades: Sequence[Grade]) -> LocalScore:
    blind = with_best_constant(local, local_grades)
    bar = [replace(g, score=g.score + (1 - g.score) * SEEING_SHARE) for g in blind]
    constant = 100 * sum(g.score for g in blind) / len(blind)
    return LocalScore(
        summarise(local).average, gap(local, global_), constant, gap(local, blind), gap(local, bar)
    )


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
