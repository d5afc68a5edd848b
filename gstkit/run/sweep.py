"""A grid of runs from one TOML file. Each run resumes, so the whole does."""

import hashlib
import inspect
import tomllib
from collections.abc import Iterator, Mapping
from itertools import product
from pathlib import Path
from typing import Any

from gstkit.data import open_dataset
from gstkit.data.text import read_text
from gstkit.errors import InputError, name_some, quote
from gstkit.prompts.protocol import WAYS, Protocol
from gstkit.run.backends import BACKENDS
from gstkit.run.planning import RunPlan, file_name, plan_model

MOST_RUNS = 1000
_TOP = {"models": list, "data": str | list, "configs": list, "out": str, "settings": dict}
_WHOLE_LISTS = ("tasks", "price")  # Any other list is an axis of the grid.
_OF_A_PLAN = [
    name
    for name in inspect.signature(plan_model).parameters
    if name not in ("model", "dataset", "out", "config", "protocol", "options", "shard")
]
_SETTINGS = {*WAYS, *_OF_A_PLAN, *(option for row in BACKENDS.values() for option in row.options)}
_OF_A_MODEL = {option for row in BACKENDS.values() for option in row.options} | {
    "batch",
    "budget",
    "price",
    "as_published",
}
# These change no reply, so a run keeps its folder when they change.
_OF_THE_DAY = ("limit", "concurrency", "timeout", "batch", "budget", "price", "batch_size", "api_key_env")


def plan_sweep(path: Path) -> list[RunPlan]:
    """Every run is planned, and so checked, before any begins. Paths are relative to the file."""
    grid = _read(path)
    data = grid.get("data", "gst-bench")
    datasets = [open_dataset(path.parent / str(each)) for each in ([data] if isinstance(data, str) else data)]
    out = path.parent / grid.get("out", f"runs/{path.stem}")
    plans: dict[Path, RunPlan] = {}
    for dataset, config, entry in product(datasets, grid.get("configs", [None]), grid["models"]):
        own = dict(entry) if isinstance(entry, dict) else {"name": entry}
        model = str(own.pop("name", ""))
        shared = {
            n: v
            for n, v in grid.get("settings", {}).items()
            if not (model.startswith("baseline/") and n in _OF_A_MODEL)
        }
        for settings in _cells(shared | own, path):
            if len(plans) == MOST_RUNS:
                raise InputError(f"{path} makes more than {MOST_RUNS:,} runs")
            key = repr(
                [
                    dataset.fingerprint,
                    model,
                    sorted((n, v) for n, v in settings.items() if n not in _OF_THE_DAY),
                ]
            )
            folder = (
                out
                / file_name(model)
                / f"{dataset.config_name(config)}-{hashlib.sha256(key.encode()).hexdigest()[:8]}"
            )
            options = {name: value for name, value in settings.items() if name not in WAYS}
            try:
                plans[folder] = plan_model(
                    model, dataset, folder, config=config, protocol=Protocol().given(settings), **options
                )
            except (InputError, TypeError) as error:
                raise InputError(f"{path}, model {quote(model)}: {error}".replace("=`", "`")) from None
    return list(plans.values())


def _read(path: Path) -> dict[str, Any]:
    try:
        grid = tomllib.loads(read_text(path, str(path)))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not TOML ({error})") from None
    for key, value in grid.items():
        if key not in _TOP:
            raise InputError(
                f"{path} has the key {quote(key)}. "
                f"The keys are {name_some(list(_TOP))}; settings go under [settings]"
            )
        if not isinstance(value, _TOP[key]):  # type: ignore[arg-type]
            raise InputError(
                f"{path}: {key} cannot be {quote(value)}. `gst-bench sweep --help` has an example"
            )
    if not grid.get("models"):
        raise InputError(f'{path} names no model. Add a line such as models = ["baseline/random"]')
    return grid


def _cells(settings: Mapping[str, Any], path: Path) -> Iterator[dict[str, Any]]:
    named = {name.replace("-", "_"): value for name, value in settings.items()}
    if unknown := sorted(named.keys() - _SETTINGS):
        raise InputError(
            f"{path} has the setting {quote(unknown[0])}. The settings are {name_some(sorted(_SETTINGS), 40)}"
        )
    axes = [
        value if isinstance(value, list) and name not in _WHOLE_LISTS else [value]
        for name, value in named.items()
    ]
    if [] in axes:
        raise InputError(f"{path} has a setting whose list is empty, which would make no run")
    return (dict(zip(named, cell, strict=True)) for cell in product(*axes))
