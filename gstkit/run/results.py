"""A run, or any file of predictions, graded against its dataset."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path

from gstkit.data import DatasetFolder, Predictions, read_predictions
from gstkit.data.predictions import PREDICTIONS_FILE
from gstkit.errors import InputError, name_some
from gstkit.run.backend import Reply
from gstkit.run.prompts import Protocol
from gstkit.run.store import RunRecord, read_record, read_replies
from gstkit.scoring import Grade, Scores, summarise
from gstkit.tasks import benchmark_of

_ENDINGS = {
    "length": "Replies cut off by the limit on tokens: {:,}. A reasoning model needs a larger --max-tokens.",
    "refusal": "Replies in which the model refused: {:,}.",
    "content_filter": "Replies stopped by the provider's filter: {:,}.",
}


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

    @cached_property
    def scores(self) -> Scores:
        counted = [g for g, reply in zip(self.grades, self.replies, strict=True) if reply or not self.record]
        scores = summarise(counted, whole=len(counted) == len(self.grades))
        return replace(scores, notes=(*self.notes, *scores.notes, *self.dataset.caveats))

    @property
    def notes(self) -> tuple[str, ...]:
        if self.record is None:
            missing = sum(grade.status == "missing" for grade in self.grades)
            return (f"Questions with no prediction, which score 0: {missing:,}.",) if missing else ()
        return tuple(run_notes(self.record, list(filter(None, self.replies)), len(self.replies)))


def grade_run(
    source: str | PathLike[str], dataset: DatasetFolder, config: str | None = None, *, strict: bool = False
) -> GradedRun:
    """From a run's folder, or from anything that `read_predictions` reads."""
    path = Path(source)
    folder = _run_folder(path)
    record = read_record(folder)
    stored: Mapping[str, Reply] = {}
    if record is None:
        predictions = read_predictions(path)
        config = dataset.config_name(config or dataset.config_for(predictions))
    else:
        if record.fingerprint != dataset.fingerprint:
            raise InputError(
                f"{folder} was made on the dataset with fingerprint {record.fingerprint}, but "
                f"{dataset.path} has {dataset.fingerprint}. Name the right folder with --data"
            )
        if not (stored := read_replies(folder)):
            raise InputError(f"{folder} holds no replies yet")
        predictions = Predictions.of({uid: reply.text for uid, reply in stored.items()}, str(folder))
        config = dataset.config_name(config or record.config)
    grades = dataset.grade(predictions, config, strict=strict)
    if record is None:
        replies = [None if text is None else Reply(text) for text in dataset.replies(predictions, config)]
        return GradedRun(str(path), dataset, config, strict, None, replies, grades)
    replies = [stored.get(uid) for uid in dataset.columns(["uid"], config)["uid"]]
    grades = [g if reply else replace(g, status="skipped") for g, reply in zip(grades, replies, strict=True)]
    return GradedRun(record.model, dataset, config, strict, record, replies, grades)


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


def run_notes(record: RunRecord, replies: Sequence[Reply], questions: int) -> Iterator[str]:
    """What sets this run apart from a complete one under the published protocol."""
    if (owed := record.planned - len(replies)) > 0:
        yield (
            f"INCOMPLETE: {owed:,} of {record.planned:,} questions have no reply (failed requests: "
            f"{len(record.failures):,}). They are left out, not scored as wrong. "
            "Run the command again to ask them."
        )
    if record.limit:
        yield f"This is a sample of {record.planned:,} of the {questions:,} questions, even across tasks."
    benchmark = benchmark_of(record.config)
    published = vars(Protocol().on(benchmark)) | {"max_tokens": benchmark.asking.max_tokens, "temperature": 0}
    departures = [
        name.replace("_", " ") + ("" if value is True else f" {value}")
        for name, default in published.items()
        if name != "seed" and (value := record.settings.get(name, default)) != default
    ]
    if departures:
        yield f"Not the published protocol: {', '.join(departures)}."
    if benchmark.asking.modes and not record.model.startswith("baseline/"):
        yield "The prompts have the official layout, with instructions in gst-bench's own words."
    endings = Counter(reply.finish_reason for reply in replies)
    yield from (text.format(endings[reason]) for reason, text in _ENDINGS.items() if endings[reason])
    if empty := sum(not reply.text.strip() for reply in replies):
        yield f"Empty replies: {empty:,}."
    yield from sorted({reply.remark for reply in replies if reply.remark})
    if len(models := sorted({reply.served_by for reply in replies if reply.served_by})) > 1:
        yield f"The replies came from more than one model: {', '.join(map(repr, models))}."


def token_totals(replies: Sequence[Reply]) -> dict[str, int]:
    """Input, cached and output tokens, where the back end counted them."""
    counts = {kind: [getattr(r, f"{kind}_tokens") for r in replies] for kind in ("input", "cached", "output")}
    return {kind: sum(filter(None, each)) for kind, each in counts.items() if any(each)}
