"""The tasks and configs of every benchmark in the registry, by name."""

from collections.abc import Iterable

from gstkit.errors import InputError, name_some, quote
from gstkit.registry import BENCHMARKS, Benchmark, Config, Task
from gstkit.registry.gst import BENCH, GLOBAL_TASKS, LOCAL, LOCAL_SETS, LOCAL_TASKS, TRAIN

__all__ = [
    "BENCH",
    "CONFIGS",
    "GLOBAL_TASKS",
    "LOCAL",
    "LOCAL_SETS",
    "LOCAL_TASKS",
    "TASKS",
    "TRAIN",
    "Config",
    "Task",
    "benchmark_of",
    "config_of",
    "find_task",
    "task_named",
]

CONFIGS = {config.name: config for benchmark in BENCHMARKS for config in benchmark.configs}
TASKS = {task.name: task for benchmark in BENCHMARKS for task in benchmark.tasks}

_OWNERS = {part.name: benchmark for benchmark in BENCHMARKS for part in benchmark.configs + benchmark.tasks}
_SPELLINGS = {name.lower(): task for name, task in TASKS.items()} | {
    "global_structure_understanding_trajection_selection": GLOBAL_TASKS[-1]
}


def find_task(name: object) -> Task | None:
    """The task of this name, in any letter case and in either of the release's spellings."""
    return _SPELLINGS.get(name.strip().lower()) if isinstance(name, str) else None


def task_named(name: object) -> Task:
    task = find_task(name)
    if task is None:
        known = (
            f"\n  {each.name}: {name_some([t.name for t in each.tasks], len(TASKS))}" for each in BENCHMARKS
        )
        raise InputError(f"unknown task {quote(name)}. The tasks are:{''.join(known)}")
    return task


def config_of(tasks: Iterable[Task]) -> Config:
    """The evaluation config that holds all of these tasks."""
    wanted = set(tasks)
    for config in CONFIGS.values():
        if wanted <= set(config.tasks):
            return config
    raise InputError(
        "these tasks belong to different configs, whose scores have no common average: "
        f"{name_some(sorted(task.name for task in wanted), len(TASKS))}. Score each config by itself"
    )


def benchmark_of(name: str) -> Benchmark:
    """The benchmark that a config or a task belongs to."""
    return _OWNERS[name]
