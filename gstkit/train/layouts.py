"""What each tool reads."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gstkit.data import DatasetFolder, Question
from gstkit.data.harness_logs import LMMS_METRIC
from gstkit.errors import InputError, quote
from gstkit.files import replacing, write_atomically
from gstkit.prompts import Protocol
from gstkit.run.backend import MAX_TOKENS
from gstkit.tasks import TASKS
from gstkit.train.material import Material, Segment
from gstkit.train.reasoning import worked_reasoning


@dataclass(frozen=True)
class Order:
    """What to export, and where."""

    dataset: DatasetFolder
    configs: tuple[str, ...]
    out: Path
    protocol: Protocol | None  # None leaves videos whole.
    reasoning: bool
    questions: Callable[[str], Iterator[Question]]  # Of a config, with progress shown.

    def completion(self, question: Question) -> str | None:
        if not self.reasoning:
            return question.answer
        return f"<think>{worked_reasoning(self.dataset, question)}</think>\n{question.answer}"


def write_trl(order: Order) -> None:
    """An image folder, as `datasets` calls it: `file_names` loads as the `images` column that TRL reads."""
    [config] = order.configs
    folder = order.out / order.dataset.manifest.configs[config].split

    def row(question: Question, parts: list[Segment]) -> dict[str, Any]:
        content = [{"type": kind, "text": value if kind == "text" else None} for kind, value in parts]
        completion = [{"type": "text", "text": order.completion(question)}]
        return {
            "file_names": _paths(parts, "image"),
            "prompt": [{"role": "user", "content": content}],
            "completion": [{"role": "assistant", "content": completion}],
            **_labels(question),
        }

    prompts = Material(order.dataset, folder, order.protocol).prompts(order.questions(config))
    _write_lines(folder / "metadata.jsonl", (row(*prompt) for prompt in prompts))


def write_llamafactory(order: Order) -> None:
    """The sharegpt layout, in which a placeholder in the text stands for each file."""
    [config] = order.configs
    name = _slug(config)
    columns = {"images": "image"} | ({} if order.protocol else {"videos": "video"})

    def row(question: Question, parts: list[Segment]) -> dict[str, Any]:
        if clash := re.search("<(image|video|audio)>", " ".join(question.texts)):
            raise InputError(
                f"the prompt of {quote(question.uid)} holds {clash[0]}, which LLaMA-Factory would take "
                "for a file. Use the trl format"
            )
        text = "".join(value if kind == "text" else f"<{kind}>" for kind, value in parts)
        turns = [{"from": "human", "value": text}, {"from": "gpt", "value": order.completion(question)}]
        media = {column: _paths(parts, kind) for column, kind in columns.items()}
        return {"conversations": turns, **media, **_labels(question)}

    prompts = Material(order.dataset, order.out, order.protocol).prompts(order.questions(config))
    _write_lines(order.out / f"{name}.jsonl", (row(*prompt) for prompt in prompts))
    entry = {
        "file_name": f"{name}.jsonl",
        "formatting": "sharegpt",
        "columns": {"messages": "conversations"} | {column: column for column in columns},
    }
    _write_json(order.out / "dataset_info.json", {name: entry})


def write_official(order: Order) -> None:
    """One array for each task. The official runner ignores the keys after `answer`; our importer does not."""
    material = Material(order.dataset, order.out, None)
    tasks = defaultdict(list)
    for config in order.configs:
        for q in order.questions(config):
            tasks[q.task].append(
                {
                    "task": q.task,
                    "uid": q.uid,
                    "scene": q.scene,
                    "texts": q.texts,
                    "video_path": q.video and material.link(q.video),
                    "image_path": [material.link(image) for image in q.images],
                    "answer": _official_answer(q),
                    # On every record, so that no copying or merging of files can lose it.
                    "source": q.source,
                    **({"global_uid": q.global_uid} if q.global_uid else {}),
                }
            )
    for task, records in tasks.items():
        _write_json(order.out / f"{task}.json", records)


def write_lmms_eval(order: Order) -> None:
    """A folder for `--include_path`. Frames are cut here, as lmms-eval pins an `av` too old for us."""
    material = Material(order.dataset, order.out, order.protocol)
    for config in order.configs:
        name = _slug(config)
        rows = (
            {
                **_labels(question),
                "fingerprint": order.dataset.fingerprint,
                "parts": [part._asdict() for part in parts],
            }
            for question, parts in material.prompts(order.questions(config))
        )
        _write_lines(order.out / f"{name}.jsonl", rows)
        tasks = list(dict.fromkeys(question.task for question in order.questions(config)))
        write_atomically(order.out / f"{name}.yaml", _lmms_task(name, order.out.resolve(), tasks))


def _lmms_task(name: str, folder: Path, tasks: list[str]) -> str:
    ours = "!function gstkit.harness.lmms_task"
    groups = [*(TASKS[task].competency for task in tasks), *tasks]
    aggregations = {LMMS_METRIC: "average", "interval_low": "interval_low", "interval_high": "interval_high"}
    metrics = "".join(
        f"  - {{metric: {metric}, aggregation: {ours}.{function}, higher_is_better: true}}\n"
        for metric, function in (aggregations | dict.fromkeys(groups, "average")).items()
    )
    return f"""\
# Written by `gst-bench export --format lmms-eval`. If this folder moves, run that command again.
task: {name}
dataset_path: json
dataset_kwargs:
  data_files:
    test: {name}.jsonl
test_split: test
output_type: generate_until
doc_to_messages: {ours}.messages
doc_to_visual: {ours}.refuse_simple_model
doc_to_text: {ours}.text
doc_to_target: {ours}.target
process_results: {ours}.process_results
lmms_eval_specific_kwargs:
  folder: {json.dumps(str(folder), ensure_ascii=False)}
# The scorer is given the whole reply: no stop at a blank line, and no stripping of tags.
reasoning_tags: none
generation_kwargs: {{max_new_tokens: {MAX_TOKENS}, temperature: 0, do_sample: false, until: []}}
metric_list:
{metrics}metadata:
  version: 1
"""


def _official_answer(question: Question) -> str | float | None:
    """The release has distances as numbers. One that would be spelled another way stays text."""
    if TASKS[question.task].kind == "distance" and re.fullmatch(r"[1-9]?\d\.\d", question.answer or ""):
        return float(question.answer or "")
    return question.answer


def _labels(question: Question) -> dict[str, Any]:
    return {"uid": question.uid, "task": question.task, "scene": question.scene, "answer": question.answer}


def _paths(parts: Iterable[Segment], kind: str) -> list[str]:
    return [part.value for part in parts if part.kind == kind]


def _slug(config: str) -> str:
    return re.sub(r"\W", "_", config.lower())


def _write_json(path: Path, value: object) -> None:
    write_atomically(path, json.dumps(value, indent=2) + "\n")


def _write_lines(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    with replacing(path) as scratch, scratch.open("w") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
