"""Scores that others reported on an official set. They are never ranked among a board's entries."""

import csv
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from gstkit.tasks import BENCH, LOCAL, LOCAL_SETS


@dataclass(frozen=True)
class PublishedRow:
    model: str
    family: str
    source: str
    average: float | None
    tasks: dict[str, float]


@dataclass(frozen=True)
class PublishedTable:
    credit: str
    link: str
    file: str
    columns: dict[str, str]  # Task -> the file's column.

    def rows(self) -> list[PublishedRow]:
        return [
            PublishedRow(
                row["model"],
                row.get("family", ""),
                row.get("source", ""),
                float(row["average"]) if "average" in row else None,
                {task: float(row[column]) for task, column in self.columns.items()},
            )
            for row in _read(self.file)
        ]


@cache
def _read(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader((files("gstkit.data") / "published" / name).read_text("utf-8").splitlines()))


_GST = (
    "GST-Bench's authors, in arXiv 2608.05747 and on its project page",
    "https://arxiv.org/abs/2608.05747",
)
_SETTINGS = ("global", "local_video", "local_image")

PUBLISHED = {
    BENCH.name: PublishedTable(*_GST, "published_main.csv", {task.name: task.name for task in BENCH.tasks}),
    LOCAL.name: PublishedTable(
        *_GST,
        "published_local.csv",
        {
            task.name: f"{quantity}_{setting}"
            for setting, tasks in zip(_SETTINGS, zip(*LOCAL_SETS, strict=True), strict=True)
            for quantity, task in zip(("direction", "distance"), tasks, strict=True)
        },
    ),
}
