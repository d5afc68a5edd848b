"""From the arguments of `gst_bench.build` to the right kind of build."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from gstkit.data import DatasetFolder
from gstkit.errors import InputError, argument
from gstkit.generate import cluster
from gstkit.generate.assembly import build
from gstkit.generate.questions import load_plugins
from gstkit.generate.secret import build_secret
from gstkit.generate.settings import Settings
from gstkit.generate.sources import UserFile, gather_worlds
from gstkit.registry.gst import GST
from gstkit.tasks import benchmark_named, select_tasks


def build_dataset(
    out: str | PathLike[str] = "gst-bench",
    *,
    preset: str = "quick",
    difficulty: str = "standard",
    seed: int | None = None,
    secret: bool = False,
    scenes: int | None = None,
    train_scenes: int | None = None,
    workers: int | None = None,
    ray: str | None = None,
    twins: bool = False,
    worlds: Sequence[str | PathLike[str]] | None = None,
    tasks: Sequence[str] | None = None,
    benchmark: str | None = None,
    train_questions: int | None = None,
    plugin: Sequence[str | PathLike[str]] | None = None,
) -> DatasetFolder:
    """Generate a dataset folder, here or on a cluster. `gst_bench.build` describes the arguments."""
    if secret and seed is not None:
        raise InputError(
            f"a secret set draws its own seed. Give either {argument('seed')} or {argument('secret')}"
        )
    entry = benchmark_named(benchmark) if benchmark else GST
    if worlds and entry is not GST:
        raise InputError(f"{argument('worlds')} is for {GST.name}. {entry.name} furnishes rooms of its own")
    plugins = tuple(map(UserFile.of, _listed(plugin)))
    load_plugins(plugins)
    settings = Settings(
        preset,
        seed or 0,
        scenes,
        train_scenes,
        difficulty,
        twins=twins or secret or entry is not GST,
        tasks=tuple(task.name for task in select_tasks(tasks, entry)) if tasks else (),
        benchmark=entry.name,
        train_questions=train_questions,
        worlds=gather_worlds(_listed(worlds), scenes, train_scenes) if worlds else (),
        plugins=plugins,
    )
    if train_questions and not settings.count("train"):
        raise InputError(
            f"{argument('train_questions')} needs a training scene. Raise {argument('train_scenes')}"
        )
    if ray or cluster.is_url(out):
        if secret:
            raise InputError(
                "a secret set's seed must stay on this machine. Build it in a folder, without Ray"
            )
        return cluster.build(settings, out if isinstance(out, str) else Path(out), workers, ray)
    return (build_secret if secret else build)(settings, Path(out), workers)


def _listed(paths: Sequence[str | PathLike[str]] | str | PathLike[str] | None) -> list[str | PathLike[str]]:
    return [paths] if isinstance(paths, str | PathLike) else list(paths or ())
