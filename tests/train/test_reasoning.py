"""A reader who trusts each step, and redoes the arithmetic, must arrive at the answer."""

import cmath
import json
import math
import re

import pytest

from gstkit.data import DatasetFolder, Question
from gstkit.data.manifest import Manifest
from gstkit.scoring import grade
from gstkit.tasks import GLOBAL_TASKS, TASKS
from gstkit.train import worked_reasoning


def offsets(text):
    """As complex numbers: ahead is real, and left is imaginary."""
    found = re.findall(r"([\d.]+) m (ahead|behind) and ([\d.]+) m to the (left|right)", text)
    return [
        complex(float(a) * (1 if way == "ahead" else -1), float(b) * (1 if side == "left" else -1))
        for a, way, b, side in found
    ]


def turn(text):
    degrees, side = re.search(r"turned (\d+) degrees to the (left|right)", text).groups()
    return int(degrees) * (1 if side == "left" else -1)


def points(text):
    return [(int(x), int(y)) for x, y in re.findall(r"\((\d+), (\d+)\)", text)]


def in_metres(point, drawn):
    """On a map, with up real and left imaginary, so that a heading is an argument."""
    return complex(-point[1] * drawn["height"], -point[0] * drawn["width"]) / 999 / drawn["pixels_per_m"]


def rotation(degrees):
    return cmath.rect(1, math.radians(degrees))


@pytest.fixture(scope="module")
def worked(generated):
    questions = [
        question for config in generated.manifest.configs for question in generated.questions(config)
    ]
    return [(question, worked_reasoning(generated, question)) for question in questions]


def having(worked, *keys):
    chosen = [(q, text) for q, text in worked if q.truth.keys() & {"pose", "target", "options"} == set(keys)]
    assert len(chosen) >= 8
    return chosen


def test_an_example_worked_on_paper(tmp_path):
    # The walk goes north from the origin. The sofa is at (-3, 4), and I stand at (1, 1) facing east.
    (tmp_path / "route.json").write_text(json.dumps([[0, y / 2, 90] for y in range(11)]))
    truth = {
        "route": "route.json",
        "pose": {"x": 1, "y": 1, "yaw_deg": 0},
        "target": {"category": "sofa", "position": [-3, 4, 0.4]},
        "target_frames": [[2, 5], [9, 9]],
    }
    question = Question("u", GLOBAL_TASKS[3].name, "s", "generated", (), "v.mp4", (), "143", truth=truth)
    assert worked_reasoning(DatasetFolder(tmp_path, Manifest("generated", "", {})), question) == (
        "I saw the sofa from 20% to 50% and at 90% of the walk. "
        "From where the walk began, it is 4.0 m ahead and 3.0 m to the left. "
        "From that same start, I now stand 1.0 m ahead and 1.0 m to the right, "
        "turned 90 degrees to the right. "
        "So from me it is 4.0 m behind and 3.0 m to the left. That is a direction of 143 degrees."
    )


def test_the_steps_to_a_direction_or_a_distance_add_up(worked):
    for question, text in having(worked, "pose", "target"):
        *steps, from_me = offsets(text)
        if question.video:
            assert (steps[0] - steps[1]) / rotation(turn(text)) == pytest.approx(from_me, abs=0.35)
        else:
            assert "walk" not in text
        if TASKS[question.task].kind == "angle":
            assert from_me / abs(from_me) == pytest.approx(rotation(int(question.answer)), abs=0.07)
        else:
            assert abs(from_me) == pytest.approx(float(question.answer), abs=0.13)


def test_the_steps_to_a_place_on_the_map_add_up(worked):
    for question, text in having(worked, "target") + having(worked, "pose"):
        camera, there = points(text)
        first, *last = map(int, re.findall(r"facing (-?\d+)", text))
        moved = in_metres(there, question.truth["map"]) - in_metres(camera, question.truth["map"])
        assert offsets(text)[0] * rotation(first) == pytest.approx(moved, abs=0.25)
        if TASKS[question.task].kind == "point":
            assert list(map(int, re.findall(r"\d+", question.answer))) == pytest.approx(there, abs=1)
        else:
            assert last == [int(question.answer)]
            assert rotation(first + turn(text)) == pytest.approx(rotation(last[0]), abs=0.03)


def test_the_walk_has_the_same_shape_on_the_chosen_option(worked):
    for question, text in having(worked, "options"):
        drawn = question.truth["options"]["ABCD".index(question.answer)].get("map", question.truth["map"])
        start, middle, end = (in_metres(point, drawn) for point in points(text))
        halfway, finish = offsets(text)
        assert [abs(middle - start), abs(end - start), abs(end - middle)] == pytest.approx(
            [abs(halfway), abs(finish), abs(finish - halfway)], abs=0.2
        )
        assert f"option {question.answer}" in text


def test_the_scorer_gives_a_reasoned_answer_full_marks(worked):
    for question, text in worked:
        assert grade(question.task, question.answer, f"<think>{text}</think>\n{question.answer}").score == 1
