"""Check and grade a file that somebody hands in."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from gstkit.board.key import AnswerKey
from gstkit.data import DatasetFolder
from gstkit.errors import InputError, name_some
from gstkit.run.results import GradedRun, Source, grade_run
from gstkit.scoring import Grade, Scores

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
    if dataset.manifest.answers != "included":
        _refuse_lone_replies(graded.grades, graded.name)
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


def _refuse_lone_replies(grades: Sequence[Grade], name: str) -> None:
    asked = Counter(g.task.name for g in grades)
    read = Counter(g.task.name for g in grades if g.status == "read")
    if lone := [task for task, count in read.items() if count == 1 < asked[task]]:
        raise InputError(
            f"{name} has a single readable reply in {name_some(lone)}. The answers are hidden, and the "
            "task's score would be that question's. Answer more of the task, or none of it"
        )
