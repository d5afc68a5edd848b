"""Which part of a reply need be read at all."""

import re

from gstkit.scoring.reading import ERROR, MARKER, REFUSES, Excerpt

_LAST_LINE = re.compile(
    r"(?:\*\*)?(?:Final a|A)nswer:(?:\*\*)? (-?\d{1,3}(?:\.\d+)?|[A-D]|<point>\d{1,3} \d{1,3}</point>)"
)
_NEW_TURN = re.compile(r"\n\n(?:Question|Human|User):")
_TURN_END = 300  # Characters before a new turn, in which the earlier one must have ended.
_ANSWERED = re.compile(r"\W{0,4}\w")


def last_word(reply: str) -> str | None:
    """A plain value on a last line of the form that prompts ask for.

    Nothing before it changes the reading.
    """
    earlier, _, last = reply.rpartition("\n")
    found = earlier.rstrip().endswith(".") and not isinstance(reply, Excerpt) and _LAST_LINE.fullmatch(last)
    return found[1] if found and not ERROR.search(earlier) else None


def own_turn(reply: str) -> str:
    """Without the questions that a model goes on to make up and answer, once it has answered or refused."""
    turn = _NEW_TURN.search(reply)
    own = reply[max(0, turn.start() - _TURN_END) : turn.start()] if turn else ""
    has_ended = (
        REFUSES.search(own)
        or any(_ANSWERED.match(own, found.end()) for found in MARKER.finditer(own))
        or "答案" in own
    )
    return reply[: turn.start()] if turn and has_ended else reply
