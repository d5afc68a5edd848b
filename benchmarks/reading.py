"""The reader on real models' replies, and its speed on long ones.

    python benchmarks/reading.py --mmmu CLONE --mathvista CLONE [--disputes FILE]

The clones are of MMMU-Benchmark/MMMU and lupantech/MathVista. Each reply is read here, and compared with what
its own benchmark extracted from it. Neither is the truth, so the disputes are written out to be labelled.
"""

import argparse
import ast
import json
import time
from collections import Counter
from pathlib import Path

from gstkit.scoring import Options, grade_all, read_reply
from gstkit.scoring.strict import number
from gstkit.tasks import GLOBAL_TASKS

METRES_IN_A_UNIT = (0.001, 0.01, 0.0254, 0.3048, 0.9144, 1000)  # We read a length in metres, and they do not.


def mmmu_replies(clone):
    for path in sorted((clone / "mmmu-pro/output").glob("*.jsonl")):
        for row in map(json.loads, path.read_text().splitlines()):
            options = Options(tuple(map(str, ast.literal_eval(row["options"]))))
            yield "option", row["response"], options, row["pred_indexs"]


def mathvista_replies(clone):
    """Those whose answer is a number.

    They are read as angles if they are in degrees, and else as distances.
    """
    problems = json.loads((clone / "data/testmini.json").read_text())
    for path in sorted(clone.glob("results/*/output_*.json")):
        if "code" in path.name or "guess" in path.name:
            continue
        for pid, row in json.loads(path.read_text()).items():
            if problems[pid]["answer_type"] in ("integer", "float") and isinstance(row.get("response"), str):
                kind = "angle" if "degree" in str(problems[pid].get("unit")) else "distance"
                yield kind, row["response"], None, number(str(row.get("extraction")))


def long_replies_seconds():
    tasks = [GLOBAL_TASKS[n % 3].name for n in range(2762)]
    answers = [("10", "2.0", "<point>5 5</point>")[n % 3] for n in range(2762)]
    filler = "The door at (100, 200) is 3.5 m ahead, so turn 40 degrees to the left. " * 920
    started = time.process_time()
    grade_all(tasks, answers, [f"{filler}Step {n}.\nAnswer: {a}" for n, a in enumerate(answers)])
    return time.process_time() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for flag in ("--mmmu", "--mathvista", "--disputes"):
        parser.add_argument(flag, type=Path)
    args = parser.parse_args()
    disputes = []
    for name, clone, replies in (
        ("MMMU-Pro", args.mmmu, mmmu_replies),
        ("MathVista", args.mathvista, mathvista_replies),
    ):
        counts = Counter()
        for kind, reply, options, theirs in replies(clone) if clone else ():
            ours = read_reply(kind, reply, options=options)
            is_converted = (
                kind == "distance" and ours and theirs and round(ours / theirs, 6) in METRES_IN_A_UNIT
            )
            verdict = (
                "unreadable" if ours is None else "agreed" if ours == theirs or is_converted else "disputed"
            )
            counts[verdict] += 1
            if verdict == "disputed":
                disputes.append({"set": name, "kind": kind, "ours": ours, "theirs": theirs, "reply": reply})
        print(name, dict(counts))
    if args.disputes:
        args.disputes.write_text("".join(json.dumps(each) + "\n" for each in disputes))
    print(f"2,762 replies of 64 KB: {long_replies_seconds():.1f} CPU seconds")


if __name__ == "__main__":
    main()
