"""What a training scene of the `full` preset costs, and how much memory a cluster's driver needs.

python benchmarks/scene_cost.py [--scenes 30] [--questions 100000 1000000]
"""

import argparse
import json
import multiprocessing
import re
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from gstkit.data.writing import WORK, WORLDS
from gstkit.files import write_atomically
from gstkit.generate import Settings, cluster
from gstkit.generate.jobs import result_file, run_jobs
from gstkit.render.renderer import usable_cores


def training(scenes: int) -> Settings:
    return Settings("full", scenes=0, train_scenes=scenes)


def report_scenes(folder: Path, results: list[dict]) -> None:
    rows = [row for result in results for row in result["rows"]]
    files = {
        "video": {folder / row["video"] for row in rows},
        "pictures": {folder / image for row in rows for image in row["images"]},
        "worlds": {file for row in rows for file in (folder / WORLDS / row["scene"]).iterdir()},
    }
    seconds = [result["cpu_seconds"] for result in results]
    totals = {
        "questions": len(rows),
        "frames": sum(result["frames"] for result in results),
        "files": sum(map(len, files.values())),
        **{f"{kind}, MB": sum(file.stat().st_size for file in each) / 1e6 for kind, each in files.items()},
        "result, MB": len(json.dumps(results)) / 1e6,
    }
    print(f"A scene, as the mean of {len(results)}:")
    print(f"  CPU seconds: {np.mean(seconds):.1f} (from {min(seconds):.1f} to {max(seconds):.1f})")
    for name, total in totals.items():
        print(f"  {name}: {total / len(results):,.2f}")


def drive(settings: Settings, url: str) -> str:
    started = time.process_time()
    dataset = cluster.build(settings, url, workers=1, ray=None)
    [record] = dataset.manifest.configs.values()
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    shards_mb = sum(dataset.locate(shard).stat().st_size for shard in record.files) / 1e6
    return (
        f"The driver, for {sum(record.tasks.values()):,} questions: {peak_mb:,.0f} MB at most, "
        f"{time.process_time() - started:.0f} CPU seconds, {shards_mb:,.0f} MB of shards"
    )


def report_driver(results: list[dict], questions: int) -> None:
    """Each scene is there already, as a renamed copy of a real one, so only the driver's work is left."""
    settings = training(round(questions / np.mean([len(result["rows"]) for result in results])))
    texts = [json.dumps(result) for result in results]
    with TemporaryDirectory() as name:
        write_atomically(Path(name, WORK, "job"), json.dumps(settings.as_dict()))
        for job in settings.jobs():
            text = re.sub(r"train_\w{10}", job.scene, texts[job.index % len(texts)])
            Path(name, result_file(job)).write_text(text.replace("media/", f"media/{job.index}"))
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            print(fresh.submit(drive, settings, f"file://{name}").result())


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--scenes", type=int, default=30)
    parser.add_argument("--questions", type=int, nargs="*", default=[100_000, 1_000_000])
    args = parser.parse_args()
    with TemporaryDirectory() as name:
        folder = Path(name)
        finished = run_jobs(list(training(args.scenes).jobs()), folder, usable_cores())
        results = [json.loads((folder / result_file(job)).read_bytes()) for job in finished]
        report_scenes(folder, results)
    for questions in args.questions:
        report_driver(results, questions)


if __name__ == "__main__":
    main()
