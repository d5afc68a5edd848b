"""The scorer as a reward function."""

from collections.abc import Mapping, Sequence
from typing import Any

from gstkit.scoring import grade_all

Completion = str | Sequence[Mapping[str, Any]]


def gst_reward(
    *,
    completions: Sequence[Completion],
    task: Sequence[str],
    answer: Sequence[object],
    strict: bool = False,
    **_: Any,
) -> list[float | None]:
    """Each completion's score from 0 to 1, for `GRPOTrainer(reward_funcs=gst_reward)`.

    `task` and `answer` are columns of the dataset. A reply that states no answer, or hedges, gets 0.
    A question that cannot be scored gets None, which the trainer leaves out.
    """
    grades = grade_all(task, answer, [_reply(each) for each in completions], strict=strict)
    return [None if grade.status == "skipped" else float(grade.score) for grade in grades]


def _reply(completion: Completion) -> str:
    """In a conversation, the model's last turn. A tool's output is not its answer."""
    if isinstance(completion, str):
        return completion
    turns = [message for message in completion if message.get("role", "assistant") == "assistant"]
    content = (turns[-1].get("content") if turns else None) or ""
    return content if isinstance(content, str) else "".join(part.get("text") or "" for part in content)
