"""Write a dataset folder: in a draft beside it, which takes its place only when it is whole."""

import hashlib
import json
import shutil
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock, Timeout

from gstkit.bundled import bundled
from gstkit.data.card import CARD, dataset_card
from gstkit.data.folder import DatasetFolder, open_dataset
from gstkit.data.manifest import MANIFEST, ConfigRecord, Manifest, read_manifest
from gstkit.data.media import MEDIA
from gstkit.data.rows import SCHEMA, Question
from gstkit.errors import InputError
from gstkit.files import write_atomically
from gstkit.tasks import CONFIGS

DATA = "data"
WORLDS = "worlds"
# A draft keeps the state of unfinished work here. It never reaches the finished folder.
WORK = ".work"
_OURS = {MANIFEST, CARD, DATA, MEDIA, WORLDS, WORK}
_SHARD_ROWS = 50_000
_METRIC = "gst_metric"


def check_replaceable(out: Path) -> None:
    """Raise unless `out` is absent, empty, or a dataset folder that can be made again."""
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return
    try:
        manifest = read_manifest(out)
    except InputError:
        raise InputError(
            f"{out} exists and is not a dataset folder that this release wrote, so it is left alone. "
            "Choose another with --out"
        ) from None
    if manifest.answers != "included":
        raise InputError(
            f"{out} is half of a secret set, which cannot be made again. Choose another with --out"
        )


def draft_of(out: Path) -> Path:
    out = out.resolve()
    return out.with_name(f".{out.name}.draft")


@contextmanager
def drafting(out: Path, job: Mapping[str, object] | None = None) -> Iterator[Path]:
    """Yield the draft of `out`, with whatever an interrupted attempt left in it. Success puts it in place.

    `job` describes the work. A draft of other work is cleared, unless that would lose results.
    """
    draft = draft_of(out)
    earlier = draft.with_suffix(".earlier")
    draft.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(draft.with_suffix(".lock"), timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(
            f"another gst-bench command is writing {out}. Wait for it, or choose another --out"
        ) from None
    try:
        _settle(out.resolve(), earlier)
        check_replaceable(out)
        _claim(draft, dict(job or {}))
        yield draft
        check_replaceable(out)
        target = out.resolve()
        try:
            if target.exists():
                target.rename(earlier)
            draft.rename(target)
        finally:
            _settle(target, earlier)
        _install_metric(out.absolute().parent / _METRIC)
    finally:
        lock.release()
        if not draft.exists():
            Path(lock.lock_file).unlink(missing_ok=True)


def _claim(draft: Path, job: dict[str, object]) -> None:
    label = draft / WORK / "job"
    if label.exists() and (begun := json.loads(label.read_bytes())) != job:
        if any(label.parent.glob("[!.]*.json")):
            settings = ", ".join(f"{name} {value}" for name, value in begun.items())
            raise InputError(
                f"{draft} holds an unfinished build with other settings ({settings}). "
                "Run that build again to finish it, delete that folder, or choose another --out"
            )
        shutil.rmtree(draft)
    # Until the draft is whole again, nothing may take it for a dataset.
    for name in (MANIFEST, CARD):
        (draft / name).unlink(missing_ok=True)
    write_atomically(label, json.dumps(job))


def _settle(out: Path, earlier: Path) -> None:
    """Finish or undo the exchange of folders. Whatever the user kept in the earlier one moves across."""
    if earlier.exists() and not out.exists():
        earlier.rename(out)
    elif earlier.exists():
        for entry in earlier.iterdir():
            if entry.name not in _OURS:
                entry.rename(out / entry.name)
        shutil.rmtree(earlier)
    if (out / WORK).exists() and (out / MANIFEST).exists():
        shutil.rmtree(out / WORK)


def _install_metric(folder: Path) -> None:
    """`evaluate.load("gst_metric")` looks for the module in the working directory."""
    script = folder / f"{_METRIC}.py"
    ours = script.is_file() and b"gstkit" in script.read_bytes()
    if folder.exists() and not ours and (folder.is_file() or any(folder.iterdir())):
        print(f"{folder} is not our metric, so it is left alone.", file=sys.stderr)
        return
    for name in (CARD, script.name):
        write_atomically(folder / name, bundled(f"metrics/{_METRIC}/{name}").read_bytes())


def finish(
    draft: Path,
    configs: Mapping[str, Iterable[Question]],
    *,
    source: str,
    origin: Mapping[str, Any],
    left_out: Iterable[Mapping[str, Any]] = (),
    answers: str = "included",
    fingerprints_of: Manifest | None = None,
) -> DatasetFolder:
    """Write the rows, the card and the manifest into a draft, and drop the media that no row uses."""
    shutil.rmtree(draft / DATA, ignore_errors=True)
    unused = {path.relative_to(draft).as_posix() for path in (draft / MEDIA).glob("*/*")}
    records = {}
    for name in filter(configs.__contains__, CONFIGS):
        record = _write_config(draft, name, configs[name], unused)
        if record.files and fingerprints_of:
            records[name] = replace(record, fingerprint=fingerprints_of.configs[name].fingerprint)
        elif record.files:
            records[name] = record
    if not records:
        raise InputError("there are no questions to write")
    for relative in unused:
        (draft / relative).unlink()
    manifest = Manifest(
        source, combined_fingerprint(records), records, answers, dict(origin), [*map(dict, left_out)]
    )
    describe(draft, manifest)
    return open_dataset(draft)


def describe(folder: Path, manifest: Manifest) -> None:
    write_atomically(folder / CARD, dataset_card(manifest))
    write_atomically(folder / MANIFEST, manifest.as_json())


def _write_config(draft: Path, name: str, questions: Iterable[Question], unused: set[str]) -> ConfigRecord:
    split = CONFIGS[name].split
    files, digest, scenes = {}, Fingerprint(), set()
    tasks: Counter[str] = Counter()
    remaining = iter(questions)
    for number in count():
        rows = []
        for question in islice(remaining, _SHARD_ROWS):
            rows.append(question.as_row())
            digest.add(question)
            unused.difference_update(question.media)
            scenes.add(question.scene)
            tasks[question.task] += 1
        if not rows:
            break
        shard = pa.BufferOutputStream()
        pq.write_table(pa.Table.from_pylist(rows, SCHEMA), shard, row_group_size=4096, compression="zstd")
        content = shard.getvalue().to_pybytes()
        sha256 = hashlib.sha256(content).hexdigest()
        # `datasets` keys its cache on the paths in the card. Without the hash, a folder that was made
        # again would load the earlier one's rows.
        relative = f"{DATA}/{name}/{split}-{number:05}-{sha256[:12]}.parquet"
        write_atomically(draft / relative, content)
        files[relative] = sha256
    counts = {task.name: tasks[task.name] for task in CONFIGS[name].tasks if tasks[task.name]}
    return ConfigRecord(split, digest.text(), files, counts, len(scenes))


class Fingerprint:
    """Of a set of questions, in any order. Media count too, since their names are their hashes."""

    def __init__(self) -> None:
        self._total = 0

    def add(self, question: Question) -> None:
        q = question
        options = [q.options.texts, q.options.multi_select] if q.options else []
        content = json.dumps([q.uid, q.task, q.scene, q.texts, q.video, q.images, q.answer, *options])
        self._total += int.from_bytes(hashlib.sha256(content.encode()).digest())

    def text(self) -> str:
        return hashlib.sha256(str(self._total).encode()).hexdigest()[:16]


def combined_fingerprint(records: Mapping[str, ConfigRecord]) -> str:
    """More training data changes no score, so it leaves the fingerprint alone."""
    tested = {name: record for name, record in records.items() if record.split == "test"} or records
    content = json.dumps(sorted((name, record.fingerprint) for name, record in tested.items()))
    return hashlib.sha256(content.encode()).hexdigest()[:16]
