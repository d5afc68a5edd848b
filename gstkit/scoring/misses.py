"""How far a prediction is from its answer. The official limits are wide, and hide that."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any

from gstkit.scoring.grades import Grade

# Metres in one map unit, across and down.
MapScale = tuple[float, float]
UNITS = {"angle": "degrees", "distance": "metres", "point": "map units"}


@dataclass(frozen=True)
class MedianError:
    value: float | None  # None where half of the replies, or more, gave no answer.
    unit: str

    def __str__(self) -> str:
        forms = {"degrees": "{:.1f}°", "metres": "{:.2f} m", "map units": "{:.0f} units"}
        return "none" if self.value is None else forms[self.unit].format(self.value)


def error_of(grade: Grade, scale: MapScale | None = None) -> float:
    """In the unit of its kind, or in metres for a point with a scale. Endless where no answer was read."""
    said: Any = grade.prediction
    true: Any = grade.answer
    if grade.status != "read":
        return math.inf
    if grade.task.kind == "angle":
        apart = abs(math.fmod(said, 360) - true) % 360
        return min(apart, 360 - apart)
    if grade.task.kind == "point":
        across, down = scale or (1, 1)
        return math.hypot((said[0] - true[0]) * across, (said[1] - true[1]) * down)
    return abs(said - true)


def median_errors(grades: Sequence[Grade], scales: Sequence[MapScale | None]) -> dict[str, MedianError]:
    """For each task whose answer is a measurement. Points are in metres if all of its maps have a scale.

    A reply with no answer counts as the largest error, so that refusing hard questions cannot help.
    """
    by_task: dict[str, list[tuple[Grade, MapScale | None]]] = defaultdict(list)
    for grade, scale in zip(grades, scales, strict=True):
        if grade.status != "skipped" and grade.task.kind in UNITS:
            by_task[grade.task.name].append((grade, scale))
    errors = {}
    for name, own in by_task.items():
        kind = own[0][0].task.kind
        to_scale = kind == "point" and all(scale for _, scale in own)
        middle = median(error_of(grade, scale if to_scale else None) for grade, scale in own)
        errors[name] = MedianError(
            middle if math.isfinite(middle) else None, "metres" if to_scale else UNITS[kind]
        )
    return errors
