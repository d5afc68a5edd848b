"""Tables for a terminal."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gstkit.data import DatasetFolder
    from gstkit.scoring import Estimate, Scores


def table(headers: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """The first column is aligned left, and the rest right."""
    cells = [[str(cell) for cell in row] for row in (headers, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip() for row in cells
    )


def interval_text(estimate: "Estimate") -> str:
    return "none" if estimate.interval is None else "{:.1f} to {:.1f}".format(*estimate.interval)


def average_cells(scores: "Scores") -> list[str]:
    """The average and its interval."""
    return (
        ["withheld", ""]
        if scores.withheld
        else [f"{scores.average.score:.2f}", interval_text(scores.average)]
    )


def scores_table(scores: "Scores", heading: str = "Score") -> str:
    """Each competency with its tasks, then the average and the notes."""
    from gstkit.tasks import TASKS

    def row(label: str, e: "Estimate") -> list[object]:
        return [label, f"{e.score:.2f}", interval_text(e), f"{e.n:,}", f"{e.missing:,}", f"{e.unreadable:,}"]

    rows = []
    for competency, estimate in scores.competencies.items():
        rows.append(row(competency.replace("_", " ").capitalize(), estimate))
        own = (name for name in scores.tasks if TASKS[name].competency == competency)
        rows += [row(f"  {TASKS[name].title}", scores.tasks[name]) for name in own]
    total = len(scores.tasks) + len(scores.absent_tasks)
    partial = scores.absent_tasks and not scores.withheld
    rows.append(
        row(f"Average of {len(scores.tasks)} of {total} tasks" if partial else "Average", scores.average)
    )
    rows[-1][1:3] = average_cells(scores)
    headers = ["", heading, "95% interval", "Questions", "Missing", "Unreadable"]
    return "\n".join([table(headers, rows), *(f"Note: {note}" for note in scores.notes)])


def dataset_summary(dataset: "DatasetFolder") -> str:
    rows = [
        [name, record.split, f"{sum(record.tasks.values()):,}", len(record.tasks), f"{record.scenes:,}"]
        for name, record in dataset.manifest.configs.items()
    ]
    heading = f"{dataset.path} ({dataset.manifest.source}, fingerprint {dataset.fingerprint})"
    return f"{heading}\n\n{table(['Config', 'Split', 'Questions', 'Tasks', 'Scenes'], rows)}"


def build_summary(dataset: "DatasetFolder") -> str:
    origin = dataset.manifest.origin
    rejected = [[reason, f"{count:,}"] for reason, count in origin["rejected"].items()]
    parts = [
        f"Wrote {dataset_summary(dataset)}",
        table(["Candidates that the filters dropped", "Count"], rejected),
    ]
    if origin["shortfalls"]:
        rows = [
            [f"{each['config']}: {each['task']}", each["made"], each["wanted"]]
            for each in origin["shortfalls"]
        ]
        parts.append(table(["Counts that the scenes could not meet", "Made", "Wanted"], rows))
    return "\n\n".join(parts)
