"""Read ViewSpatial-Bench's release: one JSON array, with its pictures in zip archives or unpacked."""

import re
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from functools import cache
from pathlib import Path, PurePosixPath
from string import ascii_uppercase
from typing import Any

from tqdm import tqdm

from gstkit.data.folder import leaves_folder
from gstkit.data.release import Broken, Release, is_texts, option_prompt, path_problem, picture_problem
from gstkit.data.rows import Question
from gstkit.data.text import json_values, read_text
from gstkit.errors import InputError, quote
from gstkit.registry.viewspatial import VIEWSPATIAL
from gstkit.scoring import Options
from gstkit.tasks import find_task

LAYOUT = "ViewSpatial-Bench.json"
MAX_PICTURE_BYTES = 64 * 2**20  # A few bytes of an archive can unpack to gigabytes.
_MOST_OPTIONS = 4  # The official scorer reads no letter after D.


def recognises(folder: Path) -> bool:
    return _questions_file(folder) is not None


def _questions_file(folder: Path) -> Path | None:
    """On the Hub it is at the top. A clone of the repository has it in `eval/`."""
    return next((path for path in (folder / LAYOUT, folder / "eval" / LAYOUT) if path.is_file()), None)


def read(folder: Path) -> Release:
    records = list(json_values(read_text(_questions_file(folder) or folder / LAYOUT, LAYOUT), LAYOUT))
    questions, broken = [], []
    with _Pictures(folder) as pictures:
        check = cache(pictures.problem)
        progress = tqdm(records, desc="Checking", unit=" questions", disable=None, leave=False)
        for position, (line, record) in enumerate(progress):
            # The official results number their rows so, which lets them be scored as they are.
            uid = str(position)
            question, causes = _question(uid, record)
            causes += filter(None, map(check, question.images if question else ()))
            if causes:
                broken.append(Broken(uid, f"{LAYOUT}, line {line}", tuple(causes)))
            elif question:
                questions.append(question)

    def contents(paths: Collection[str]) -> Iterator[tuple[str, bytes]]:
        with _Pictures(folder) as pictures:
            yield from ((path, pictures.read(path)) for path in paths)

    return Release(folder, {VIEWSPATIAL.name: questions} if questions else {}, tuple(broken), contents)


def _question(uid: str, record: Any) -> tuple[Question | None, list[str]]:
    if not isinstance(record, dict):
        return None, [f"expected an object, found {quote(record, 40)}"]
    task, images = find_task(record.get("question_type")), record.get("image_path")
    images = [images] if isinstance(images, str) else images
    shapes = {
        f"unknown question_type {quote(record.get('question_type'))}": task in VIEWSPATIAL.tasks,
        "`image_path` must be a list of paths": is_texts(images) and bool(images),
        **{
            f"`{name}` must be text": is_texts([record.get(name)]) and bool(record[name].strip())
            for name in ("question", "choices", "answer")
        },
    }
    if not (task and images and all(shapes.values())):
        return None, [rule for rule, kept in shapes.items() if not kept]

    lines = [line.strip() for line in record["choices"].splitlines() if line.strip()]
    labelled = all(line[:2] == f"{letter}." for letter, line in zip(ascii_uppercase, lines, strict=False))
    if not (labelled and 2 <= len(lines) <= _MOST_OPTIONS):
        return None, [f"`choices` must be 2 to 4 lines, from 'A. ' on; found {quote(record['choices'], 80)}"]
    answer = record["answer"].strip()
    options = Options(tuple(line[2:].strip() for line in lines))
    text = option_prompt(VIEWSPATIAL, options, [record["question"].strip(), *lines])
    question = Question(
        uid, task.name, _scene(images[0]), "official", (text,), None, tuple(images), answer, options=options
    )
    return question, [] if answer in lines else [f"the answer {quote(answer)} is not one of the choices"]


def _scene(path: str) -> str:
    """ScanNet's scene0011_00 and scene0011_01 are two scans of one room. A COCO picture stands alone."""
    room = re.search(r"(scene\d+)_\d+", path)
    return room[1] if room else "coco_" + PurePosixPath(path.replace("\\", "/")).stem


class _Pictures(ExitStack):
    """Nothing is unpacked to disk, so no name in an archive decides where a file goes."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._folder = folder
        self._members: dict[str, tuple[zipfile.ZipFile, zipfile.ZipInfo]] = {}
        self._damaged: list[str] = []
        for path in sorted([*folder.glob("[!.]*.zip"), *folder.glob(f"{VIEWSPATIAL.name}/[!.]*.zip")]):
            try:
                archive = self.enter_context(zipfile.ZipFile(path))
            except (zipfile.BadZipFile, OSError):
                self._damaged.append(path.name)
                continue
            for member in archive.infolist():  # An archive may or may not hold the folder it is named for.
                for name in (member.filename, f"{path.stem}/{member.filename}"):
                    self._members.setdefault(name, (archive, member))

    def problem(self, path: str) -> str | None:
        try:
            return picture_problem(self.read(path), path)
        except InputError as error:
            return str(error)

    def read(self, path: str) -> bytes:
        if leaves_folder(path):
            raise InputError(f"{quote(path)} leaves the release's folder")
        whole = path.replace("\\", "/")
        # The first folder of a path is the release itself, and is in neither archive.
        spellings = (whole.partition("/")[2], whole)
        problems = [path_problem(self._folder, spelling) for spelling in spellings]
        if None in problems:
            return (self._folder / spellings[problems.index(None)]).read_bytes()
        for archive, member in filter(None, map(self._members.get, spellings)):
            if member.file_size > MAX_PICTURE_BYTES:
                raise InputError(f"{quote(path)} unpacks to more than {MAX_PICTURE_BYTES // 2**20} MiB")
            try:
                with archive.open(member) as file:
                    return file.read(member.file_size)
            except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError) as error:
                raise InputError(f"{quote(path)} cannot be unpacked ({error})") from None
        damaged = "".join(f", and {name} is not a whole zip archive" for name in self._damaged)
        raise InputError(f"{problems[0]}{damaged}")
