"""One scene, from its seed to its questions, and running many of them on all cores."""

import gc
import json
import math
import multiprocessing
import os
import shutil
import signal
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from dataclasses import replace
from multiprocessing.connection import Connection
from pathlib import Path

from threadpoolctl import threadpool_limits

from gstkit.data import Question
from gstkit.data.manifest import WORK, WORLDS
from gstkit.errors import InputError
from gstkit.files import write_atomically
from gstkit.generate.family import Family, Slot
from gstkit.generate.questions import family_of, tasks_to_build
from gstkit.generate.scene import Scene
from gstkit.generate.settings import Job, Settings
from gstkit.generate.stills.studio import Studio
from gstkit.generate.twins.filming import Order, film_sets, plan_sets
from gstkit.generate.twins.scene import TwinScene
from gstkit.generate.workshop import Workshop
from gstkit.tasks import TASKS, Task

# Answers are balanced within each run of this many questions: a multiple of 4 letters and 9 regions.
BALANCED_RUN = 36
ATTEMPTS = 4  # A generated building that cannot fill every slot is drawn again.


def result_file(job: Job) -> str:
    """Within the folder. It is written last, so its presence means that the scene is whole."""
    return f"{WORK}/{job.scene}.json"


def slot_numbers(job: Job) -> dict[Task, range]:
    """For each task, which of its slots are this scene's. A slot of twins stands for a whole set."""
    settings, tasks = job.settings, tasks_to_build(job.settings)
    if not job.is_dense:
        return {task: job.numbers(task, _family(task).count, _family(task).twins) for task in tasks}
    numbers, left = {}, settings.train_questions or 0
    for place, task in enumerate(tasks):
        share = settings.dense_weight(task) / sum(map(settings.dense_weight, tasks[place:]))
        slots = max(0, math.ceil(left * share / rows_a_slot(settings, task) - 1e-9))
        numbers[task] = job.share(slots, settings.count("train"))
        left -= slots * rows_a_slot(settings, task)
    return numbers


def rows_a_slot(settings: Settings, task: Task) -> int:
    return _family(task).twins if settings.twins else 1


def make_scene(job: Job, folder: Path) -> None:
    """Write one scene's media, its world and its result into a folder."""
    started = time.process_time()
    attempts = 1 if job.sources else ATTEMPTS
    # One thread, because sums that are split over threads round differently.
    with threadpool_limits(1):
        for attempt in range(attempts):
            gc.collect()  # An earlier scene's parts refer to one another, and hold hundreds of megabytes.
            shutil.rmtree(folder / WORLDS / job.scene, ignore_errors=True)
            drawn = replace(job, attempt=attempt)
            ask = _ask_twins if job.settings.design == "twins" else _ask_in_turn
            scene, questions = ask(drawn, folder, _order(drawn), attempt == attempts - 1)
            if questions is not None:
                break
    questions = [_with_typed_truth(question) for question in questions or ()]
    # Uids are hashes, so their order says nothing of the slots.
    questions.sort(key=lambda question: (list(TASKS).index(question.task), question.uid))
    result = {
        "rows": [question.as_row() for question in questions],
        "rejected": scene.rejected,
        "reasons": scene.reasons,
        "frames": scene.frames,
        "cpu_seconds": time.process_time() - started,
    }
    write_atomically(folder / result_file(job), json.dumps(result))


def _order(job: Job) -> Order:
    def slot(task: Task, number: int) -> Slot:
        return Slot(number, job.stratified(task.name, number, BALANCED_RUN), job.stream(task.name, number))

    numbers = slot_numbers(job)
    return {task: (_family(task), [slot(task, n) for n in own]) for task, own in numbers.items() if own}


def _ask_in_turn(
    job: Job, folder: Path, order: Order, is_last: bool
) -> tuple[Workshop, list[Question] | None]:
    """The questions, or None if another building should be tried. A user's own task never causes that."""
    scene, questions = (Studio if job.settings.design == "stills" else Scene)(job, folder), []
    for task, (family, slots) in order.items():
        made = list(family.build(scene, task, slots))
        is_short = sum(question.task == task.name for question in made) < len(slots) * rows_a_slot(
            job.settings, task
        )
        if is_short and task.official_count and not is_last:
            return scene, None
        questions += made
    return scene, scene.finished(questions)


def _ask_twins(job: Job, folder: Path, order: Order, is_last: bool) -> tuple[Workshop, list[Question] | None]:
    scene = TwinScene(job, folder)
    sets = plan_sets(scene, order) if scene.is_walkable or is_last else []
    wanted = sum(len(slots) for family, slots in order.values() if family.plan_twins)
    return scene, film_sets(scene, sets) if len(sets) == wanted or is_last else None


def _family(task: Task) -> Family:
    family = family_of(task)
    if family is None:
        raise InputError(f"no family builds {task.name}. Name the file that adds it with `plugin=`")
    return family


def _with_typed_truth(question: Question) -> Question:
    expected = _family(TASKS[question.task]).truth
    if lacking := sorted(getattr(expected, "__required_keys__", set()) - set(question.truth or ())):
        raise InputError(
            f"the ground truth of {question.task} lacks {lacking}, which {expected.__name__} has"
        )
    return question


def run_jobs(jobs: Sequence[Job], folder: Path, workers: int) -> Iterator[Job]:
    """Yield each job as it finishes."""
    if min(workers, len(jobs)) <= 1:
        for job in jobs:
            make_scene(job, folder)
            yield job
        return
    context = multiprocessing.get_context("spawn")
    lifeline, hold = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(min(workers, len(jobs)), context, _start_worker, (lifeline,))
    try:
        futures = {pool.submit(make_scene, job, folder): job for job in jobs}
        for future in as_completed(futures):
            future.result()
            yield futures[future]
        pool.shutdown()
    except BrokenProcessPool:
        raise InputError(
            "a worker died, perhaps for lack of memory. Run the command again to resume, "
            "with fewer `workers=`. "
            'A script must call `build` under `if __name__ == "__main__":`'
        ) from None
    finally:
        hold.close()
        pool.shutdown(cancel_futures=True)


def _start_worker(lifeline: Connection) -> None:
    """A worker ends as soon as the build lets go of the lifeline, even when the build is killed."""

    def watch() -> None:
        lifeline.poll(None)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
