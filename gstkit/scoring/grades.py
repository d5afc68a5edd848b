"""One reply against one answer."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Literal

from gstkit.errors import InputError, quote
from gstkit.scoring.kinds import KINDS, read_reply, why_unreadable
from gstkit.scoring.markup import states_an_answer
from gstkit.scoring.mentions import Value
from gstkit.scoring.options import Letters, Options
from gstkit.scoring.reading import Reason
from gstkit.scoring.responses import assistant_text, is_saved_exchange, unknown_object
from gstkit.scoring.strict import number
from gstkit.tasks import Task, task_named

# Letters joined by commas, or one letter with its option's text.
_LETTERED_ANSWER = re.compile(r"([A-Z](?: ?[,;] ?[A-Z])*+)|([A-Z])[.)](?: .*)?", re.S)


@dataclass(frozen=True, slots=True)
class Grade:
    task: Task
    scene: str | None
    answer: Value | None
    prediction: Value | None
    score: float  # From 0 to 1.
    # `skipped`: the question has no answer that can be scored, and counts nowhere.
    status: Literal["read", "unreadable", "missing", "skipped"]
    options: Options | None = None
    reason: Reason | None = None  # Why it is unreadable.


def as_text(value: object, task: Task) -> str | None:
    """A reply or an answer as text. None and NaN are absent; of a list of replies, the first counts."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if getattr(value, "ndim", 0) or (hasattr(value, "tolist") and not isinstance(value, Real)):
        value = value.tolist()  # type: ignore[attr-defined]
    if hasattr(value, "model_dump"):  # A client's own response object.
        value = value.model_dump(mode="json")
    if is_saved_exchange(value):
        return assistant_text(value)
    while isinstance(value, list | tuple):
        if KINDS[task.kind].is_pair and len(value) == 2 and all(map(_is_a_number, value)):
            return f"[{value[0]}, {value[1]}]"
        if KINDS[task.kind].is_set and all(isinstance(i, str) and len(i.strip()) == 1 for i in value):
            return Letters(",".join(value))
        value = value[0] if value else None
        if not isinstance(value, list | tuple) or is_saved_exchange(value):
            return as_text(value, task)
    if isinstance(value, dict):
        if not states_an_answer(value):
            raise unknown_object(value)
        return json.dumps(value, ensure_ascii=False, default=str)
    # `str` keeps a float32's own digits, where float() would make 1.1 into 1.100000023.
    text = str(value)
    return None if text in ("nan", "<NA>") else text


def _is_a_number(value: object) -> bool:
    return isinstance(value, Real) or (isinstance(value, str) and number(value) is not None)


def read_answer(answer: object, task: Task, options: Options | None = None) -> Value | None:
    """A reference answer's value. None where there is nothing to score against."""
    text = as_text(answer, task)
    if text is None:
        return None
    kind = KINDS[task.kind]
    value: Value | None
    if kind.has_options:
        found = _LETTERED_ANSWER.fullmatch(text.strip())
        letters = re.findall("[A-Z]", found[1] or found[2]) if found else []
        value = (options or Options(multi_select=kind.is_set)).chosen(letters)
    else:
        value = kind.read_strictly(text.strip("[]") if kind.is_pair else text)
    if value is None or (task.kind == "distance" and isinstance(value, float) and value < 0):
        raise InputError(f"{quote(answer)} is not an answer to {task.name}. Expected: {kind.convention}")
    # No relative error exists against a distance of 0. The official scorer skips such a question too.
    return None if task.kind == "distance" and value == 0 else value


def grade(
    task: str,
    answer: object,
    reply: object,
    *,
    scene: str | None = None,
    strict: bool = False,
    options: Options | None = None,
) -> Grade:
    """Score one reply. `strict` reads it as the official scorer does."""
    known = task_named(task)
    truth, text = read_answer(answer, known, options), as_text(reply, known)
    if truth is None:
        return Grade(known, scene, None, None, 0.0, "skipped", options)
    if text is None:
        return Grade(known, scene, truth, None, 0.0, "missing", options)
    # An official scorer reads a reply by its question's form. Without the options, only the answer shows it.
    form = options or (Options(multi_select="," in str(truth)) if strict else None)
    prediction = read_reply(known.kind, text, strict, form)
    if prediction is None:
        return Grade(
            known,
            scene,
            truth,
            None,
            0.0,
            "unreadable",
            options,
            why_unreadable(known.kind, text, strict, form),
        )
    return Grade(known, scene, truth, prediction, KINDS[known.kind].score(prediction, truth), "read", options)


def grade_all(
    tasks: Sequence[str],
    answers: Sequence[object],
    replies: Sequence[object],
    scenes: Sequence[str | None] | None = None,
    *,
    strict: bool = False,
    options: Sequence[Options | None] | None = None,
) -> list[Grade]:
    """`grade` over columns of equal length."""
    scenes = [None] * len(tasks) if scenes is None else scenes
    same_length(tasks=tasks, answers=answers, replies=replies, scenes=scenes)
    if options is not None:
        same_length(tasks=tasks, options=options)
    grades = []
    for index, (task, answer, reply, scene) in enumerate(zip(tasks, answers, replies, scenes, strict=True)):
        own = None if options is None else options[index]
        try:
            grades.append(grade(task, answer, reply, scene=scene, strict=strict, options=own))
        except InputError as error:
            raise InputError(f"row {index}: {error}") from None
    return grades


def same_length(**columns: Sequence[object]) -> None:
    if len({len(column) for column in columns.values()}) > 1:
        lengths = ", ".join(f"{len(column):,} {name}" for name, column in columns.items())
        raise InputError(f"got {lengths}. Give one of each for every question, and None for a missing reply")
