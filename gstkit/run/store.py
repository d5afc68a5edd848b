"""A run's folder: its record, and each reply as it arrives."""

import json
import os
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import IO, Any

from filelock import FileLock, Timeout

from gstkit import __version__
from gstkit.data.formats import StoredFormat
from gstkit.data.predictions import PREDICTIONS_FILE
from gstkit.errors import InputError, argument, quote
from gstkit.files import naming, write_atomically
from gstkit.run.backend import Reply

RECORD_FILE = "run.json"
BATCHES_FILE = "batches.json"
_FORMAT = StoredFormat("gst-bench-run", 2, "a run's record", "Restore it, or choose another folder")
_ELSEWHERE = f"another {argument('out')}"
_DETAILS = [each.name for each in fields(Reply) if each.name != "text"]


@dataclass(frozen=True)
class RunRecord:
    model: str
    config: str
    fingerprint: str
    settings: dict[str, Any]  # The protocol's and the back end's.
    limit: int | None
    planned: int  # Questions in the config, or in its sample.
    failures: dict[str, str] = field(default_factory=dict)  # uid -> why its last request failed
    version: str = __version__
    tasks: list[str] | None = None  # Where only some of the config's were chosen.

    def __post_init__(self) -> None:
        kinds = {
            "model": str,
            "config": str,
            "fingerprint": str,
            "settings": dict,
            "planned": int,
            "failures": dict,
        }
        if wrong := [name for name, kind in kinds.items() if not isinstance(getattr(self, name), kind)]:
            raise TypeError(f"its {wrong[0]} is {quote(getattr(self, wrong[0]), 40)}")

    @property
    def longest_reply(self) -> int:
        """In tokens. 0 where the back end has no limit of its own."""
        limit = self.settings.get("max_completion_tokens") or self.settings.get("max_tokens")
        return limit if isinstance(limit, int) else 0

    @property
    def identity(self) -> dict[str, Any]:
        """What must be the same for two replies to belong to one run."""
        names = {"model": self.model, "config": self.config, "dataset fingerprint": self.fingerprint}
        names |= {"tasks": ", ".join(self.tasks)} if self.tasks else {}
        return json.loads(json.dumps(names | self.settings))


def sample_folder(folder: Path, sample: int) -> Path:
    """A run's second and later replies to each question are runs of their own, within it."""
    return folder if sample == 1 else folder / "samples" / str(sample)


def read_record(folder: Path) -> RunRecord | None:
    path = folder / RECORD_FILE
    return _FORMAT.read(path, RunRecord) if path.is_file() else None


def read_replies(folder: Path) -> dict[str, Reply]:
    """The stored replies by uid, without a last line that a crash cut short."""
    return _read_lines(folder / PREDICTIONS_FILE)[0]


def is_cut_short(folder: Path) -> bool:
    return _read_lines(folder / PREDICTIONS_FILE)[1] < (folder / PREDICTIONS_FILE).stat().st_size


def _read_lines(path: Path) -> tuple[dict[str, Reply], int]:
    """Also gives the length in bytes of the part that is whole."""
    replies: dict[str, Reply] = {}
    whole = 0
    lines = path.read_bytes().splitlines(keepends=True) if path.is_file() else []
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                row = json.loads(line)
                if not isinstance(row["prediction"], str):
                    raise TypeError
                replies[row["uid"]] = Reply(row["prediction"], **{name: row.get(name) for name in _DETAILS})
        except (ValueError, TypeError, KeyError, RecursionError):
            if number == len(lines):
                break
            raise InputError(
                f"{path}, line {number}: {quote(line, 60)} is not a stored reply. "
                "Delete that line, and its question will be asked again"
            ) from None
        whole += len(line)
    return replies, whole


def resumable_replies(folder: Path, record: RunRecord) -> dict[str, Reply]:
    """The replies that a run with this record can keep. Raises rather than mix two runs."""
    earlier, predictions = read_record(folder), folder / PREDICTIONS_FILE
    if earlier is None:
        if predictions.is_file() and predictions.stat().st_size:
            raise InputError(f"{folder} has {PREDICTIONS_FILE} but no {RECORD_FILE}. Choose {_ELSEWHERE}")
        return {}
    replies = read_replies(folder)
    old, new = earlier.identity, record.identity
    changes = [
        f"{name} was {quote(old.get(name))} and is now {quote(new.get(name))}"
        for name in old | new
        if old.get(name) != new.get(name)
    ]
    if not changes and record.planned < earlier.planned:  # Samples are nested, so a limit may grow.
        changes.append(f"it covers {earlier.planned:,} questions, and {argument('limit')} cannot shrink it")
    if changes and (replies or (folder / BATCHES_FILE).exists()):
        raise InputError(
            f"{folder} holds a run with other settings: {'; '.join(changes)}. "
            f"Restore them to go on with it, or choose {_ELSEWHERE}"
        )
    return replies


class RunStore:
    """Safe to share between threads."""

    def __init__(
        self, file: IO[bytes], labels: Mapping[str, Any], replies: Mapping[str, Reply], sync: bool
    ) -> None:
        self.replies = dict(replies)
        self.failures: dict[str, str] = {}
        self._file, self._labels, self._sync = file, labels, sync
        self._lock = threading.Lock()

    def add(self, uid: str, reply: Reply) -> None:
        details = {name: value for name in _DETAILS if (value := getattr(reply, name)) is not None}
        row = {"uid": uid, "prediction": reply.text, **self._labels, **details}
        with self._lock, naming(Path(self._file.name)):
            self._file.write(json.dumps(row).encode() + b"\n")
            self._file.flush()
            self.replies[uid] = reply
            self.failures.pop(uid, None)
        if self._sync:
            os.fsync(self._file.fileno())


@contextmanager
def open_store(
    folder: Path, record: RunRecord, sync: bool = True, departures: Sequence[str] = (), wait: bool = False
) -> Iterator[RunStore]:
    """Each line names its dataset, model and departures, so that the file keeps them wherever it is sent."""
    labels = {"fingerprint": record.fingerprint, "model": record.model, "departures": list(departures)}
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder / ".lock").acquire(blocking=wait)
    except Timeout:
        raise InputError(f"another run is writing to {folder}. Wait for it, or choose {_ELSEWHERE}") from None
    with held:
        replies = resumable_replies(folder, record)
        earlier = read_record(folder)
        if earlier and earlier.identity == record.identity:
            record = replace(
                record, failures={u: why for u, why in earlier.failures.items() if u not in replies}
            )
        _write_record(folder, record)
        path = folder / PREDICTIONS_FILE
        with path.open("ab+") as file:
            file.truncate(whole := _read_lines(path)[1])
            file.seek(max(whole - 1, 0))
            if file.read(1) not in (b"", b"\n"):  # A whole reply that lost only its line end.
                file.write(b"\n")
            store = RunStore(file, labels, replies, sync)
            store.failures |= record.failures
            try:
                yield store
            finally:
                _write_record(folder, replace(record, failures=dict(store.failures)))


def _write_record(folder: Path, record: RunRecord) -> None:
    write_atomically(folder / RECORD_FILE, _FORMAT.text(asdict(record)))
