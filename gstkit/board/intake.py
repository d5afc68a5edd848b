"""Check and grade a file that somebody hands in."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

from gstkit.data import DatasetFolder, Predictions, read_predictions
from gstkit.errors import InputError, name_some
from gstkit.scoring import Grade, Scores, summarise

_EXAMPLES = 5

Source = Predictions | str | PathLike[str]


@dataclass(frozen=True)
class Preview:
    config: str
    questions: int
    missing: int
    unreadable: int
    unreadable_examples: dict[str, str]  # uid -> reply
    scores: Scores | None  # None where the answers are hidden.

    def as_dict(self) -> dict[str, Any]:
        return vars(self) | {"scores": self.scores and self.scores.as_dict()}


def checked(
    source: Source, dataset: DatasetFolder, config: str | None, boards: Collection[str]
) -> tuple[str, dict[str, str], list[Grade]]:
    """A file's config, its replies by uid, and its grades in row order."""
    predictions = source if isinstance(source, Predictions) else read_predictions(source)
    config = dataset.config_name(config) if config else dataset.config_for(predictions)
    if config not in boards:
        raise InputError(
            f"{config} has no board: it is for training, or has too few questions to keep each one's "
            "score hidden. Submit another config's predictions"
        )
    uids = dataset.columns(["uid"], config)["uid"]
    matched = zip(uids, dataset.replies(predictions, config), strict=True)
    replies = {uid: reply for uid, reply in matched if reply is not None}
    if not replies:
        raise InputError(f"{predictions.name} has no reply to any question. Fill in its predictions")
    grades = dataset.grade(predictions, config)
    if dataset.manifest.answers != "included":
        _refuse_lone_replies(grades, predictions.name)
    return config, replies, grades


def preview_of(dataset: DatasetFolder, config: str, replies: dict[str, str], grades: list[Grade]) -> Preview:
    statuses = Counter(g.status for g in grades)
    uids = dataset.columns(["uid"], config)["uid"]
    unreadable = [uid for uid, g in zip(uids, grades, strict=True) if g.status == "unreadable"]
    examples = {uid: replies[uid][-200:] for uid in unreadable[:_EXAMPLES]}
    scores = summarise(grades) if dataset.manifest.answers == "included" else None
    questions = len(grades) - statuses["skipped"]
    return Preview(config, questions, statuses["missing"], statuses["unreadable"], examples, scores)


def _refuse_lone_replies(grades: Sequence[Grade], name: str) -> None:
    asked = Counter(g.task.name for g in grades)
    read = Counter(g.task.name for g in grades if g.status == "read")
    if lone := [task for task, count in read.items() if count == 1 < asked[task]]:
        raise InputError(
            f"{name} has a single readable reply in {name_some(lone)}. The answers are hidden, and the "
            "task's score would be that question's. Answer more of the task, or none of it"
        )
