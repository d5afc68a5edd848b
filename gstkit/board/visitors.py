"""How people do: one visitor beside the models, and all visitors as a baseline."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from gstkit.board.board import Board
from gstkit.board.entries import Entry, now
from gstkit.board.notes import Attempt
from gstkit.data.context import ScoreContext
from gstkit.errors import InputError, quote
from gstkit.scoring import KINDS, Scores, summarise

SHOWN = "-shown"  # After a visitor's id, on a question whose answer they had already seen.


@dataclass(frozen=True)
class HumanBaseline:
    scores: Scores  # Its counts are attempts.
    visitors: int


@dataclass(frozen=True)
class Tally:
    """Means over the questions that one visitor has answered, from 0 to 100."""

    answered: int
    score: float
    models: list[tuple[Entry, float]]


def attempt(board: Board, config: str, uid: str, visitor: str, reply: str) -> None:
    graded = board.grade(config, uid, reply)
    if graded.status == "unreadable":
        raise InputError(
            f"{quote(reply, 40)} is not an answer. Expected: {KINDS[graded.task.kind].convention}"
        )
    if graded.status == "read":
        board.note(Attempt(config, uid, visitor, reply, now()))


def tally(board: Board, attempts: Sequence[Attempt], rivals: Sequence[Entry]) -> Tally:
    uids = [a.uid for a in attempts]
    own = sum(board.grade(a.config, a.uid, a.reply).score for a in attempts) / len(attempts)
    return Tally(len(uids), own * 100, [(e, float(board.marks(e, uids).mean()) * 100) for e in rivals])


@lru_cache(8)
def _sets_of(board: Board, config: str) -> dict[str, int]:
    uids = board.dataset.columns(["uid"], config)["uid"]
    sets = ScoreContext(board.dataset, config).sets or [[row] for row in range(len(uids))]
    return {uids[row]: number for number, rows in enumerate(sets) for row in rows}


def human_baseline(board: Board, config: str) -> HumanBaseline | None:
    """A visitor counts once in each set of twins, since one twin's answer tells of the others'."""
    set_of, firsts = _sets_of(board, config), dict[tuple[str, int], Attempt]()
    for each in board.store.notes(Attempt, config=config):
        if not each.visitor.endswith(SHOWN):
            firsts.setdefault((each.visitor, set_of[each.uid]), each)
    attempts = list(firsts.values())
    if not attempts:
        return None
    grades = [board.grade(config, a.uid, a.reply) for a in attempts]
    return HumanBaseline(summarise(grades), len({a.visitor for a in attempts}))
