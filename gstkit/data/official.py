"""Read GST-Bench's release, in either layout, and find everything that is wrong with it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from tqdm import tqdm

from gstkit.data.release import Broken, Release, is_texts, media_problem
from gstkit.data.rows import Question
from gstkit.data.text import json_values, read_text
from gstkit.errors import InputError, quote
from gstkit.registry.gst import GST
from gstkit.scoring.grades import read_answer
from gstkit.tasks import LOCAL_SETS, Task, config_of, find_task

COMBINED = "GST-full.json"
LAYOUT = f"{COMBINED}, or <Task>.json files"
_IMAGE_VARIANT = {with_video.name: without for _, with_video, without in LOCAL_SETS}


@dataclass(frozen=True)
class _Entry:
    file: Path
    line: int
    record: Any

    @property
    def place(self) -> str:
        return f"{self.file.name}, line {self.line}"


def recognises(folder: Path) -> bool:
    broken: list[Broken] = []
    return any(_entries(folder, broken)) or bool(broken)


def read(folder: Path) -> Release:
    broken: list[Broken] = []
    entries = list(_entries(folder, broken))
    check = cache(lambda relative, video: media_problem(folder, relative, video))
    configs: dict[str, dict[str, Question]] = {}
    first_place: dict[tuple[str, str], str] = {}
    for entry in tqdm(entries, desc="Checking", unit=" questions", disable=None, leave=False):
        question, causes = _question(entry.record)
        uid = entry.record.get("uid") if isinstance(entry.record, dict) else None
        if question:
            causes += filter(None, (check(path, path == question.video) for path in question.media))
        if question and (task := find_task(question.task)):
            config = config_of([task]).name
            if (config, question.uid) in first_place:
                causes.append(f"the uid is repeated from {first_place[config, question.uid]}")
            first_place.setdefault((config, question.uid), entry.place)
            if not causes:
                configs.setdefault(config, {})[question.uid] = question
        if causes:
            broken.append(Broken(None if uid is None else str(uid).strip(), entry.place, tuple(causes)))
    return Release(folder, {name: _with_local_image(found) for name, found in configs.items()}, tuple(broken))


def _entries(folder: Path, broken: list[Broken]) -> Iterator[_Entry]:
    """Every record once. A release may hold both layouts, and JSON files that are not questions."""
    files = sorted(folder.glob("[!.]*.json"), key=lambda file: (file.name != COMBINED, file.name))
    combined = set()
    for file in files:
        expected = file.name == COMBINED or find_task(file.stem) is not None
        try:
            records = list(json_values(read_text(file, file.name), file.name))
        except InputError as error:
            broken += [Broken(None, file.name, (str(error).removeprefix(file.name).lstrip(", "),))] * expected
            continue
        if not expected and not any(isinstance(r, dict) and {"uid", "texts"} <= r.keys() for _, r in records):
            continue
        for line, record in records:
            content = json.dumps(record, sort_keys=True)
            if file.name == COMBINED:
                combined.add(content)
            elif content in combined:
                continue
            yield _Entry(file, line, record)


def _question(record: Any) -> tuple[Question | None, list[str]]:
    """The record as a question with the release's own paths, and what is wrong with it."""
    if not isinstance(record, dict):
        return None, [f"expected an object, found {quote(record, 40)}"]
    causes = []
    task = find_task(record.get("task"))
    if task not in GST.tasks:
        task = None
        causes.append(f"unknown task {quote(record.get('task'))}")
    images = record.get("image_path") or []
    images = [images] if isinstance(images, str) else images
    video, texts = record.get("video_path") or None, record.get("texts")
    shapes = {
        "`uid` must be text": _is_name(record.get("uid")),
        "`scene` must be text": _is_name(record.get("scene")),
        "`texts` must be a list of texts": is_texts(texts) and bool(texts),
        "`image_path` must be a list of paths": is_texts(images) and bool(images),
        "`video_path` must be a path": video is None or isinstance(video, str),
    }
    if not all(shapes.values()):
        return None, causes + [rule for rule, kept in shapes.items() if not kept]

    answer = record.get("answer")
    if task:
        task = _IMAGE_VARIANT.get(task.name, task) if video is None else task
        causes += _task_problems(task, video, images, answer)
    question = Question(
        uid=str(record["uid"]).strip(),
        task=task.name if task else "",
        scene=str(record["scene"]).strip(),
        # Our exports mark every record, so that a generated set cannot come back as the official one.
        source="generated" if record.get("source") == "generated" else "official",
        texts=tuple(record["texts"]),
        video=video,
        images=tuple(images),
        answer=str(answer).strip(),
        global_uid=str(record["global_uid"]) if _is_name(record.get("global_uid")) else None,
    )
    return question, causes


def _task_problems(task: Task, video: str | None, images: list[str], answer: object) -> Iterator[str]:
    if task.video and not video:
        yield "`video_path` is missing"
    if task.kind == "choice" and len(images) != len(task.images):
        yield f"there are {len(images)} images for {len(task.images)} options"
    if isinstance(answer, bool) or not isinstance(answer, str | int | float):
        yield f"the answer is {quote(answer)}"
        return
    try:
        read_answer(str(answer), task)
    except InputError as error:
        yield str(error)


def _is_name(value: object) -> bool:
    return isinstance(value, str | int) and is_texts([str(value)]) and bool(str(value).strip())


def _with_local_image(questions: dict[str, Question]) -> list[Question]:
    """Local-Image is Local-Video without the video and the text that introduces it."""
    present = {question.task for question in questions.values()}
    derived = [
        replace(q, uid=f"{q.uid}_image", task=_IMAGE_VARIANT[q.task].name, texts=q.texts[1:], video=None)
        for q in questions.values()
        if q.task in _IMAGE_VARIANT and _IMAGE_VARIANT[q.task].name not in present
    ]
    return [*questions.values(), *(question for question in derived if question.uid not in questions)]
