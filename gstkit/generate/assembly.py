"""From settings to a dataset folder."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from gstkit.audit.shortcuts import measure_shortcuts
from gstkit.data import DatasetFolder, Question, open_dataset
from gstkit.data.writing import describe, drafting, finish
from gstkit.generate.jobs import result_file, run_jobs
from gstkit.generate.settings import Job, Settings
from gstkit.render.renderer import usable_cores
from gstkit.tasks import BENCH, LOCAL, TRAIN, Config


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

    configs = {config.name: questions(config) for config in (BENCH, LOCAL, TRAIN)}
    dataset = finish(draft, configs, source="generated", origin=settings.as_dict(), answers=answers)
    rejected: Counter[str] = Counter()
    frames: Counter[str] = Counter()
    for job in jobs:
        scene = result(job)
        rejected.update(scene["rejected"])
        frames[job.split] += scene["frames"]
    summary = {
        "frames": dict(frames),
        "rejected": dict(sorted(rejected.items())),
        "shortfalls": _shortfalls(dataset, jobs),
        "shortcuts": measure_shortcuts(view(dataset)),
    }
    describe(draft, replace(dataset.manifest, origin=dataset.manifest.origin | summary))


def _shortfalls(dataset: DatasetFolder, jobs: Sequence[Job]) -> list[dict[str, Any]]:
    """The tasks whose scenes could not fill every slot."""
    found = []
    for config in (BENCH, TRAIN):
        record = dataset.manifest.configs.get(config.name)
        for task in config.tasks:
            wanted = sum(len(job.numbers(task)) for job in jobs if job.split == config.split)
            made = record.tasks.get(task.name, 0) if record else 0
            if made < wanted:
                found.append({"config": config.name, "task": task.name, "wanted": wanted, "made": made})
    return found
