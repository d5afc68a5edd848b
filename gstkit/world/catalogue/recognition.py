"""How well SigLIP names each category, as benchmarks/recognition.py last measured it."""

import csv
from pathlib import Path
from typing import NamedTuple

RECOGNITION_FILE = Path(__file__).with_name("recognition.csv")
NAMEABLE_SHARE = 0.5  # A named target comes first, of all the categories, in more than half of its views.
CONFUSED_SHARE = 0.3  # One wrong name in this share of views is a habit, not a slip.


class Recognition(NamedTuple):
    category: str
    views: int
    top_1: int
    top_5: int
    taken_for: str  # The commonest wrong name, if any,
    times: int  # and how often it came first.

    @property
    def recognised(self) -> bool:
        return self.top_1 > NAMEABLE_SHARE * self.views

    @property
    def confused(self) -> bool:
        return self.times >= CONFUSED_SHARE * self.views


def measured() -> list[Recognition]:
    _, *rows = csv.reader(RECOGNITION_FILE.read_text(encoding="utf-8").splitlines())
    return [
        Recognition(category, int(views), int(top_1), int(top_5), taken_for, int(times))
        for category, views, top_1, top_5, taken_for, times in rows
    ]
