"""The steps from a generated question's ground truth to its answer, in words.

A model cannot know the world's axes, so places are given from where the walk began, or on the map that the
question shows. It may be given any number of frames, so times are shares of the walk.
"""

import json
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any

from gstkit.data import DatasetFolder, Question
from gstkit.errors import InputError, quote
from gstkit.scoring.strict import LETTERS
from gstkit.tasks import TASKS, Task
from gstkit.world.axes import MapTransform, Pose, wrap_deg

MOST_SIGHTINGS = 3  # The longest ones. A list of every glimpse would teach nothing.


@dataclass(frozen=True)
class _Facts:
    task: Task
    answer: str
    truth: Mapping[str, Any]
    walk: tuple[Pose, ...]

    @property
    def pose(self) -> Pose:
        return Pose(**self.truth["pose"])

    @property
    def map(self) -> MapTransform:
        return MapTransform(**self.truth["map"])

    @property
    def target(self) -> tuple[float, float]:
        x, y, _ = self.truth["target"]["position"]
        return x, y

    @property
    def name(self) -> str:
        return f"the {self.truth['target']['category']}"

    @property
    def length_m(self) -> float:
        return sum(a.distance_m(b.x, b.y) for a, b in pairwise(self.walk))

    def percent(self, frame: int) -> int:
        return round(100 * frame / (len(self.walk) - 1))


def worked_reasoning(dataset: DatasetFolder, question: Question) -> str:
    """A few sentences that lead to the question's answer."""
    truth = question.truth
    if truth is None or question.answer is None:
        raise InputError(
            f"{dataset.path} has no ground truth for {quote(question.uid)} to work reasoning from. "
            "Only `gst-bench build` stores it; of a secret set, the private half has it"
        )
    task = TASKS[question.task]
    facts = _Facts(task, question.answer, truth, _poses(dataset.locate(truth["route"]).read_bytes()))
    known = frozenset(truth.keys() & {"pose", "target", "options"})
    return " ".join(_METHODS[known](facts))


def _from_here(facts: _Facts) -> Iterator[str]:
    pose, start = facts.pose, facts.walk[0]
    if facts.task.video:
        yield _sightings(facts)
        yield f"From where the walk began, it is {_offset(start, *facts.target)}."
        yield f"From that same start, I now stand {_posed(start, pose)}."
        yield f"So from me it is {_offset(pose, *facts.target)}."
    else:
        yield f"I can see {facts.name}, {_offset(pose, *facts.target)}."
    if facts.task.kind == "angle":
        yield f"That is a direction of {facts.answer} degrees."
    else:
        yield f"That is a distance of {facts.answer} m."


def _target_on_map(facts: _Facts) -> Iterator[str]:
    first, last = _longest_runs(facts)[0]
    middle = (first + last) // 2
    camera = facts.walk[middle]
    yield _sightings(facts)
    yield f"At {facts.percent(middle)}% the camera was at {_placed(facts.map, camera)}."
    yield f"From there it was {_offset(camera, *facts.target)}."
    yield f"So on the map it is at {_point(facts.map, *facts.target)}."


def _self_on_map(facts: _Facts) -> Iterator[str]:
    pose = facts.pose
    nearest = min(range(len(facts.walk)), key=lambda frame: facts.walk[frame].distance_m(pose.x, pose.y))
    camera = facts.walk[nearest]
    yield f"I passed nearest to this place at {facts.percent(nearest)}% of the walk."
    yield f"The camera was then at {_placed(facts.map, camera)}."
    yield f"From there, I now stand {_posed(camera, pose)}."
    yield f"So I am at {_placed(facts.map, pose)}."


def _chosen(facts: _Facts) -> Iterator[str]:
    start, middle, end = facts.walk[0], facts.walk[len(facts.walk) // 2], facts.walk[-1]
    # An option that is a building is drawn in a way of its own. Routes share the scene's map.
    option = facts.truth["options"][LETTERS.index(facts.answer)]
    drawn = MapTransform(**option["map"]) if "map" in option else facts.map
    yield f"I walked {facts.length_m:.1f} m."
    yield f"From where I began, halfway through I was {_offset(start, middle.x, middle.y)}."
    yield f"I ended {_posed(start, end)}."
    first, second, third = (_point(drawn, pose.x, pose.y) for pose in (start, middle, end))
    yield f"That fits option {facts.answer}, from {first} by way of {second} to {third}."


# By what the ground truth holds.
_METHODS: dict[frozenset[str], Callable[[_Facts], Iterator[str]]] = {
    frozenset({"pose", "target"}): _from_here,
    frozenset({"target"}): _target_on_map,
    frozenset({"pose"}): _self_on_map,
    frozenset({"options"}): _chosen,
}


def _longest_runs(facts: _Facts) -> list[list[int]]:
    return sorted(facts.truth["target_frames"], key=lambda run: run[0] - run[1])[:MOST_SIGHTINGS]


def _sightings(facts: _Facts) -> str:
    runs = [(facts.percent(first), facts.percent(last)) for first, last in sorted(_longest_runs(facts))]
    spans = dict.fromkeys(f"at {a}%" if a == b else f"from {a}% to {b}%" for a, b in runs)
    seen = "The red box marked" if facts.task.video == "annotated" else "I saw"
    return f"{seen} {facts.name} {' and '.join(spans)} of the walk."


def _offset(origin: Pose, x: float, y: float) -> str:
    distance_m, bearing = origin.distance_m(x, y), math.radians(origin.bearing_deg(x, y))
    ahead, left = round(distance_m * math.cos(bearing), 1), round(distance_m * math.sin(bearing), 1)
    return (
        f"{abs(ahead):.1f} m {'behind' if ahead < 0 else 'ahead'} and "
        f"{abs(left):.1f} m to the {'right' if left < 0 else 'left'}"
    )


def _posed(origin: Pose, pose: Pose) -> str:
    degrees = round(wrap_deg(pose.yaw_deg - origin.yaw_deg))
    side = "right" if degrees < 0 else "left"
    return f"{_offset(origin, pose.x, pose.y)}, turned {abs(degrees)} degrees to the {side}"


def _point(drawn: MapTransform, x: float, y: float) -> str:
    return "({}, {})".format(*map(round, drawn.to_map((x, y))))


def _placed(drawn: MapTransform, pose: Pose) -> str:
    return f"{_point(drawn, pose.x, pose.y)} on the map, facing {round(drawn.heading_deg(pose.yaw_deg))}"


@lru_cache(maxsize=16)  # A scene's questions share a few walks.
def _poses(content: bytes) -> tuple[Pose, ...]:
    return tuple(Pose(*values) for values in json.loads(content))
