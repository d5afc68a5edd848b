"""Check and grade a file that somebody hands in."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from gstkit.board.key import AnswerKey
from gstkit.data import DatasetFolder
from gstkit.errors import InputError
from gstkit.run.results import GradedRun, Source, grade_run
from gstkit.scoring import Scores

_EXAMPLES = 5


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


def checked(source: Source, dataset: DatasetFolder, config: str | None, boards: Collection[str]) -> GradedRun:
    """A file, graded. Every question of its config counts, whether or not a run asked it."""
    graded = grade_run(source, dataset, config).as_file()
    if graded.config not in boards:
        raise InputError(
            f"{graded.config} has no board: it is for training, or has too few questions to keep each one's "
            "score hidden. Submit another config's predictions"
        )
    if not any(graded.replies):
        raise InputError(f"{graded.name} has no reply to any question. Fill in its predictions")
    missing = sum(grade.status == "missing" for grade in graded.grades)
    if missing and dataset.manifest.answers != "included":
        raise InputError(
            f"{graded.name} has no reply to {missing:,} of {len(graded.grades):,} questions. The answers are "
            "hidden, so only a complete file is scored. Answer the rest"
        )
    return graded


def replies_by_uid(graded: GradedRun, uids: Sequence[str]) -> dict[str, str]:
    return {uid: reply.for_reading for uid, reply in zip(uids, graded.replies, strict=True) if reply}


def preview_of(graded: GradedRun, key: AnswerKey) -> Preview:
    statuses = Counter(g.status for g in graded.grades)
    replies = replies_by_uid(graded, key.uids)
    unreadable = [uid for uid, g in zip(key.uids, graded.grades, strict=True) if g.status == "unreadable"]
    examples = {uid: replies[uid][-200:] for uid in unreadable[:_EXAMPLES]}
    scores = graded.scores_in(key.context) if graded.dataset.manifest.answers == "included" else None
    questions = len(graded.grades) - statuses["skipped"]
    return Preview(graded.config, questions, statuses["missing"], statuses["unreadable"], examples, scores)
