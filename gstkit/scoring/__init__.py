"""Read a reply, score it, aggregate, and give intervals. Needs NumPy only."""

from gstkit.scoring.grades import Grade, grade, grade_all
from gstkit.scoring.kinds import KINDS, AnswerKind, read_reply
from gstkit.scoring.options import Options
from gstkit.scoring.summary import Estimate, Scores, difference, summarise

__all__ = [
    "KINDS",
    "AnswerKind",
    "Estimate",
    "Grade",
    "Options",
    "Scores",
    "difference",
    "grade",
    "grade_all",
    "read_reply",
    "summarise",
]
