"""What a family of questions is: one record, which each file in `questions/` fills in."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict

from numpy.random import Generator

from gstkit.data import Question
from gstkit.generate.settings import TWINS
from gstkit.tasks import Task

if TYPE_CHECKING:
    from gstkit.generate.narration import Facts
    from gstkit.generate.twins.sets import TwinSet


class Slot(NamedTuple):
    """A question, or a set of twins, that is wanted."""

    number: int  # Among its task's, over all scenes.
    quantile: float  # Where in the range of answers its own should lie.
    rng: Generator


class Truth(TypedDict):
    """The ground truth of every question about a walk. Each family's own type adds to it."""

    world: str  # Files are paths within the dataset folder.
    route: str
    camera: dict[str, float]  # The fields of a `Camera`.
    map: dict[str, float]  # The fields of a `MapTransform`.
    map_image: str
    on_map: dict[str, Any]  # The route, the pose and the target in map units, for drawing.


class ViewTruth(Truth):
    pose: dict[str, float]  # The fields of the current view's `Pose`.


class TargetTruth(Truth):
    target: dict[str, Any]  # Its id, category, position and room.
    target_frames: list[list[int]]  # The runs of frames that show it, as first and last.


class ChoiceTruth(Truth):
    options: list[dict[str, Any]]


@dataclass(frozen=True)
class Family:
    """Tasks that are built alike. Their independent checker is registered in `gstkit.audit`."""

    tasks: tuple[Task, ...]  # In the order that they are built.
    # From a scene, a task and the task's slots, a question for each slot that the scene can fill.
    build: Callable[[Any, Task, Sequence[Slot]], Iterator[Question]]
    truth: type = Truth  # Every row's ground truth must have this type's keys.
    reasoning: Callable[["Facts"], Iterator[str]] | None = None  # The sentences that lead to an answer.
    # From a scene of twins, a task and one slot, a set of twins if the scene has one.
    plan_twins: Callable[[Any, Task, Slot], "TwinSet | None"] | None = None
    count: int = 200  # Questions in `full`, for a task that has no official count.
    twins: int = TWINS  # In a set.
