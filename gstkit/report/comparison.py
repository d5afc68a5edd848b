"""Two runs on the same questions."""

from dataclasses import dataclass, replace
from typing import Any

from gstkit.data.counterparts import diagnose_local
from gstkit.errors import InputError
from gstkit.run import GradedRun
from gstkit.scoring import Estimate, Grade, Scores, difference, summarise
from gstkit.scoring.diagnosis import Diagnosis
from gstkit.scoring.gaps import VERDICT_SCENES, supported_sign
from gstkit.tasks import BENCH, LOCAL, TASKS


@dataclass(frozen=True)
class Contrast:
    title: str
    first: float
    second: float
    difference: Estimate
    sign: int  # 1 or -1 where the interval supports that sign, and otherwise 0.

    def as_dict(self) -> dict[str, Any]:
        gap = self.difference
        figures = {"a": self.first, "b": self.second, "difference": gap.score, "interval": gap.interval}
        return figures | {"n": gap.n, "better": {1: "a", -1: "b", 0: None}[self.sign]}


@dataclass(frozen=True)
class Comparison:
    average: Contrast | None  # None where the benchmark gives no average for one of the runs.
    tasks: dict[str, Contrast]
    notes: tuple[str, ...]

    def as_dict(self) -> dict[str, Any]:
        tasks = {name: contrast.as_dict() for name, contrast in self.tasks.items()}
        return {"average": self.average and self.average.as_dict(), "tasks": tasks, "notes": list(self.notes)}


def compare_runs(first: GradedRun, second: GradedRun) -> Comparison:
    """`first` minus `second`, question by question, over the questions that both were asked."""
    if (first.dataset.fingerprint, first.config) != (second.dataset.fingerprint, second.config):
        raise InputError(
            f"{first.name} is on {first.config} and {second.name} on {second.config}. "
            "A comparison needs one config of one dataset"
        )
    pairs = zip(first.grades, second.grades, strict=True)
    shared = [(a, b) for a, b in pairs if "skipped" not in (a.status, b.status)]
    if not shared:
        raise InputError("the two runs have no question in common. Give both the same `limit=` and `seed=`")
    a, b = ([pair[side] for pair in shared] for side in (0, 1))
    whole = len(shared) == len(first.grades)
    sides = summarise(a, whole=whole), summarise(b, whole=whole), difference(a, b, whole=whole)
    notes = [
        f"{label}: {note}"
        for label, run, own in (("A", first, a), ("B", second, b))
        for note in _notes(run, own)
    ]
    if len({grade.scene for grade in a}) < VERDICT_SCENES:
        notes.append(f"Naming the better run needs questions from at least {VERDICT_SCENES} scenes.")
    return Comparison(
        None if any(side.withheld for side in sides) else _contrast(None, sides, a),
        {name: _contrast(name, sides, a) for name in sides[0].tasks},
        tuple(dict.fromkeys([*notes, *sides[2].notes, *sides[1].notes])),
    )


def _contrast(task: str | None, sides: tuple[Scores, Scores, Scores], grades: list[Grade]) -> Contrast:
    a, b, gap = (scores.tasks[task] if task else scores.average for scores in sides)
    scenes = len({grade.scene for grade in grades if task in (None, grade.task.name)})
    title = TASKS[task].title if task else "Average"
    return Contrast(title, a.score, b.score, gap, supported_sign(gap.interval, scenes))


def _notes(run: GradedRun, compared: list[Grade]) -> list[str]:
    notes = list(run.notes)
    if alone := sum(grade.status != "skipped" for grade in run.grades) - len(compared):
        notes.append(f"Questions left out because the other run has no reply to them: {alone:,}.")
    return notes


def diagnose_runs(first: GradedRun, second: GradedRun) -> Diagnosis:
    """From a run on GST-Bench and one on GST-Bench-Local, in either order."""
    runs = {first.config: first, second.config: second}
    if runs.keys() != {BENCH.name, LOCAL.name}:
        raise InputError(
            f"{first.name} is on {first.config} and {second.name} on {second.config}. "
            f"A diagnosis needs one run on {BENCH.name} and one on {LOCAL.name}"
        )
    labelled = {"Global": runs[BENCH.name], "Local": runs[LOCAL.name]}
    diagnosis = diagnose_local(runs[BENCH.name].grades, runs[LOCAL.name].grades, first.dataset)
    notes = [f"{label}: {note}" for label, run in labelled.items() for note in run.notes]
    if first.record and second.record:
        a, b = first.record.identity, second.record.identity
        if changed := [name for name in a | b if name != "config" and a.get(name) != b.get(name)]:
            notes.insert(0, f"The two runs differ in {', '.join(changed)}, so the verdict may not hold.")
    return replace(diagnosis, notes=(*notes, *diagnosis.notes))
