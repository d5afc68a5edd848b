"""The tasks and configs of every benchmark in the registry, by name."""

import re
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
    "select_tasks",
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


def short_name(name: str) -> str:
    """`Top-down (easy)` becomes `top-down-easy`, which a shell takes without quotes."""
    return "-".join(re.findall(r"[^\W_]+", name.lower()))


def select_tasks(names: Iterable[str] | str | None, config: Config | Benchmark | str) -> tuple[Task, ...]:
    """The config's tasks that these names pick, in the config's order. No names pick all of them.

    A name is a task's full name, its short name (`direction-visual`), a short name without its variant
    (`direction`), or a competency (`self-localization`). Letter case and punctuation do not matter.
    """
    config = CONFIGS[config] if isinstance(config, str) else config
    picked: set[Task] = set()
    for name in [names] if isinstance(names, str) else names or ():
        matches = [task for task in config.tasks if _is_called(task, name)]
        if not matches:
            short_names = ", ".join(short_name(task.title) for task in config.tasks)
            competencies = ", ".join(dict.fromkeys(short_name(task.competency) for task in config.tasks))
            raise InputError(
                f"{config.name} has no task {quote(name)}.\n  Tasks: {short_names}\n"
                f"  Competencies: {competencies}"
            )
        picked.update(matches)
    return tuple(task for task in config.tasks if task in picked or not picked)


def _is_called(task: Task, name: str) -> bool:
    names = task.name, task.title, task.title.partition("(")[0], task.competency
    return task == find_task(name) or short_name(str(name)) in map(short_name, names)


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
