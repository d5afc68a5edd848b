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
    """Each competency with its tasks, then the average, what stands beside it, and the notes."""
    from gstkit.scoring.wording import beside_the_score, title_of
    from gstkit.tasks import TASKS

    optional = {
        "Blind ceiling": scores.ceiling and scores.ceiling.tasks,
        "Best shortcut": scores.shortcut and scores.shortcut.tasks,
    }
    by_task = {name: {task: f"{x:.1f}" for task, x in own.items()} for name, own in optional.items() if own}
    if scores.errors:
        by_task["Median error"] = {task: str(error) for task, error in scores.errors.items()}

    def row(label: str, estimate: "Estimate", task: str = "") -> list[str]:
        counts = [f"{count:,}" for count in (estimate.n, estimate.missing, estimate.unreadable)]
        more = [column.get(task, "") for column in by_task.values()]
        return [label, f"{estimate.score:.2f}", interval_text(estimate), *counts, *more]

    rows = []
    for competency, estimate in scores.competencies.items():
        rows.append(row(title_of(competency), estimate))
        own = (name for name in scores.tasks if TASKS[name].competency == competency)
        rows += [row(f"  {TASKS[name].title}", scores.tasks[name], name) for name in own]
    total = len(scores.tasks) + len(scores.absent_tasks)
    is_partial = scores.absent_tasks and not scores.withheld
    label = f"Average of {len(scores.tasks)} of {total} tasks" if is_partial else "Average"
    rows.append(row(label, scores.average))
    rows[-1][1:3] = average_cells(scores)
    headers = ["", heading, "95% interval", "Questions", "Missing", "Unreadable", *by_task]
    notes = [f"Note: {note}" for note in scores.notes]
    return "\n".join([table(headers, rows), *beside_the_score(scores), *notes])


def dataset_summary(dataset: "DatasetFolder") -> str:
    rows = [
        [name, record.split, f"{sum(record.tasks.values()):,}", len(record.tasks), f"{record.scenes:,}"]
        for name, record in dataset.manifest.configs.items()
    ]
    heading = f"{dataset.path} ({dataset.manifest.source}, fingerprint {dataset.fingerprint})"
    return f"{heading}\n\n{table(['Config', 'Split', 'Questions', 'Tasks', 'Scenes'], rows)}"


def build_summary(dataset: "DatasetFolder") -> str:
    from gstkit.scoring.wording import PLAIN_WARNING
    from gstkit.tasks import TASKS

    origin = dataset.manifest.origin
    rejected = [[reason, f"{count:,}"] for reason, count in origin["rejected"].items()]
    parts = [
        f"Wrote {dataset_summary(dataset)}",
        table(["Candidates that the filters dropped", "Count"], rejected),
    ]
    for config, ceiling in origin.get("blind_ceiling", {}).items():
        parts.append(
            f"Blind ceiling of {config}: {ceiling['average']:.1f}. "
            "No solver that does not look can score more."
        )
    if not origin.get("twins"):
        parts.append(PLAIN_WARNING)
    if origin["shortfalls"]:
        rows = [
            [f"{each['config']}: {each['task']}", each["made"], each["wanted"]]
            for each in origin["shortfalls"]
        ]
        why = {
            f"{TASKS[each['task']].title}: {reason}.": None
            for each in origin["shortfalls"]
            for reason in each.get("reasons", ())
        }
        parts += [table(["Counts that the scenes could not meet", "Made", "Wanted"], rows), "\n".join(why)]
    return "\n\n".join(parts)
