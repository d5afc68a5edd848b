"""The best single answer to a set of questions: what a model scores without looking at anything."""

from collections import Counter
from collections.abc import Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray

from gstkit.scoring.kinds import KINDS
from gstkit.scoring.mentions import Value
from gstkit.scoring.strict import LETTERS

# Each grid is much finer than its kind's limits.
_CANDIDATES: dict[str, Sequence[Value]] = {
    "angle": [float(degrees) for degrees in range(-179, 181)],
    "distance": [tenths / 10 for tenths in range(1, 501)],
    "point": [(float(x), float(y)) for x, y in product(range(0, 1000, 25), repeat=2)],
    "choice": LETTERS,
}
_BLOCK = 2000  # Answers at a time, so that memory stays flat.


def score_table(kind: str, answers: Sequence[Value]) -> tuple[Sequence[Value], NDArray[np.float64]]:
    """Candidate answers, and the score of each (columns) against each of `answers` (rows)."""
    candidates = _CANDIDATES[kind]
    scores = KINDS[kind].score(np.array(candidates).T[..., None, :], np.array(answers).T[..., None])
    return candidates, np.asarray(scores)


def best_constant(kind: str, answers: Sequence[Value]) -> Value:
    if KINDS[kind].has_options:
        return Counter(sorted(answers, key=str)).most_common(1)[0][0]
    candidates = _CANDIDATES[kind]
    blocks = (
        score_table(kind, answers[start : start + _BLOCK])[1] for start in range(0, len(answers), _BLOCK)
    )
    return candidates[int(np.argmax(sum(block.sum(axis=0) for block in blocks)))]
