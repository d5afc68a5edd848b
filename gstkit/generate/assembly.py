"""From settings to a dataset folder."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from gstkit.audit.ceiling import ceilings_of
from gstkit.audit.shortcuts import measure_shortcuts
from gstkit.data import DatasetFolder, Question, open_dataset
from gstkit.data.writing import describe, drafting, finish
from gstkit.errors import InputError
from gstkit.generate.jobs import result_file, rows_a_slot, run_jobs, slot_numbers
from gstkit.generate.questions import tasks_to_build
from gstkit.generate.settings import Job, Settings
from gstkit.registry.gst import OWN
from gstkit.render.renderer import usable_cores
from gstkit.tasks import CONFIGS, Config


def build(settings: Settings, out: Path, workers: int | None = None) -> DatasetFolder:
    """Generate a dataset folder. After an interruption, the same settings take up the finished scenes."""
    with drafting(out, settings.as_dict()) as draft:
        fill(draft, settings, workers)
    return open_dataset(out)


def fill(draft: Path, settings: Settings, workers: int | None, answers: str = "included") -> None:
    jobs = list(settings.jobs())
    pending = [job for job in jobs if not (draft / result_file(job)).exists()]
    with_progress(run_jobs(pending, draft, workers or usable_cores()), len(pending), len(jobs))
    assemble(draft, settings, answers)


def with_progress(finished: Iterator[Job], pending: int, total: int) -> None:
    for _ in tqdm(finished, "Scenes", total, initial=total - pending, unit=" scene", smoothing=0):
        pass


def assemble(
    draft: Path,
    settings: Settings,
    answers: str = "included",
    view: Callable[[DatasetFolder], DatasetFolder] = lambda dataset: dataset,
) -> None:
    """From the scenes' results to the rows, card and manifest. `view` finds media that lie elsewhere."""
    jobs = list(settings.jobs())

    def result(job: Job) -> dict[str, Any]:
        return json.loads((draft / result_file(job)).read_bytes())

    def questions(config: Config) -> Iterator[Question]:
        names = {task.name for task in config.tasks}
        rows = (row for job in jobs if job.split == config.split for row in result(job)["rows"])
        return (Question.from_row(row) for row in rows if row["task"] in names)

    built = tasks_to_build(settings)
    configs = [CONFIGS[config.name] for config in settings.entry.configs]
    own_tasks = [asdict(task) for task in built if task in CONFIGS[OWN.name].tasks]
    origin = settings.as_dict() | ({"own_tasks": own_tasks} if own_tasks else {})
    rejected: Counter[str] = Counter()
    frames: Counter[str] = Counter()
    shortfalls = _Shortfalls()
    for job in jobs:
        scene = result(job)
        rejected.update(scene["rejected"])
        frames[job.split] += scene["frames"]
        shortfalls.count(job, scene)
    if shortfalls.is_total:
        raise InputError(f"no question could be made: {shortfalls.reasons()}")
    rows = {config.name: questions(config) for config in configs}
    dataset = finish(draft, rows, source="generated", origin=origin, answers=answers)
    summary = {
        "frames": dict(frames),
        "rejected": dict(sorted(rejected.items())),
        "shortfalls": shortfalls.of(configs),
        **_without_looking(view(dataset)),
    }
    describe(draft, replace(dataset.manifest, origin=dataset.manifest.origin | summary))


def _without_looking(dataset: DatasetFolder) -> dict[str, Any]:
    """The exact ceiling of twins. Other sets have only what a few weak solvers find."""
    if not dataset.manifest.origin.get("twins"):
        return {"shortcuts": measure_shortcuts(dataset)}
    return {"blind_ceiling": {name: ceiling.as_dict() for name, ceiling in ceilings_of(dataset).items()}}


class _Shortfalls:
    """The tasks whose scenes could not fill every slot, and why."""

    def __init__(self) -> None:
        self._wanted: Counter[tuple[str, str]] = Counter()
        self._made: Counter[tuple[str, str]] = Counter()
        self._reasons: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)

    def count(self, job: Job, scene: dict[str, Any]) -> None:
        made = Counter(row["task"] for row in scene["rows"])
        for task, numbers in slot_numbers(job).items():
            key, wanted = (job.split, task.name), len(numbers) * rows_a_slot(job.settings, task)
            self._wanted[key] += wanted
            self._made[key] += made[task.name]
            if made[task.name] < wanted:
                self._reasons[key][
                    scene.get("reasons", {}).get(task.name, "too few candidates passed the filters")
                ] += 1

    @property
    def is_total(self) -> bool:
        return not self._made.total()

    def reasons(self) -> str:
        return "; ".join(dict.fromkeys(reason for own in self._reasons.values() for reason in own))

    def of(self, configs: Sequence[Config]) -> list[dict[str, Any]]:
        return [
            {
                "config": config.name,
                "task": task.name,
                "wanted": self._wanted[key],
                "made": self._made[key],
                "reasons": dict(self._reasons[key]),
            }
            for config in configs
            for task in config.tasks
            if self._made[key := (config.split, task.name)] < self._wanted[key]
        ]
