"""Choose one candidate for each twin, so that no single answer scores on two of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

# For each kind: the gap past which the best single answer gets one twin's marks and no more, and then
# narrower ones for a scene that has no room for that. Angles are in degrees, distances are ratios, points
# are map units.
GAPS = {"angle": (60, 45), "distance": (2.2, 1.9, 1.6), "point": (400, 300)}
_CELLS = {"angle": 12, "distance": 0.09, "point": 60}  # Answers within one of these are as good as equal.
_MOST_CANDIDATES = 30  # For each twin. Every combination of them is tried.


@dataclass(frozen=True)
class Choices:
    """One twin's candidates."""

    answers: Floats  # As they will be spelled: (n,), or (n, 2) for points.
    merits: Floats  # Minus infinity for one that cannot be used.
    is_easy: NDArray[np.bool_]  # A set may have one of these, and no more.


def gaps_between(kind: str, first: Floats, second: Floats) -> Floats:
    """Of every answer in `first` from every answer in `second`."""
    a, b = first[:, None], second[None]
    if kind == "angle":
        return np.abs((a - b + 180) % 360 - 180)
    if kind == "distance":
        return np.maximum(a / b, b / a)
    return np.linalg.norm(a - b, axis=-1)


def are_apart(kind: str, answers: Floats, gap: float) -> bool:
    return bool((gaps_between(kind, answers, answers)[np.triu_indices(len(answers), 1)] > gap).all())


def far_apart(kind: str, twins: Sequence[Choices], gap: float, easy_merit: float = 0) -> list[int] | None:
    """The best candidates whose answers are all more than `gap` apart, as an index for each twin.

    A set with one easy twin gains `easy_merit`.
    """
    kept = [_shortlist(kind, choices) for choices in twins]
    if not all(map(len, kept)):
        return None

    def along(values: np.ndarray, *axes: int) -> np.ndarray:
        return np.expand_dims(values, [axis for axis in range(len(twins)) if axis not in axes])

    easy = sum(along(twins[n].is_easy[own].astype(np.int8), n) for n, own in enumerate(kept))
    allowed = np.asarray(easy) <= 1
    for a, b in combinations(range(len(twins)), 2):
        allowed &= along(gaps_between(kind, twins[a].answers[kept[a]], twins[b].answers[kept[b]]) > gap, a, b)
    found = np.nonzero(allowed)
    if not len(found[0]):
        return None
    merit = sum(choices.merits[own[at]] for choices, own, at in zip(twins, kept, found, strict=True))
    best = np.argmax(merit + easy_merit * np.asarray(easy)[found])
    return [int(own[at[best]]) for own, at in zip(kept, found, strict=True)]


def _shortlist(kind: str, choices: Choices) -> NDArray[np.intp]:
    """The best candidate for each distinct answer."""
    usable = np.flatnonzero(np.isfinite(choices.merits))
    if not len(usable):
        return usable
    usable = usable[np.argsort(-choices.merits[usable], kind="stable")]
    values = np.log(choices.answers[usable]) if kind == "distance" else choices.answers[usable]
    cells = np.column_stack([np.floor(values / _CELLS[kind]), choices.is_easy[usable]])
    firsts = np.unique(cells, axis=0, return_index=True)[1]  # In the order of their answers.
    return usable[firsts[np.unique(np.linspace(0, len(firsts) - 1, _MOST_CANDIDATES).round().astype(int))]]
