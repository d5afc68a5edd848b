"""Read SpaceCast-Bench's release: Parquet shards with the pictures inside, a few rows at a time."""

import hashlib
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from tqdm import tqdm

from gstkit.data.release import Broken, Release, is_texts, option_prompt, picture_problem
from gstkit.data.rows import Question
from gstkit.errors import name_some, quote
from gstkit.registry.spacecast import CATEGORIES, SPACECAST
from gstkit.scoring import Options
from gstkit.tasks import Task, find_task

LAYOUT = "data/test-*.parquet"
_COLUMNS = (
    "question_uid",
    "scene_id",
    "level",
    "type",
    "question",
    "options",
    "answer",
    "multi_select",
    "images",
)
_MOST_OPTIONS = 26
_BATCH_ROWS = 8  # A row holds up to eight photographs.


def recognises(folder: Path) -> bool:
    return any(folder.glob(LAYOUT))


def read(folder: Path) -> Release:
    shards = sorted(folder.glob(LAYOUT))
    broken = [Broken(None, name, ("the shard is missing",)) for name in _absent(shards)]
    questions = []
    first_place: dict[str, str] = {}
    problems: dict[str, str | None] = {}  # Of each picture. Many questions share one.
    for place, row in tqdm(_rows(shards, broken), "Checking", unit=" questions", disable=None, leave=False):
        pictures = _pictures(row)
        question, causes = _question(row, tuple(name for name, _ in pictures))
        for number, (name, content) in enumerate(pictures, 1):
            if name not in problems:
                problems[name] = picture_problem(content, f"picture {number}")
            causes += filter(None, [problems[name]])
        uid = row["question_uid"].strip() if isinstance(row["question_uid"], str) else None
        if uid and first_place.setdefault(uid, place) != place:
            causes.append(f"the uid is repeated from {first_place[uid]}")
        if causes:
            broken.append(Broken(uid, place, tuple(causes)))
        elif question:
            questions.append(question)

    def contents(names: Collection[str]) -> Iterator[tuple[str, bytes]]:
        wanted = set(names)
        for _, row in _rows(shards, []):
            for name, content in _pictures(row):
                if name in wanted:
                    wanted.remove(name)
                    yield name, content

    return Release(folder, {SPACECAST.name: questions} if questions else {}, tuple(broken), contents)


def _absent(shards: list[Path]) -> list[str]:
    """A shard's name says how many there are."""
    present = {shard.name for shard in shards}
    totals = {
        found[1] for name in present if (found := re.fullmatch(r"test-\d{5}-of-(\d{5})\.parquet", name))
    }
    expected = {f"test-{number:05}-of-{total}.parquet" for total in totals for number in range(int(total))}
    return sorted(expected - present)


def _rows(shards: list[Path], broken: list[Broken]) -> Iterator[tuple[str, dict[str, Any]]]:
    for path in shards:
        try:
            with pq.ParquetFile(path) as shard:
                if lacking := [name for name in _COLUMNS if name not in shard.schema_arrow.names]:
                    broken.append(Broken(None, path.name, (f"it lacks the columns {name_some(lacking)}",)))
                    continue
                batches = shard.iter_batches(_BATCH_ROWS, columns=_COLUMNS, use_threads=False)
                for number, row in enumerate((row for batch in batches for row in batch.to_pylist()), 1):
                    yield f"{path.name}, row {number}", row
        except (pa.ArrowException, OSError) as error:
            broken.append(Broken(None, path.name, (f"not a readable Parquet file ({error})",)))


def _pictures(row: dict[str, Any]) -> list[tuple[str, bytes]]:
    """Each under its hash. The path that a picture carries is never opened."""
    items = row["images"] if isinstance(row["images"], list) else []
    found = (item.get("bytes") if isinstance(item, dict) else item for item in items)
    contents = [content if isinstance(content, bytes) else b"" for content in found]
    return [(hashlib.sha256(content).hexdigest(), content) for content in contents]


def _task(level: object, name: object) -> Task | None:
    """`type` is the paper's name, or the code that `source_type` has too."""
    coded = CATEGORIES.get(str(name))
    return find_task(f"{level} / {coded[1] if coded and coded[0] == level else name}")


def _question(row: dict[str, Any], images: tuple[str, ...]) -> tuple[Question | None, list[str]]:
    task, texts = _task(row["level"], row["type"]), row["options"]
    letters = [row["answer"]] if isinstance(row["answer"], str) else row["answer"]
    shapes = {
        f"unknown level and type {quote(row['level'])}, {quote(row['type'])}": task is not None,
        **{
            f"`{name}` must be text": isinstance(row[name], str) and bool(row[name].strip())
            for name in ("question_uid", "scene_id", "question")
        },
        "`options` must be 2 to 26 texts": is_texts(texts) and 2 <= len(texts) <= _MOST_OPTIONS,
        "`answer` must be a list of letters": is_texts(letters) and all(len(each) == 1 for each in letters),
        "`multi_select` must be true or false": row["multi_select"] in (True, False, None),
        "`images` is empty": bool(images),
    }
    if not (task and all(shapes.values())):
        return None, [rule for rule, kept in shapes.items() if not kept]
    options = Options(tuple(texts), bool(row["multi_select"]))
    answer = options.chosen(letter.upper() for letter in letters)
    if answer is None:
        how_many = "one or more" if options.multi_select else "one"
        return None, [f"the answer {quote(letters)} is not {how_many} of A to {options.letters[-1]}"]
    lines = [f"{letter}) {text}" for letter, text in zip(options.letters, texts, strict=True)]
    text = option_prompt(SPACECAST, options, [row["question"].strip(), "", *lines, ""])
    uid, scene = row["question_uid"].strip(), row["scene_id"].strip()
    return Question(uid, task.name, scene, "official", (text,), None, images, answer, options=options), []
