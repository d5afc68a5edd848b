"""The most that any one answer can score against several true answers, exactly.

A score steps down at each limit round the true answer. So a best answer lies where limits meet: at the lower
end of a range of angles or distances, or where two rings on a map cross. Only those places need be tried.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray

from gstkit.scoring.kinds import ANGLE_LIMITS_DEG, KINDS, POINT_LIMITS, RELATIVE_LIMITS
from gstkit.scoring.mentions import Value

Floats = NDArray[np.float64]

# The scorer's rounding moves a limit by far less than this share of it. So many halvings then find the limit.
_NEAR, _HALVINGS = 1e-12, 24
# A computed crossing misses its two rings by rounding, so it counts as inside by this many squared map units.
_RING_SLACK = 1e-7
_MOST_CANDIDATES = 1_000_000  # At a time, so that memory stays flat.
_DECIMALS = 9  # Totals that agree to so many places are equal.


def best_totals(kind: str, sets: Sequence[Sequence[Value]]) -> list[float]:
    """For each set of true answers, the highest sum of scores that a single answer gets against them."""
    if kind not in _SEARCHES:  # An answer is right or wrong, so the commonest is the best.
        return [float(max(Counter(answers).values())) for answers in sets]
    totals = np.ones(len(sets))
    for size in {len(answers) for answers in sets} - {1}:
        places = [place for place, answers in enumerate(sets) if len(answers) == size]
        step = max(1, _MOST_CANDIDATES // (size * len(POINT_LIMITS)) ** 2)
        for block in (places[start : start + step] for start in range(0, len(places), step)):
            _, scores = _SEARCHES[kind](np.array([sets[place] for place in block], float))
            totals[block] = scores.max(axis=1)
    return totals.round(_DECIMALS).tolist()


def best_reply(kind: str, answers: Sequence[Value]) -> str:
    """A reply that gets the best total against these answers, in either reading."""
    if kind not in _SEARCHES:
        letters = Counter(sorted(answers, key=str)).most_common(1)[0][0]
        return str(letters)
    true = np.array(answers, float)
    [candidates], [totals] = _SEARCHES[kind](true[None])
    best = candidates[totals.round(_DECIMALS) == totals.max().round(_DECIMALS)]
    if kind == "point":
        return "<point>{} {}</point>".format(*map(_digits, _inner_point(best, true)))
    return _digits(min(best, key=lambda value: (abs(value) > 180, len(_digits(value)))))


def _digits(value: float) -> str:
    return np.format_float_positional(value, trim="-")


# Each search takes sets of one size, one to a row. It returns each set's candidates, and their total scores.


def _search_angles(answers: Floats) -> tuple[Floats, Floats]:
    turns = np.array([-360, 0, 360])[:, None]
    starts = (turns - np.array(ANGLE_LIMITS_DEG)).ravel()
    wrapped = (answers + 180) % 360 - 180
    return _search_line("angle", answers, wrapped[..., None] + starts, 360 * _NEAR)


def _search_distances(answers: Floats) -> tuple[Floats, Floats]:
    starts = answers[..., None] * (1 - np.array(RELATIVE_LIMITS))
    return _search_line("distance", answers, starts, starts * _NEAR)


def _search_line(kind: str, answers: Floats, starts: Floats, near: Floats | float) -> tuple[Floats, Floats]:
    """`starts` is where each answer's ranges begin on paper. Halving finds where the scorer has them begin.

    That matters where two ranges just touch: the scorer's floating point decides whether they overlap.
    """
    score, own = KINDS[kind].score, answers[..., None]
    outside, inside = starts - near, starts + near
    level = score(inside, own)
    for _ in range(_HALVINGS):
        middle = (outside + inside) / 2
        is_inside = score(middle, own) >= level
        outside, inside = np.where(is_inside, outside, middle), np.where(is_inside, middle, inside)
    plain = starts.round(_DECIMALS)
    candidates = np.concatenate([own, plain, inside], axis=2).reshape(len(answers), -1)
    return candidates, np.asarray(sum(score(candidates, answer[:, None]) for answer in answers.T))


def _search_points(answers: Floats) -> tuple[Floats, Floats]:
    candidates = np.concatenate([answers, _crossings(answers)], axis=1)
    rings = sum(_rings_round(candidates, answer[:, None]) for answer in answers.swapaxes(0, 1))
    return candidates, np.asarray(rings) / len(POINT_LIMITS)


def _rings_round(points: Floats, centres: Floats) -> NDArray[np.intp]:
    """How many of a centre's rings hold each point."""
    across, down = np.moveaxis(points - centres, -1, 0)
    squared = across * across + down * down - _RING_SLACK
    return np.asarray(sum(squared <= limit**2 for limit in POINT_LIMITS))


def _crossings(answers: Floats) -> Floats:
    """Where each ring of an answer crosses each ring of another. Rings that do not cross give idle points."""
    first, second = np.triu_indices(answers.shape[1], 1)
    start = answers[:, first, None]
    between = answers[:, second, None] - start
    squared_gap = (between * between).sum(axis=-1, keepdims=True)
    squared_gap[squared_gap == 0] = np.inf
    own, other = np.square(list(product(POINT_LIMITS, repeat=2))).T[..., None]
    # Both are in units of the gap between the two answers.
    along = 0.5 + (own - other) / (2 * squared_gap)
    aside = np.sqrt(np.maximum(own / squared_gap - along * along, 0))
    foot, normal = start + along * between, between[..., ::-1] * (1, -1)
    return np.concatenate([foot + aside * normal, foot - aside * normal], axis=1).reshape(len(answers), -1, 2)


def _inner_point(best: Floats, answers: Floats) -> Floats:
    """A point well inside the rings that hold the first of the best candidates, with few digits."""
    rings = _rings_round(best[:, None], answers)
    corners = best[(rings == rings[0]).all(axis=1)]
    # What discs share is convex, so it holds the mean of its corners. Clipping brings that nearer to all.
    middle = corners.mean(axis=0).clip(answers.min(axis=0), answers.max(axis=0))
    rounded = [middle.round(decimals) for decimals in range(_DECIMALS)]
    # Where the discs share a single point, the scorer's rounding may accept only a neighbouring float.
    nudged = [middle + np.spacing(middle) * steps for steps in product(range(-8, 9), repeat=2)]
    tried = np.array([*rounded, *nudged])
    totals = np.sum(KINDS["point"].score(tried.T[:, None], answers.T[..., None]), axis=0)
    return tried[totals.round(_DECIMALS).argmax()]


_SEARCHES: dict[str, Callable[[Floats], tuple[Floats, Floats]]] = {
    "angle": _search_angles,
    "distance": _search_distances,
    "point": _search_points,
}
