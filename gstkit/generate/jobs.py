"""One scene, from its seed to its questions, and running many of them on all cores."""

import json
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.connection import Connection
from pathlib import Path

from threadpoolctl import threadpool_limits

from gstkit.data import Question
from gstkit.data.writing import WORK
from gstkit.errors import InputError
from gstkit.files import write_atomically
from gstkit.generate.questions import BUILDERS
from gstkit.generate.scene import Scene, Slot
from gstkit.generate.settings import Job
from gstkit.tasks import TASKS

# Answers are balanced within each run of this many questions: a multiple of 4 letters and 9 regions.
BALANCED_RUN = 36


def result_file(job: Job) -> str:
    """Within the folder. It is written last, so its presence means that the scene is whole."""
    return f"{WORK}/{job.scene}.json"


def make_scene(job: Job, folder: Path) -> None:
    """Write one scene's media, its world and its result into a folder."""
    started = time.process_time()
    # One thread, because sums that are split over threads round differently.
    with threadpool_limits(1):
        scene = Scene(job, folder)
        questions: list[Question] = []
        for name, builder in BUILDERS.items():
            slots = [
                Slot(number, job.stratified(name, number, BALANCED_RUN), job.stream(name, number))
                for number in job.numbers(TASKS[name])
            ]
            questions += builder(scene, TASKS[name], slots)
    # Uids are hashes, so their order says nothing of the slots.
    questions.sort(key=lambda question: (list(TASKS).index(question.task), question.uid))
    result = {
        "rows": [question.as_row() for question in questions],
        "rejected": scene.rejected,
        "frames": scene.frames,
        "cpu_seconds": time.process_time() - started,
    }
    write_atomically(folder / result_file(job), json.dumps(result))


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
            "a worker died, perhaps for lack of memory. Run the command again to resume, with fewer "
            "`workers=`. "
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
