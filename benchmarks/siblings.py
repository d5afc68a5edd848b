"""Time `gst-bench score` on sets the size of ViewSpatial-Bench and SpaceCast-Bench, with reasoned replies."""

import json
import sys
import tempfile
from pathlib import Path

from scoring import COMMAND, seconds

from gstkit.data import Question
from gstkit.data.writing import finish
from gstkit.registry import BENCHMARKS
from gstkit.scoring import Options

OPTIONS = Options(("left", "front-left", "back", "right"))
REPLY = "Reasoning: In view A the chair stands by desk {}. After the move it is nearer the wall.\nAnswer: {}"
QUESTIONS_A_SCENE = 5


def write_set(folder, config):
    tasks = [task for task in config.tasks for _ in range(task.official_count)]
    questions = [
        Question(
            str(n),
            task.name,
            f"s{n // QUESTIONS_A_SCENE}",
            "official",
            ("?",),
            None,
            (),
            "B",
            options=OPTIONS,
        )
        for n, task in enumerate(tasks)
    ]
    finish(folder, {config.name: questions}, source="official", origin={"release": "benchmark"})
    lines = (json.dumps({"uid": n, "prediction": REPLY.format(n, "ABCD"[n % 4])}) for n in range(len(tasks)))
    (folder / "predictions.jsonl").write_text("\n".join(lines))
    return len(tasks)


def main():
    peer = seconds(sys.executable, "-c", "import numpy, pyarrow.parquet")
    for benchmark in BENCHMARKS[1:]:
        with tempfile.TemporaryDirectory() as scratch:
            count = write_set(Path(scratch), benchmark.configs[0])
            taken = seconds(COMMAND, "score", Path(scratch, "predictions.jsonl"), "--data", scratch, "--json")
        print(
            f"{benchmark.name}, {count:,}: {taken:.2f} s, {taken / peer:.1f} times importing NumPy, PyArrow"
        )


if __name__ == "__main__":
    main()
