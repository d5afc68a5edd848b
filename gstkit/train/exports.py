"""From a dataset folder to a folder that another tool reads."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from tqdm import tqdm

from gstkit.data import DatasetFolder, Question
from gstkit.errors import InputError, argument, name_some, quote
from gstkit.files import write_atomically
from gstkit.prompts import Protocol
from gstkit.tasks import TRAIN, select_tasks
from gstkit.train import layouts
from gstkit.train.layouts import Order
from gstkit.train.reasoning import worked_reasoning

LABEL = ".gst-bench-export"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Format:
    write: Callable[[Order], None]
    trains: bool  # It takes one config, by default the training set. The others take the evaluation configs.
    frames: Literal["always", "on request", "never"]  # When a video becomes pictures.
    needs_answers: bool = True


FORMATS = {
    "trl": Format(layouts.write_trl, trains=True, frames="always"),
    "llamafactory": Format(layouts.write_llamafactory, trains=True, frames="on request"),
    "official": Format(layouts.write_official, trains=False, frames="never"),
    "lmms-eval": Format(layouts.write_lmms_eval, trains=False, frames="always", needs_answers=False),
}


def export(
    dataset: DatasetFolder,
    format: str,
    out: str | PathLike[str],
    *,
    config: str | None = None,
    reasoning: bool = False,
    frames: int | None = None,
    frame_size: int | None = None,
    tasks: Sequence[str] | None = None,
) -> dict[str, int]:
    """Write `out` for another tool, and return each config's count of questions. The same call resumes."""
    if format not in FORMATS:
        raise InputError(f"unknown format {quote(format)}. Use one of {name_some(list(FORMATS))}")
    dataset.check_exportable(f"the {format} format")
    tool = FORMATS[format]
    chosen = {task.name for task in select_tasks(tasks, dataset.benchmark)}
    configs = _holding(chosen, _configs(dataset, format, config), dataset)
    asked = frames is not None or frame_size is not None
    if asked and tool.frames == "never":
        raise InputError(
            f"the {format} format holds whole videos, "
            f"so {argument('frames')} and {argument('frame_size')} do not apply"
        )
    if reasoning and not tool.trains:
        raise InputError(
            f"the {format} format is not for training, so {argument('reasoning')} does not apply"
        )
    if reasoning:  # Refuse before anything is written.
        worked_reasoning(dataset, next(dataset.questions(configs[0])))
    cut = asked or tool.frames == "always"
    protocol = Protocol(dataset.sampled_frames if frames is None else frames, frame_size) if cut else None
    records = {name: dataset.manifest.configs[name] for name in configs}
    counts = {name: sum(record.tasks.get(task, 0) for task in chosen) for name, record in records.items()}

    def questions(name: str) -> Iterator[Question]:
        wanted = (question for question in dataset.questions(name) if question.task in chosen)
        yield from tqdm(wanted, name, counts[name], unit=" questions", disable=None, leave=False)

    label = {
        "format_version": FORMAT_VERSION,
        "format": format,
        "configs": {name: record.fingerprint for name, record in records.items()},
        "answers": dataset.manifest.answers,
        "protocol": protocol and protocol.as_settings(),
        "reasoning": reasoning,
        **({"tasks": sorted(chosen)} if tasks else {}),
    }
    _claim(Path(out), label)
    tool.write(Order(dataset, configs, Path(out), protocol, reasoning, questions))
    return counts


def _configs(dataset: DatasetFolder, format: str, config: str | None) -> tuple[str, ...]:
    tool, records = FORMATS[format], dataset.manifest.configs
    tested = tuple(name for name, record in records.items() if record.split == "test")
    if config or tool.trains:
        names: tuple[str, ...] = (dataset.config_name(config or TRAIN.name),)
    else:
        names = tested or (dataset.config_name(),)
    if not tool.trains and names[0] not in tested:
        raise InputError(
            f"the {format} format holds evaluation questions, and {names[0]} is a training set. "
            "Use the trl or llamafactory format"
        )
    if tool.needs_answers and dataset.manifest.answers == "withheld" and names[0] in tested:
        raise InputError(
            f"{dataset.path} is the public half of a secret set, so {names[0]} has no answers to export"
        )
    return names


def _holding(tasks: set[str], configs: tuple[str, ...], dataset: DatasetFolder) -> tuple[str, ...]:
    """Those of the configs that have a question of these tasks."""
    found = tuple(name for name in configs if tasks & dataset.manifest.configs[name].tasks.keys())
    if not found:
        raise InputError(f"{' and '.join(configs)} of {dataset.path}: there is no question of these tasks")
    return found


def _claim(out: Path, label: dict[str, Any]) -> None:
    """An export deletes nothing, so it must not be mixed with what another left."""
    text = json.dumps(label, indent=2)
    if (out / LABEL).is_file():
        if (out / LABEL).read_text() != text:
            raise InputError(
                f"{out} holds an export of other questions, or with other settings (see {out / LABEL}). "
                f"Delete it, or choose another {argument('out')}"
            )
    elif out.exists() and (out.is_file() or any(out.iterdir())):
        raise InputError(
            f"{out} exists and is not an export, so it is left alone. Choose another {argument('out')}"
        )
    write_atomically(out / LABEL, text)
