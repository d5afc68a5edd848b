"""From the arguments of `gst_bench.build` to the right kind of build."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from gstkit.data import DatasetFolder
from gstkit.errors import InputError
from gstkit.generate import cluster
from gstkit.generate.assembly import build
from gstkit.generate.secret import build_secret
from gstkit.generate.settings import Settings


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
) -> DatasetFolder:
    """Generate a dataset folder, here or on a cluster. `gst_bench.build` describes the arguments."""
    if twins or worlds or tasks or benchmark or train_questions:
        raise NotImplementedError("only the plain design of GST-Bench can be built so far")
    if secret and seed is not None:
        raise InputError("a secret set draws its own seed. Give either a seed or secret=True")
    settings = Settings(preset, seed or 0, scenes, train_scenes, difficulty)
    if ray or cluster.is_url(out):
        if secret:
            raise InputError(
                "a secret set's seed must stay on this machine. Build it in a folder, without Ray"
            )
        return cluster.build(settings, out if isinstance(out, str) else Path(out), workers, ray)
    return (build_secret if secret else build)(settings, Path(out), workers)
