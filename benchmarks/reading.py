"""The reader on real models' replies, and its speed on long ones.

    python benchmarks/reading.py --mmmu CLONE --mathvista CLONE [--disputes FILE]

The clones are of MMMU-Benchmark/MMMU and lupantech/MathVista. Each reply is read here, and compared with what
its own benchmark extracted from it. Neither is the truth, so the disputes are written out to be labelled.
"""

import argparse
import ast
import json
import re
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


def held_out_replies(clone):
    """No rule was written with these in view. They come with no extraction, so a plain search stands in."""
    for path in sorted(clone.glob("mmmu/example_outputs/*/*/output.json")):
        for row in json.loads(path.read_text()):
            if row["question_type"] == "multiple-choice":
                stated = re.findall(r"^([A-J])$|\(([A-J])\)", row["response"].strip())
                letter = "".join(stated[0]) if len(set(stated)) == 1 else None
                yield "option", row["response"], Options(tuple(row["index2ans"].values())), letter


def mathvista_replies(clone):
    """Those whose answer is a number.

    They are read as angles if they are in degrees, and else as distances.
    """
    problems = json.loads((clone / "data/testmini.json").read_text())
    for pid, row in _mathvista_rows(clone):
        if problems[pid]["answer_type"] in ("integer", "float"):
            kind = "angle" if "degree" in str(problems[pid].get("unit")) else "distance"
            yield kind, row["response"], None, number(str(row.get("extraction")))


def mathvista_choices(clone):
    problems = json.loads((clone / "data/testmini.json").read_text())
    for pid, row in _mathvista_rows(clone):
        if choices := problems[pid]["choices"]:
            options, theirs = Options(tuple(choices)), str(row.get("extraction")).strip()
            letter = options.letters[choices.index(theirs)] if theirs in choices else theirs.strip("()")[:1]
            yield "option", row["response"], options, letter


def _mathvista_rows(clone):
    for path in sorted(clone.glob("results/*/output_*.json")):
        if "code" not in path.name and "guess" not in path.name:
            rows = json.loads(path.read_text()).items()
            yield from ((pid, row) for pid, row in rows if isinstance(row.get("response"), str))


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
        ("MMMU, held out", args.mmmu, held_out_replies),
        ("MathVista, numbers", args.mathvista, mathvista_replies),
        ("MathVista, choices", args.mathvista, mathvista_choices),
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
                disputes.append(
                    {
                        "set": name,
                        "kind": kind,
                        "ours": ours,
                        "theirs": theirs,
                        "options": options and options.texts,
                        "reply": reply,
                    }
                )
        print(name, dict(counts))
    if args.disputes:
        args.disputes.write_text("".join(json.dumps(each) + "\n" for each in disputes))
    print(f"2,762 replies of 64 KB: {long_replies_seconds():.1f} CPU seconds")


if __name__ == "__main__":
    main()
