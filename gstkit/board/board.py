"""The boards of one dataset: one for each of its test configs."""

import threading
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from operator import attrgetter
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from gstkit.board.archive import Archive
from gstkit.board.entries import Entry, Model, Submission, entry_id, now
from gstkit.board.notes import Attempt, Hiding, Verdict
from gstkit.board.ranking import Ranking, Standing
from gstkit.board.store import Marks, Store
from gstkit.data import DatasetFolder, Predictions, open_dataset, read_predictions
from gstkit.data.halves import other_half
from gstkit.errors import InputError, name_some, quote
from gstkit.report import Diagnosis, diagnose_local
from gstkit.scoring import Grade, Scores, grade, grade_all, summarise
from gstkit.tasks import BENCH, LOCAL

DEFAULT_FOLDER = "gst-bench-board"
_EXAMPLES = 5

_Source = Predictions | str | PathLike[str]


@dataclass(frozen=True)
class Preview:
    config: str
    questions: int
    missing: int
    unreadable: int
    unreadable_examples: dict[str, str]  # uid -> reply
    scores: Scores | None  # None where the answers are hidden.

    def as_dict(self) -> dict[str, Any]:
        return vars(self) | {"scores": self.scores and self.scores.as_dict()}


@dataclass(frozen=True)
class Receipt:
    entry: Entry
    new: bool  # False if these replies were on the board already.
    rank: int | None

    def as_dict(self) -> dict[str, Any]:
        return {"new": self.new, "rank": self.rank, **self.entry.as_dict()}


@dataclass(frozen=True)
class _Key:
    """A config's answers, in the order of their uids: a fingerprint does not fix the order of rows."""

    place: dict[str, int]
    answers: list[str | None]
    blank: list[Grade]
    rows: list[int]  # The place of each of the dataset's rows.


class Board:
    def __init__(self, dataset: DatasetFolder, store: Store, archive: Archive | None = None) -> None:
        self.dataset, self.store, self.archive = dataset, store, archive
        fewest = 2 if self.hides_answers else 1  # A task of one question would show that question's score.
        self.configs = [
            name
            for name, record in dataset.manifest.configs.items()
            if record.split == "test" and min(record.tasks.values()) >= fewest
        ]
        self._lock = threading.RLock()
        self._serial = 0
        self._entries: dict[str, Entry] = {}
        self._rankings: dict[str, Ranking] = {}
        self._unsent: list[Attempt | Verdict] = []
        self._key = cache(self._read_key)
        self._diagnosed = lru_cache(64)(self._diagnose)
        self._compared = lru_cache(256)(self._compare)
        # An entry's replies never change, and can be large.
        self.replies = lru_cache(4)(store.replies)

    @property
    def hides_answers(self) -> bool:
        return self.dataset.manifest.answers != "included"

    def preview(self, predictions: _Source, config: str | None = None) -> Preview:
        """What `submit` would make of a file. Stores nothing."""
        config, replies, grades = self._check(predictions, config)
        statuses = Counter(g.status for g in grades)
        unreadable = [
            u for u, g in zip(self._key(config).place, grades, strict=True) if g.status == "unreadable"
        ]
        return Preview(
            config,
            len(grades) - statuses["skipped"],
            statuses["missing"],
            statuses["unreadable"],
            {uid: replies[uid][-200:] for uid in unreadable[:_EXAMPLES]},
            None if self.hides_answers else summarise(grades),
        )

    def submit(
        self,
        predictions: _Source,
        model: Model,
        config: str | None = None,
        *,
        user: str = "",
        sender: str = "",
        daily_limit: int | None = None,
    ) -> Receipt:
        """Score a file and put it on its config's board. When this returns, the entry is safe."""
        config, replies, grades = self._check(predictions, config)
        fingerprint = self.dataset.fingerprint
        name, scores = entry_id(fingerprint, config, replies), summarise(grades)
        with self.store.turn():
            entry = self.entries().get(name)
            new = entry is None
            if entry is None:
                if daily_limit is not None and self.store.sent_since(sender, now()[:10]) >= daily_limit:
                    raise InputError(
                        f"you have reached the limit of {daily_limit} submissions a day. "
                        "It starts again at 00:00 UTC"
                    )
                entry = Entry(Submission(name, fingerprint, config, model, user, sender, now()), scores)
                if self.archive:
                    self.archive.add_submission(entry.submission, replies)
                self.store.add(entry, replies, _marks(grades))
        standing = next((s for s in self.standings(config) if s.entry.id == name), None)
        if standing is None:
            raise InputError(f"these replies are entry {name}, which the board's operator has hidden")
        return Receipt(entry, new, standing.rank)

    def entries(self) -> dict[str, Entry]:
        """Of every config, by id, the hidden ones too."""
        with self._lock:
            for serial, entry in self.store.entries_after(self._serial):
                if entry.id in self._entries:  # It has been scored again.
                    self._rankings.clear()
                    self._compared.cache_clear()
                    self._diagnosed.cache_clear()
                self._serial, self._entries[entry.id] = serial, entry
            return dict(self._entries)

    def hidden(self) -> set[str]:
        latest = {note.entry: note.hidden for note in self.store.notes(Hiding)}
        return {entry for entry, hidden in latest.items() if hidden}

    def standings(self, config: str | None = None) -> list[Standing]:
        """A config's board from the top, with the incomplete entries last."""
        config, hidden = self.dataset.config_name(config), self.hidden()
        with self._lock:
            shown = [
                e for e in self.entries().values() if e.submission.config == config and e.id not in hidden
            ]
            if not shown or self.dataset.manifest.answers == "withheld":
                return []
            if config not in self._rankings:
                self._rankings[config] = Ranking(self._key(config).blank, self.store.marks)
            return self._rankings[config].standings(shown)

    def compare(self, first: Entry, second: Entry) -> Scores:
        """`first` minus `second`, paired by question."""
        gap = self._compared(first.submission.config, first.id, second.id)
        return replace(gap, withheld=first.scores.withheld or second.scores.withheld)

    def marks(self, entry: Entry, uids: Sequence[str]) -> Marks:
        """The entry's scores on these questions, from 0 to 1."""
        place = self._key(entry.submission.config).place
        return self.store.marks(entry.id)[[place[uid] for uid in uids]]

    def local_pairs(self) -> list[tuple[Entry, Entry]]:
        """Each complete Global entry, from the top, with the latest Local one of its name and sender."""
        if not {BENCH.name, LOCAL.name} <= set(self.configs):
            return []
        on_global, on_local = ([s.entry for s in self.standings(c.name) if s.rank] for c in (BENCH, LOCAL))
        owner = attrgetter("model.name", "submission.sender")
        partners = {owner(entry): entry for entry in sorted(on_local, key=attrgetter("submission.at"))}
        return [(entry, partners[owner(entry)]) for entry in on_global if owner(entry) in partners]

    def diagnose(self, on_global: Entry, on_local: Entry) -> Diagnosis | None:
        """None where the set has too few Local questions."""
        return self._diagnosed(on_global.id, on_local.id)

    def grade(self, config: str, uid: str, reply: str | None) -> Grade:
        key = self._key(config)
        blank = key.blank[key.place[uid]]
        return grade(
            blank.task.name, key.answers[key.place[uid]], reply, scene=blank.scene, options=blank.options
        )

    def hide(self, entry: str, hidden: bool = True) -> Entry:
        found = self.entries().get(entry)
        if found is None:
            raise InputError(
                f"there is no entry {quote(entry)} on this board. `gst-bench board` lists the ids"
            )
        note = Hiding(entry, hidden, now())
        if self.archive:
            self.archive.add_notes([note])
        self.store.note([note])
        return found

    def rescore(self) -> Iterator[tuple[Entry, Entry]]:
        """Score every entry again from its raw replies. Yields each as it was and as it is."""
        for entry in tqdm(self.entries().values(), "Scoring", unit=" entries", disable=None, leave=False):
            yield entry, self._enter(entry.submission, self.store.replies(entry.id))

    def note(self, note: Attempt | Verdict) -> None:
        """These reach the archive with the next `sync`: a commit for each would pass the Hub's limits."""
        if self.store.note([note]) and self.archive:
            self._unsent.append(note)

    def sync(self) -> None:
        """Send the waiting notes to the archive, and take in whatever it has that the store lacks."""
        if not self.archive:
            return
        with self.store.turn():
            if waiting := self._unsent[:]:
                self.archive.add_notes(waiting)
                del self._unsent[: len(waiting)]
        known = self.entries()
        for item in self.archive.news():
            if isinstance(item, list):
                self.store.note(item)
            elif item[0].id not in known:
                self._enter(*item)

    def _compare(self, config: str, first: str, second: str) -> Scores:
        return summarise(self._marked(config, self.store.marks(first) - self.store.marks(second)))

    def _diagnose(self, on_global: str, on_local: str) -> Diagnosis | None:
        def grades(entry: str, config: str) -> list[Grade]:
            key = self._key(config)
            marked = self._marked(config, self.store.marks(entry))
            return [marked[place] for place in key.rows]

        try:
            found = diagnose_local(grades(on_global, BENCH.name), grades(on_local, LOCAL.name), self.dataset)
        except InputError:
            return None
        # Its Global column covers only a part of a task, which may be a single question.
        return None if self.hides_answers and any(row.global_.n < 2 for row in found.rows) else found

    def _marked(self, config: str, marks: Marks) -> list[Grade]:
        """Grades with these scores, which spares reading the replies again."""
        return [
            g if g.status == "skipped" else Grade(g.task, g.scene, g.answer, None, mark, "read", g.options)
            for g, mark in zip(self._key(config).blank, marks.tolist(), strict=True)
        ]

    def _enter(self, submission: Submission, replies: Mapping[str, str]) -> Entry:
        grades = self._grade_all(submission.config, replies)
        entry = Entry(submission, summarise(grades))
        self.store.add(entry, replies, _marks(grades))
        return entry

    def _check(self, source: _Source, config: str | None) -> tuple[str, dict[str, str], list[Grade]]:
        predictions = source if isinstance(source, Predictions) else read_predictions(source)
        config = self.dataset.config_name(config) if config else self.dataset.config_for(predictions)
        if config not in self.configs:
            raise InputError(
                f"{config} has no board: it is for training, or has too few questions to keep each one's "
                "score hidden. Submit another config's predictions"
            )
        uids = self.dataset.columns(["uid"], config)["uid"]
        matched = zip(uids, self.dataset.replies(predictions, config), strict=True)
        replies = {uid: reply for uid, reply in matched if reply is not None}
        if not replies:
            raise InputError(f"{predictions.name} has no reply to any question. Fill in its predictions")
        grades = self._grade_all(config, replies)
        if self.hides_answers:
            _refuse_lone_replies(grades, predictions.name)
        return config, replies, grades

    def _grade_all(self, config: str, replies: Mapping[str, str]) -> list[Grade]:
        key = self._key(config)
        tasks, scenes = [g.task.name for g in key.blank], [g.scene for g in key.blank]
        in_order = [replies.get(uid) for uid in key.place]
        return grade_all(tasks, key.answers, in_order, scenes, options=[g.options for g in key.blank])

    def _read_key(self, config: str) -> _Key:
        blank = self.dataset.grade(Predictions.of({}), config)
        rows = self.dataset.columns(["uid", "answer"], config)
        order = sorted(range(len(blank)), key=rows["uid"].__getitem__)
        return _Key(
            {rows["uid"][row]: place for place, row in enumerate(order)},
            [rows["answer"][row] for row in order],
            [blank[row] for row in order],
            np.argsort(order).tolist(),
        )


def _marks(grades: Sequence[Grade]) -> Marks:
    return np.array([g.score for g in grades])


def _refuse_lone_replies(grades: Sequence[Grade], name: str) -> None:
    asked = Counter(g.task.name for g in grades)
    read = Counter(g.task.name for g in grades if g.status == "read")
    if lone := [task for task, count in read.items() if count == 1 < asked[task]]:
        raise InputError(
            f"{name} has a single readable reply in {name_some(lone)}. The answers are hidden, and the "
            "task's score would be that question's. Answer more of the task, or none of it"
        )


def open_board(
    data: DatasetFolder | str | PathLike[str] = "gst-bench",
    folder: str | PathLike[str] | None = None,
    archive: str | None = None,
) -> Board:
    """A dataset's boards, stored in `folder`: by default `gst-bench-board` beside the dataset.

    The public half of a secret set stands for its private half, if that is beside it.
    With `archive`, a Hub dataset's id, the board is rebuilt from it and every submission goes there first.
    """
    dataset = data if isinstance(data, DatasetFolder) else open_dataset(data)
    if dataset.manifest.answers == "withheld":
        dataset = other_half(dataset) or dataset
    home = dataset.path.resolve()
    place = home.parent / DEFAULT_FOLDER if folder is None else Path(folder)
    if place.resolve().is_relative_to(home):
        raise InputError(f"the board's folder {place} is inside the dataset's. Name another with --board")
    board = Board(
        dataset, Store(place, dataset.fingerprint), Archive(archive, dataset.fingerprint) if archive else None
    )
    board.sync()
    return board
