"""Answers that look at nothing: a random guess, and the best single answer to many questions."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from gstkit.scoring.grades import Grade
from gstkit.scoring.kinds import KINDS
from gstkit.scoring.mentions import Value
from gstkit.scoring.options import Options
from gstkit.scoring.strict import LETTERS

# Distances have no natural bound, and the paper does not give its own. This one spans an indoor scene.
FARTHEST_GUESS_M = 15
_BLOCK = 2000  # Answers at a time, so that memory stays flat.


def _grid(degrees: range, metres: Iterable[float], coordinates: range) -> dict[str, Sequence[Value]]:
    """The candidate answers of each kind."""
    return {
        "angle": [float(angle) for angle in degrees],
        "distance": [round(float(distance), 1) for distance in metres],
        "point": [(float(x), float(y)) for x, y in product(coordinates, repeat=2)],
        "choice": LETTERS,
    }


# The best constant is sought among these, which are much closer together than a kind's limits.
FINE = _grid(range(-179, 181), np.arange(1, 501) / 10, range(0, 1000, 25))
# These are few enough for a learner to rate every one.
COARSE = _grid(range(-165, 181, 15), np.geomspace(1, 25, 24), range(100, 901, 80))
# A random guess is any one of these, all equally likely.
GUESSES = _grid(range(-179, 181), np.arange(1, 10 * FARTHEST_GUESS_M + 1) / 10, range(10, 1000, 20))


def best_constant(kind: str, answers: Sequence[Value]) -> Value:
    """The candidate that scores most against these answers."""
    if KINDS[kind].has_options:
        return Counter(sorted(answers, key=str)).most_common(1)[0][0]
    candidates = np.array(FINE[kind]).T[..., None, :]
    totals = np.zeros(len(FINE[kind]))
    for start in range(0, len(answers), _BLOCK):
        block = np.array(answers[start : start + _BLOCK]).T[..., None]
        totals += np.sum(KINDS[kind].score(candidates, block), axis=0)
    return FINE[kind][int(totals.argmax())]


def with_best_constant(grades: Sequence[Grade], config_grades: Sequence[Grade]) -> list[Grade]:
    """One task's grades, had every reply been its best constant.

    That is fitted on all of the task's questions, asked or not: on a small sample it would look too good.
    """
    task = grades[0].task
    answers = [grade.answer for grade in config_grades if grade.task == task and grade.answer is not None]
    best = best_constant(task.kind, answers)
    return [replace(grade, score=KINDS[task.kind].score(best, grade.answer)) for grade in grades]


def chance(kind: str, answers: Sequence[Value]) -> float:
    """What `baseline/random` is expected to score on these answers, from 0 to 100."""
    guesses = np.array(GUESSES[kind]).T
    return 100 * float(np.mean([np.mean(KINDS[kind].score(guesses, answer)) for answer in answers]))


def chance_on(grades: Sequence[Grade]) -> float:
    """`chance` on one task's questions, which may each have options of their own."""
    if options := [grade.options for grade in grades if grade.options]:
        return 100 * float(np.mean([1 / ways_to_answer(each) for each in options]))
    return chance(grades[0].task.kind, [grade.answer for grade in grades if grade.answer is not None])


def ways_to_answer(options: Options) -> int:
    """Counts the options or, where several may be right, the sets of them that are not empty."""
    return 2 ** len(options.letters) - 1 if options.multi_select else len(options.letters)
