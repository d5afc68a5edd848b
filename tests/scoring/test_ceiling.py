"""The ceiling is checked against trying every answer on a fine grid, and against the scorer itself."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gstkit.scoring import KINDS, Options, grade
from gstkit.scoring.best_answer import best_reply, best_totals
from gstkit.tasks import TASKS

TASK_OF = {task.kind: task.name for task in TASKS.values()}
ANSWERS = {
    "angle": st.integers(-180, 180).map(float) | st.integers(-1800, 1800).map(lambda tenths: tenths / 10),
    "distance": st.integers(1, 200).map(lambda tenths: tenths / 10),
    # Multiples of 50 make rings touch, and three of them meet in one point.
    "point": st.tuples(*[(st.integers(0, 999) | st.integers(0, 12).map(lambda n: 50 * n)).map(float)] * 2),
}
GRIDS = {
    "angle": np.arange(-7200, 7201) / 20,
    "distance": np.arange(1, 60_001) / 2000,
    "point": np.array(list(product(range(0, 1001, 4), repeat=2)), float).T,
}


def total(kind, answers, reply, strict):
    def spelled(answer):
        return "{} {}".format(*answer) if kind == "point" else str(answer)

    options = Options(tuple("wxyz"), KINDS[kind].is_set) if KINDS[kind].has_options else None
    return sum(grade(TASK_OF[kind], spelled(a), reply, strict=strict, options=options).score for a in answers)


@pytest.mark.parametrize("kind", ANSWERS)
@given(data=st.data())
@settings(max_examples=40)
def test_no_answer_on_a_grid_beats_the_best_total_and_one_reply_gets_it(kind, data):
    answers = data.draw(st.lists(ANSWERS[kind], min_size=1, max_size=6))
    [best] = best_totals(kind, [answers])
    assert sum(KINDS[kind].score(GRIDS[kind], answer) for answer in answers).max() <= best + 1e-9
    for strict in (True, False):
        assert total(kind, answers, best_reply(kind, answers), strict) == pytest.approx(best)


@pytest.mark.parametrize(
    ("kind", "answers", "best"),
    [
        ("angle", [0.0, 90.0, 180.0, -90.0], 1),
        ("angle", [0.0, 60.0], 4 / 3),  # At 30, which is neither's own answer.
        ("angle", [0.0, 61.0], 1),
        ("angle", [165.0, -165.0], 2),  # Across the seam.
        ("distance", [1.0, 2.2, 4.9, 10.8], 1),
        ("distance", [2.0, 2.2], 2),  # Just under 2.1.
        ("point", [(0.0, 0.0), (400.0, 0.0)], 1.2),  # The rings only touch.
        ("point", [(0.0, 0.0), (401.0, 0.0)], 1),
        ("point", [(0.0, 0.0), (402.0, 0.0), (402.0, 402.0), (0.0, 402.0)], 1),
        ("point", [(500.0, 400.0), (420.0, 560.0), (580.0, 560.0)], 3),  # They share only (500, 500).
        ("choice", ["A", "B", "C", "D"], 1),
        ("option", ["B", "C", "B"], 2),
        ("option set", ["A,B", "A", "A,B", "B"], 2),
    ],
)
def test_best_totals_worked_out_on_paper(kind, answers, best):
    assert best_totals(kind, [answers]) == [pytest.approx(best)]
    for strict in (True, False):
        assert total(kind, answers, best_reply(kind, answers), strict) == pytest.approx(best)


def test_ranges_of_distance_that_only_touch_overlap_exactly_where_the_scorer_says():
    limits = np.arange(1, 11) / 20
    pairs = [(near / 10, far / 10) for near in range(5, 60, 3) for far in range(near + 1, 3 * near, 2)]
    for (near, far), best in zip(pairs, best_totals("distance", pairs), strict=True):
        edges = np.outer([near, far], np.concatenate([1 - limits, 1 + limits])).ravel()
        floats = (edges + np.arange(-12, 13)[:, None] * np.spacing(edges)).ravel()
        scores = KINDS["distance"].score(floats, near) + KINDS["distance"].score(floats, far)
        assert scores.max() == pytest.approx(best)


def test_sets_of_mixed_sizes_give_what_each_gives_alone():
    rng = np.random.default_rng(0)
    sets = [list(map(tuple, rng.integers(0, 600, (size, 2)) * 1.0)) for size in (4, 1, 2, 4, 3, 2, 4)]
    assert best_totals("point", sets) == [best_totals("point", [answers])[0] for answers in sets]
