"""A run, or any file of predictions, graded against its dataset."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path

from gstkit.data import DatasetFolder, Predictions, read_predictions
from gstkit.data.predictions import PREDICTIONS_FILE
from gstkit.errors import InputError
from gstkit.run.backend import MAX_TOKENS, Reply
from gstkit.run.prompts import Protocol
from gstkit.run.store import RunRecord, read_record, read_replies
from gstkit.scoring import Grade, Scores, summarise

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
        scores = summarise(counted)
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
    folder = path.parent if path.name == PREDICTIONS_FILE else path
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
    published = vars(Protocol()) | {"max_tokens": MAX_TOKENS, "temperature": 0}
    departures = [
        name.replace("_", " ") + ("" if value is True else f" {value}")
        for name, default in published.items()
        if name != "seed" and (value := record.settings.get(name, default)) != default
    ]
    if departures:
        yield f"Not the published protocol: {', '.join(departures)}."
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
