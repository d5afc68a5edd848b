"""Paired tests between runs, and the correction for making many."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import product

import numpy as np

from gstkit.scoring.gaps import ROUNDING
from gstkit.scoring.grades import Grade
from gstkit.tasks import benchmark_of

EXACT_SCENES = 14
DRAWS = 100_000


def paired_p_value(first: Sequence[Grade], second: Sequence[Grade]) -> float | None:
    """Two-sided, for the average, over the questions that both were asked. None if there are none.

    If two runs are equally good, swapping their replies in any scene is as likely as not. Every set of swaps
    is tried or, with many scenes, a fixed random sample of them.
    """
    pairs = [(a, b) for a, b in zip(first, second, strict=True) if "skipped" not in (a.status, b.status)]
    if not pairs:
        return None
    by_task = benchmark_of(pairs[0][0].task.name).average_over == "tasks"
    sizes = Counter(a.task for a, _ in pairs)
    by_scene: dict[str, float] = defaultdict(float)
    for a, b in pairs:
        by_scene[str(a.scene)] += (a.score - b.score) / (sizes[a.task] if by_task else 1)
    gaps = np.array([by_scene[scene] for scene in sorted(by_scene)])
    if len(gaps) <= EXACT_SCENES:
        totals = np.array(list(product((1, -1), repeat=len(gaps)))) @ gaps
    else:
        rng = np.random.default_rng(0)
        totals = np.append(sum(gap * rng.choice((1, -1), DRAWS) for gap in gaps), gaps.sum())
    return float((np.abs(totals) >= abs(gaps.sum()) - ROUNDING).mean())


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction, which holds the chance of any false finding at the level that is chosen."""
    corrected, highest = [0.0] * len(p_values), 0.0
    for rank, place in enumerate(np.argsort(p_values, kind="stable").tolist()):
        corrected[place] = highest = min(1.0, max(highest, (len(p_values) - rank) * p_values[place]))
    return corrected
