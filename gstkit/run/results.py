"""A run, or any file of predictions, graded against its dataset."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

from gstkit.data import DatasetFolder, Predictions, read_predictions
from gstkit.data.context import ScoreContext
from gstkit.data.predictions import CUT_SHORT, PREDICTIONS_FILE
from gstkit.errors import InputError, argument, name_some
from gstkit.run.backend import Reply
from gstkit.run.departures import protocol_of, provenance_notes, provenance_of, run_notes
from gstkit.run.extras import mean_grades, of_samples, of_unseen_targets
from gstkit.run.store import RunRecord, is_cut_short, read_record, read_replies, sample_folder
from gstkit.scoring import Grade, Scores, summarise
from gstkit.scoring.reading import CutOff
from gstkit.scoring.summary import Provenance
from gstkit.tasks import select_tasks

Source = Predictions | str | PathLike[str]


@dataclass(frozen=True)
class GradedRun:
    name: str
    dataset: DatasetFolder
    config: str
    strict: bool
    record: RunRecord | None  # None for a plain file of predictions.
    # Both in row order. Where a run has no reply, the question was not asked or its request failed. That
    # is not a wrong answer, so its grade is `skipped`. In a plain file it is `missing`, and scores 0.
    replies: Sequence[Reply | None]
    grades: Sequence[Grade]
    provenance: Provenance = field(default_factory=Provenance)
    tasks: tuple[str, ...] = ()  # Where only some are scored. The grades of the others are `skipped`.
    remarks: tuple[str, ...] = ()  # On how the replies were read.
    # Where each question was asked several times, each sample's grades. `grades` then has their means.
    samples: Sequence[Sequence[Grade]] = ()
    extras: dict[str, Any] = field(default_factory=dict)
    cost_usd: float | None = None

    @cached_property
    def scores(self) -> Scores:
        return self.scores_in(ScoreContext(self.dataset, self.config))

    def scores_in(self, context: ScoreContext) -> Scores:
        """`scores`, for a caller that scores many files on one config and keeps its context."""
        counted = [g for g, reply in zip(self.grades, self.replies, strict=True) if self._counts(g, reply)]
        scores = summarise(counted, whole=len(counted) == len(self.grades))
        if self.record:  # They are not scored, but a program that looks for gaps must find them.
            owed = self.record.planned - sum(reply is not None for reply in self.replies)
            scores = replace(scores, average=replace(scores.average, missing=max(owed, 0)))
        extras = [of_samples(self.samples) if self.samples else None]
        if self.record:
            extras.append(of_unseen_targets(self.dataset, self.config, protocol_of(self.record), self.grades))
        figures = {name: value for own, _ in filter(None, extras) for name, value in own.items()}
        scores = replace(scores, extras=self.extras | figures)
        notes = (
            *self.notes,
            *(note for _, note in filter(None, extras)),
            *scores.notes,
            *self.dataset.caveats,
        )
        return replace(context.add_to(scores, self.grades), notes=notes, provenance=self.provenance)

    @property
    def notes(self) -> tuple[str, ...]:
        if self.record:
            return (*run_notes(self.record, list(filter(None, self.replies)), self.dataset), *self.remarks)
        missing = sum(grade.status == "missing" for grade in self.grades)
        gaps = [f"Questions with no prediction, which score 0: {missing:,}."] if missing else []
        return (*gaps, *provenance_notes(self.provenance, len(self.grades)), *self.remarks)

    def as_file(self) -> "GradedRun":
        """The same replies as a plain file, in which a question that was not asked is missing."""
        if self.record is None:
            return self
        blank = self.dataset.grade(Predictions.of({}), self.config)
        rows = zip(self.samples[0] if self.samples else self.grades, blank, self.replies, strict=True)
        return replace(
            self, record=None, samples=(), grades=[own if reply else unasked for own, unasked, reply in rows]
        )

    def _counts(self, grade: Grade, reply: Reply | None) -> bool:
        was_asked = reply is not None or self.record is None
        return was_asked and (not self.tasks or grade.task.name in self.tasks)


def grade_run(
    source: Source,
    dataset: DatasetFolder,
    config: str | None = None,
    *,
    strict: bool = False,
    tasks: Sequence[str] | None = None,
) -> GradedRun:
    """Grade a run's folder, or anything that `read_predictions` reads. Every score is made this way."""
    record = None if isinstance(source, Predictions) else read_record(_run_folder(Path(source)))
    if record is None or isinstance(source, Predictions):
        predictions = source if isinstance(source, Predictions) else read_predictions(source)
        graded = _graded_file(predictions, dataset, config, strict)
    else:
        graded = _graded_folder(_run_folder(Path(source)), record, dataset, config, strict)
    if not tasks:
        return graded
    chosen = tuple(task.name for task in select_tasks(tasks, graded.config))
    grades, *samples = (
        [g if g.task.name in chosen else replace(g, status="skipped") for g in own]
        for own in (graded.grades, *graded.samples)
    )
    return replace(graded, grades=grades, samples=samples, tasks=chosen)


def _graded_file(
    predictions: Predictions, dataset: DatasetFolder, config: str | None, strict: bool
) -> GradedRun:
    config = dataset.config_name(config or dataset.config_for(predictions))
    texts = dataset.replies(predictions, config)
    grades = dataset.grade_replies(texts, config, strict=strict)
    replies = [
        None if text is None else Reply(text, "length" if isinstance(text, CutOff) else None)
        for text in texts
    ]
    return GradedRun(
        predictions.name,
        dataset,
        config,
        strict,
        None,
        replies,
        grades,
        predictions.provenance,
        remarks=predictions.notes,
    )


def _graded_folder(
    folder: Path, record: RunRecord, dataset: DatasetFolder, config: str | None, strict: bool
) -> GradedRun:
    if record.fingerprint != dataset.fingerprint:
        raise InputError(
            f"{folder} was made on the dataset with fingerprint {record.fingerprint}, but "
            f"{dataset.path} has {dataset.fingerprint}. Name the right folder with {argument('data')}"
        )
    count = record.settings.get("samples", 1)
    stored = [read_replies(sample_folder(folder, sample)) for sample in range(1, count + 1)]
    if not stored[0]:
        raise InputError(f"{folder} holds no replies yet")
    config = dataset.config_name(config or record.config)
    uids = dataset.columns(["uid"], config)["uid"]

    def graded(replies: Mapping[str, Reply]) -> list[Grade]:
        predictions = Predictions.of({uid: reply.for_reading for uid, reply in replies.items()}, str(folder))
        rows = zip(uids, dataset.grade(predictions, config, strict=strict), strict=True)
        return [g if uid in replies and uid in stored[0] else replace(g, status="skipped") for uid, g in rows]

    samples = list(map(graded, stored))
    return GradedRun(
        record.model,
        dataset,
        config,
        strict,
        record,
        replies=[stored[0].get(uid) for uid in uids],
        grades=mean_grades(samples) if count > 1 else samples[0],
        provenance=provenance_of(record, dataset),
        remarks=(CUT_SHORT,) * is_cut_short(folder),
        samples=samples if count > 1 else (),
        cost_usd=cost_of([reply for own in stored for reply in own.values()]),
    )


def dataset_of(source: Path, datasets: Sequence[DatasetFolder]) -> DatasetFolder:
    """The one that a run was made on: by its fingerprint or, for a plain file, by its uids."""
    if record := read_record(_run_folder(source)):
        fitting = [dataset for dataset in datasets if dataset.fingerprint == record.fingerprint]
    else:
        predictions = read_predictions(source)
        fitting = [dataset for dataset in datasets if _fits(predictions, dataset)]
    if usual := [dataset.fingerprint for dataset in fitting if dataset.path == Path("gst-bench")]:
        fitting = [dataset for dataset in fitting if dataset.fingerprint in usual]  # Every command's default.
    if len({dataset.fingerprint for dataset in fitting}) != 1:
        names = name_some([str(dataset.path) for dataset in fitting or datasets])
        found = f"fits several datasets, {names}" if fitting else f"fits none of {names}"
        raise InputError(f"{source} {found}. Name each run's dataset folder with a --data of its own")
    return max(fitting, key=lambda dataset: dataset.manifest.answers != "withheld")


def _fits(predictions: Predictions, dataset: DatasetFolder) -> bool:
    """Loosely, so that grading can say what is wrong with a file that is nearly right."""
    stated = predictions.fingerprints
    uids = dataset.columns(["uid"], dataset.config_for(predictions))["uid"]
    known = len(predictions.replies.keys() & set(uids))
    return stated <= {dataset.fingerprint} and 2 * known >= min(len(uids), len(predictions.replies))


def _run_folder(path: Path) -> Path:
    return path.parent if path.name == PREDICTIONS_FILE else path


def token_totals(replies: Sequence[Reply]) -> dict[str, int]:
    """Input, cached and output tokens, where the back end counted them."""
    counts = {
        kind: [getattr(r, f"{kind}_tokens") for r in replies]
        for kind in ("input", "cached", "output", "reasoning")
    }
    return {kind: sum(filter(None, each)) for kind, each in counts.items() if any(each)}


def cost_of(replies: Sequence[Reply]) -> float | None:
    """In dollars. None unless every reply has a price."""
    costs = [reply.cost_usd for reply in replies if reply.cost_usd is not None]
    return sum(costs) if costs and len(costs) == len(replies) else None
