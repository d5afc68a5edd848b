"""GST-Bench's metric for `evaluate`: a thin skin on `gstkit.scoring`."""

from collections.abc import Sequence
from typing import Any

import datasets
import evaluate

from gstkit.scoring import grade_all, summarise
from gstkit.scoring.grades import as_text, same_length
from gstkit.tasks import task_named

_DESCRIPTION = "Scores replies to GST-Bench's questions from 0 to 100, with 95% intervals over scenes."
_CITATION = (
    "@misc{gstbench2026, title={{GST-Bench}}, year={2026}, eprint={2608.05747}, archivePrefix={arXiv}}"
)
_INPUTS = """
Args:
    predictions: the model's replies: strings, numbers or None (no reply), mixed freely.
    references: the dataset's `answer` column.
    tasks: its `task` column.
    scenes: its `scene` column. Without it the intervals treat questions as independent.
    strict: read replies as the official scorer does, so that only a bare answer counts.

Returns:
    `average`, each competency and each task by name; `counts` and `intervals` under the same names;
    `missing`, `unreadable` and `skipped`; `partial`, true if tasks are absent; and `notes`.
"""
_COLUMNS = ("predictions", "references", "tasks", "scenes")


class GstMetric(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        return evaluate.MetricInfo(
            description=_DESCRIPTION,
            citation=_CITATION,
            inputs_description=_INPUTS,
            features=datasets.Features({name: datasets.Value("string") for name in _COLUMNS}),
            reference_urls=["https://arxiv.org/abs/2608.05747"],
        )

    def add_batch(self, *, predictions: Any = None, references: Any = None, **columns: Any) -> None:
        """Add replies, with their `references`, `tasks` and, optionally, `scenes`."""
        tasks, scenes = columns.pop("tasks", None), columns.pop("scenes", None)
        if predictions is None or references is None or tasks is None or columns:
            raise ValueError("gst_metric takes predictions, references, tasks and, optionally, scenes")
        # `evaluate` stores its inputs in typed columns, so mixed values become text before it sees them.
        known = [task_named(task) for task in tasks]
        scenes = [None] * len(known) if scenes is None else list(scenes)
        predictions, references = list(predictions), list(references)
        same_length(predictions=predictions, references=references, tasks=known, scenes=scenes)
        if known:
            super().add_batch(
                predictions=[_stored(as_text(*pair)) for pair in zip(predictions, known, strict=True)],
                references=[_stored(as_text(*pair)) for pair in zip(references, known, strict=True)],
                tasks=[task.name for task in known],
                scenes=[_stored(None if scene is None else str(scene)) for scene in scenes],
            )

    def add(self, *, prediction: Any = None, reference: Any = None, **columns: Any) -> None:
        """Add one reply, with its `reference`, `task` and, optionally, `scene`."""
        plural = {f"{name.removesuffix('s')}s": [value] for name, value in columns.items()}
        self.add_batch(predictions=[prediction], references=[reference], **plural)

    def compute(
        self, *, predictions: Any = None, references: Any = None, **options: Any
    ) -> dict[str, Any] | None:
        """Score what was added, and whatever is given here."""
        columns = {name: options.pop(name) for name in ("tasks", "scenes") if name in options}
        if predictions is not None or references is not None or columns:
            self.add_batch(predictions=predictions, references=references, **columns)
        if self.writer is None and self.num_process == 1:
            raise ValueError("there is nothing to score: pass predictions, references and tasks")
        return super().compute(**options)

    def _compute(
        self,
        predictions: Sequence[str],
        references: Sequence[str],
        tasks: Sequence[str],
        scenes: Sequence[str],
        strict: bool = False,
    ) -> dict[str, Any]:
        grades = grade_all(
            list(tasks), _restored(references), _restored(predictions), _restored(scenes), strict=strict
        )
        scores = summarise(grades)
        estimates = {"average": scores.average, **scores.competencies, **scores.tasks}
        return {
            **{name: estimate.score for name, estimate in estimates.items()},
            "counts": {name: estimate.n for name, estimate in estimates.items()},
            "intervals": {name: estimate.as_dict()["interval"] for name, estimate in estimates.items()},
            "missing": scores.average.missing,
            "unreadable": scores.average.unreadable,
            "skipped": scores.skipped,
            "partial": bool(scores.absent_tasks),
            "notes": list(scores.notes),
        }


def _stored(text: str | None) -> str:
    """`evaluate` refuses None in a text column, so text gets a prefix and None is the empty string."""
    return "" if text is None else "=" + text.encode(errors="replace").decode()


def _restored(column: Sequence[str]) -> list[str | None]:
    return [text[1:] if text else None for text in column]
