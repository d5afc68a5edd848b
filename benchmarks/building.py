"""How long `gst-bench build` takes, and how time and memory grow with the number of scenes.

python benchmarks/building.py quick      from a cold start, with nothing compiled
python benchmarks/building.py scaling    2 scenes against 20
python benchmarks/building.py full       the evaluation configs; add a folder to keep the set
python benchmarks/building.py twins      3 scenes of `full`: plain, as twins, and secret
python benchmarks/building.py training   a training set of a stated size, against the first release's
python benchmarks/building.py demo       the demo's set from a cold start, against the first release's
python benchmarks/building.py siblings   `quick` of SpaceCast-Bench and of ViewSpatial-Bench
python benchmarks/building.py spacecast  its `full`, with the training set; or `viewspatial`
"""

import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

FIRST_RELEASE = "3397124"


def build(out, *arguments, code=None, **environment):
    """Seconds, CPU seconds, the largest process's peak memory in MiB, and frames rendered."""
    command = [sys.executable, "-m", "gstkit.cli", "build", "--out", out, *map(str, arguments)]
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=code, env=os.environ | environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status:
        raise SystemExit("the build failed")
    frames = sum(json.loads((out / "manifest.json").read_text())["origin"]["frames"].values())
    cpu, mib = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    print(
        f"{' '.join(map(str, arguments))}: {seconds:.0f} s, {cpu:.0f} s of CPU, {mib:.0f} MiB, {frames:,} "
        f"frames"
    )
    return seconds, cpu, mib, frames


def first_release(folder):
    """Its code. Python finds it first when it starts there."""
    packed = subprocess.check_output(["git", "archive", FIRST_RELEASE], cwd=Path(__file__).parents[1])
    with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
        archive.extractall(folder, filter="data")
    return folder


def cost_of_a_question(out, *arguments, code=None):
    """CPU seconds and bytes, of a training set."""
    build(out / "compiling", "--scenes", 0, "--train-scenes", 1, code=code)
    out /= "timed"
    cpu = build(out, "--preset", "full", "--scenes", 0, "--workers", 1, *arguments, code=code)[1]
    questions = sum(json.loads((out / "manifest.json").read_text())["configs"]["GST-Train"]["tasks"].values())
    size = sum(path.stat().st_size for path in out.rglob("*") if path.is_file())
    print(f"{questions} questions in {size / 1e6:.1f} MB")
    return cpu / questions, size / questions


def main(which="quick", keep=None):
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(keep or scratch) / "gst-bench"
        if which == "quick":
            build(out, "--preset", "quick", NUMBA_CACHE_DIR=str(Path(scratch) / "compiled"))
            print("target: under 90 s")
        elif which == "full":
            build(out, "--preset", "full", "--train-scenes", 0)
            print("targets: under 3,600 s and 2,048 MiB")
        elif which == "twins":
            size = "--preset", "full", "--scenes", 3, "--train-scenes", 0
            designs = [], ["--twins"], ["--secret"]
            plain, twins, secret = (build(out / str(n), *size, *own)[1] for n, own in enumerate(designs))
            print(
                "CPU against plain: "
                f"twins {twins / plain:.2f} (target 1.5), secret {secret / plain:.2f} (2.5)"
            )
        elif which == "training":
            usual = cost_of_a_question(out / "usual", "--train-scenes", 2, code=first_release(out / "code"))
            dense = cost_of_a_question(out / "dense", "--train-questions", 1920)
            print(f"{usual[0] / dense[0]:.1f} times the questions a CPU-second (target 8)")
            print(f"{dense[1] / usual[1]:.3f} of the bytes a question (target 0.1)")
        elif which == "demo":
            cold = {"NUMBA_CACHE_DIR": str(Path(scratch) / "compiled")}
            first = build(out / "first", code=first_release(out / "code"), **cold)
            now = build(out / "now", "--twins", **cold)
            print(
                f"{now[0] / first[0]:.2f} times as long (target 2), in {now[1] / first[1]:.2f} times the CPU"
            )
        elif which == "siblings":
            for name in ("spacecast", "viewspatial"):
                build(out / name, "--benchmark", name)
            print("target: each under 90 s")
        elif which in ("spacecast", "viewspatial"):
            build(out, "--benchmark", which, "--preset", "full")
            print("targets: under 1,800 s and 2,048 MiB")
        else:
            build(
                out, "--scenes", 1, "--train-scenes", 0
            )  # Compiles, which neither timed build should pay for.
            few, many = (build(out, "--scenes", scenes, "--train-scenes", 0) for scenes in (2, 20))
            seconds, cpu, memory, frames = (b / a for a, b in zip(few, many, strict=True))
            print(
                f"ten times the scenes: {seconds:.1f} times as long (target: at most 11), {cpu:.1f} times "
                f"the CPU,"
            )
            print(f"{frames:.1f} times the frames and {memory:.2f} times the memory")


if __name__ == "__main__":
    main(*sys.argv[1:])
