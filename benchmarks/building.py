"""How long `gst-bench build` takes, and how time and memory grow with the number of scenes.

python benchmarks/building.py quick      from a cold start, with nothing compiled
python benchmarks/building.py scaling    2 scenes against 20
python benchmarks/building.py full       the evaluation configs; add a folder to keep the set
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def build(out, *arguments, **environment):
    """Seconds, CPU seconds, the largest process's peak memory in MiB, and frames rendered."""
    command = [sys.executable, "-m", "gstkit.cli", "build", "--out", out, *map(str, arguments)]
    start = time.perf_counter()
    process = subprocess.Popen(command, env=os.environ | environment, stdout=subprocess.DEVNULL)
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


def main(which="quick", keep=None):
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(keep or scratch) / "gst-bench"
        if which == "quick":
            build(out, "--preset", "quick", NUMBA_CACHE_DIR=str(Path(scratch) / "compiled"))
            print("target: under 90 s")
        elif which == "full":
            build(out, "--preset", "full", "--train-scenes", 0)
            print("targets: under 3,600 s and 2,048 MiB")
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
