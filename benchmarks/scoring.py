"""How long `gst-bench score` and `gst-bench --help` take, and whether reading a reply is linear.

python benchmarks/scoring.py
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from gstkit.data import Question
from gstkit.data.writing import finish
from gstkit.scoring import KINDS, read_reply
from gstkit.tasks import GLOBAL_TASKS

COMMAND = Path(sys.executable).with_name("gst-bench")
REPLIES = ["{}", "The room opens off the hall, 2 doors along, and I saw it at 0:42.\n**Final answer:** {}"]
# Each piece, repeated, is the worst case of some pattern in the reader.
HOSTILE = [
    " ",
    "1",
    "1 ",
    "1,",
    "-",
    "*",
    "**a",
    "_",
    "{",
    "[",
    "\\boxed{",
    "<think>",
    "</think>",
    "<answer>",
    "<point ",
]
HOSTILE += [
    "Answer: ",
    "answer is not A ",
    "A ",
    "so 1 m ",
    "x=1 ",
    "one ",
    "left 1 or ",
    "1.\n",
    "wait 3. ",
    "cannot tell ",
]


def seconds(*command, runs=7):
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def write_set(folder, copies):
    """The official count for each task, and 50 scenes, `copies` times over."""
    rng, questions, lines = np.random.default_rng(0), [], []
    draw = {
        "angle": lambda: rng.integers(-180, 180),
        "distance": lambda: rng.uniform(1, 15),
        "point": lambda: rng.integers(0, 1000, 2),
        "choice": lambda: "ABCD"[rng.integers(4)],
    }
    for task in GLOBAL_TASKS:
        for n in range(task.official_count * copies):
            answer, guess = (KINDS[task.kind].spell(draw[task.kind]()) for _ in range(2))
            uid, scene = f"{task.name}_{n}", f"scene_{n % (50 * copies)}"
            questions.append(Question(uid, task.name, scene, "official", ("?",), None, (), answer))
            lines.append(json.dumps({"uid": uid, "prediction": REPLIES[n % 2].format(guess)}))
    folder.mkdir()
    finish(folder, {"GST-Bench": questions}, source="official", origin={"release": "benchmark"})
    (folder / "predictions.jsonl").write_text("\n".join(lines))
    return len(questions)


def reading_seconds(text):
    start = time.process_time()
    for kind in KINDS:
        read_reply(kind, text)
    return time.process_time() - start


def main():
    bare = seconds(sys.executable, "-c", "pass")
    peer = seconds(sys.executable, "-c", "import numpy, pyarrow.parquet")
    usage = seconds(COMMAND, "--help")
    print(f"--help: {usage:.3f} s, {usage / bare:.1f} times a bare interpreter (target: under 0.3 s)")
    times = []
    with tempfile.TemporaryDirectory() as scratch:
        for copies in (1, 10):
            folder = Path(scratch) / str(copies)
            count = write_set(folder, copies)
            times.append(seconds(COMMAND, "score", folder / "predictions.jsonl", "--data", folder, "--json"))
            print(
                f"score {count:,}: {times[-1]:.2f} s, {times[-1] / peer:.1f} times importing NumPy and "
                f"PyArrow"
            )
    print(
        f"ten times the predictions: {times[1] / times[0]:.1f} times as long (targets: under 1 s, under "
        f"10 times)"
    )
    growth = {}
    for piece in HOSTILE:
        short, long = (reading_seconds(piece * (size // len(piece))) for size in (3_000, 30_000))
        growth[piece] = long / short
    worst = max(growth, key=growth.get)
    print(f"ten times the reply: at worst {growth[worst]:.1f} times as long to read, for {worst!r} repeated")


if __name__ == "__main__":
    main()
