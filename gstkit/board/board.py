"""The boards of one dataset: one for each of its test configs.

`Board` is the way in, and hands each job on: `intake` checks a file, `key` holds the answers, `ledger`
writes, `roster` knows the entries, and `analysis` ranks and compares them.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial
from os import PathLike
from pathlib import Path
from typing import Any

from tqdm import tqdm

from gstkit.board import ladder
from gstkit.board.analysis import Analysis
from gstkit.board.archive import Archive
from gstkit.board.entries import Entrant, Entry, Submission, checked_name, entry_id, now
from gstkit.board.intake import Preview, checked, preview_of, replies_by_uid
from gstkit.board.key import AnswerKey
from gstkit.board.ledger import Ledger
from gstkit.board.notes import Amendment, Attempt, Hiding, Verdict
from gstkit.board.ranking import Standing
from gstkit.board.roster import Roster
from gstkit.board.store import Marks, Store
from gstkit.data import DatasetFolder, Predictions, open_dataset
from gstkit.data.halves import other_half
from gstkit.errors import InputError
from gstkit.run.results import Source, grade_run
from gstkit.scoring import Grade, Scores
from gstkit.scoring.diagnosis import Diagnosis
from gstkit.scoring.reading import CutOff
from gstkit.tasks import BENCH, LOCAL

DEFAULT_FOLDER = "gst-bench-board"


@dataclass(frozen=True)
class Receipt:
    entry: Entry
    new: bool  # False if these replies were on the board already.
    rank: int | None

    def as_dict(self) -> dict[str, Any]:
        return {"new": self.new, "rank": self.rank, **self.entry.as_dict()}


class Board:
    def __init__(
        self, dataset: DatasetFolder, store: Store, archive: Archive | None = None, *, exact: bool = False
    ) -> None:
        """With hidden answers, scores go through `ladder`, unless the operator asks for `exact` ones."""
        self.dataset, self.store, self.archive = dataset, store, archive
        self.is_laddered = self.hides_answers and not exact
        fewest = 2 if self.hides_answers else 1  # A task of one question would show that question's score.
        self.configs = [
            name
            for name, record in dataset.manifest.configs.items()
            if record.split == "test" and min(record.tasks.values()) >= fewest
        ]
        self._key = cache(partial(AnswerKey, dataset))
        self._ledger = Ledger(store, archive)
        self._roster = Roster(store, self._analyse_afresh, self.is_laddered)
        self._analyse_afresh()
        # An entry's replies never change, and can be large.
        self.replies = lru_cache(4)(store.replies)

    @property
    def hides_answers(self) -> bool:
        return self.dataset.manifest.answers != "included"

    def preview(self, predictions: Source, config: str | None = None) -> Preview:
        """What `submit` would make of a file. Stores nothing."""
        graded = checked(predictions, self.dataset, config, self.configs)
        return preview_of(graded, self._key(graded.config))

    def submit(
        self,
        predictions: Source,
        model: Entrant,
        config: str | None = None,
        *,
        user: str = "",
        sender: str = "",
        daily_limit: int | None = None,
    ) -> Receipt:
        """Score a file and put it on its config's board. When this returns, the entry is safe."""
        graded = checked(predictions, self.dataset, config, self.configs)
        config, fingerprint, key = graded.config, self.dataset.fingerprint, self._key(graded.config)
        replies = replies_by_uid(graded, key.uids)
        name, scores = entry_id(fingerprint, config, replies), graded.scores_in(key.context)
        with self.store.turn():
            if new := name not in self.entries():
                if daily_limit is not None and self.store.sent_since(sender, now()[:10]) >= daily_limit:
                    raise InputError(
                        f"you have reached the limit of {daily_limit} submissions a day. "
                        "It starts again at 00:00 UTC"
                    )
                cut_off = tuple(uid for uid, reply in replies.items() if isinstance(reply, CutOff))
                submission = Submission(
                    name, fingerprint, config, model, user, sender, now(), graded.provenance, cut_off
                )
                self._ledger.add(Entry(submission, scores), replies, key.marks_of(graded.grades))
        standing = next((s for s in self.standings(config) if s.entry.id == name), None)
        if standing is None:
            raise InputError(f"these replies are entry {name}, which the board's operator has hidden")
        return Receipt(standing.entry, new, standing.rank)

    def entries(self) -> dict[str, Entry]:
        """Of every config, by id, the hidden ones too."""
        return self._roster.entries()

    def hidden(self) -> set[str]:
        return self._roster.hidden()

    def standings(self, config: str | None = None) -> list[Standing]:
        """A config's board from the top, with the incomplete entries last."""
        config = self.dataset.config_name(config)
        shown = self._roster.shown(config)
        if not shown or self.dataset.manifest.answers == "withheld":
            return []
        return ladder.standings(shown) if self.is_laddered else self._analysis.standings(config, shown)

    def compare(self, first: Entry, second: Entry) -> Scores:
        """`first` minus `second`, paired by question."""
        if self.is_laddered:
            return ladder.difference(first, second)
        gap = self._analysis.compare(first.submission.config, first.id, second.id)
        return replace(gap, withheld=first.scores.withheld or second.scores.withheld)

    def marks(self, entry: Entry, uids: Sequence[str]) -> Marks:
        """The entry's scores on these questions, from 0 to 1."""
        key = self._key(entry.submission.config)
        return key.in_row_order(self.store.marks(entry.id))[[key.row_of[uid] for uid in uids]]

    def local_pairs(self) -> list[tuple[Entry, Entry]]:
        """Each complete Global entry, from the top, with its Local partner."""
        if not {BENCH.name, LOCAL.name} <= set(self.configs):
            return []
        on_global, on_local = ([s.entry for s in self.standings(c.name) if s.rank] for c in (BENCH, LOCAL))
        return self._roster.pairs(on_global, on_local)

    def pair(self, on_global: str, on_local: str) -> None:
        """Say which Local entry is of the same model as a Global one."""
        configs = [self._roster.entry(entry).submission.config for entry in (on_global, on_local)]
        if configs != [BENCH.name, LOCAL.name]:
            raise InputError(f"a pair is an entry on {BENCH.name}, and then one on {LOCAL.name}")
        self._ledger.note_now(Amendment(on_global, None, on_local, now()))

    def rename(self, entry: str, name: str) -> Entry:
        self._ledger.note_now(
            Amendment(self._roster.entry(entry).id, checked_name(name, "the model"), None, now())
        )
        return self._roster.entry(entry)

    def diagnose(self, on_global: Entry, on_local: Entry) -> Diagnosis | None:
        """None where the set has too few Local questions, or its scores go through the ladder."""
        return None if self.is_laddered else self._analysis.diagnose(on_global.id, on_local.id)

    def grade(self, config: str, uid: str, reply: str | None) -> Grade:
        return self._key(config).grade(uid, reply)

    def hide(self, entry: str, hidden: bool = True) -> Entry:
        found = self._roster.entry(entry)
        self._ledger.note_now(Hiding(entry, hidden, now()))
        return found

    def rescore(self) -> Iterator[tuple[Entry, Entry]]:
        """Score every entry again from its raw replies. Yields each as it was and as it is."""
        for entry in tqdm(self.entries().values(), "Scoring", unit=" entries", disable=None, leave=False):
            self._enter(entry.submission, self.store.replies(entry.id))
            yield entry, self._roster.entry(entry.id)

    def note(self, note: Attempt | Verdict) -> None:
        """Store a note now. It reaches the archive with the next `sync`."""
        self._ledger.note_soon(note)

    def sync(self) -> None:
        """Send the waiting notes to the archive, and take in whatever it has that the store lacks."""
        self._ledger.send()
        self._ledger.receive(self._enter)

    def _analyse_afresh(self) -> None:
        self._analysis = Analysis(self.dataset, self.store, self._key)

    def _enter(self, submission: Submission, replies: Mapping[str, str]) -> None:
        replies = {**replies, **{uid: CutOff(replies[uid]) for uid in submission.cut_off}}
        key, graded = (
            self._key(submission.config),
            grade_run(Predictions.of(replies), self.dataset, submission.config),
        )
        entry = Entry(submission, replace(graded, provenance=submission.provenance).scores_in(key.context))
        self.store.add(entry, replies, key.marks_of(graded.grades))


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
        raise InputError(f"the board's folder {place} is inside the dataset's. Name another folder")
    board = Board(
        dataset, Store(place, dataset.fingerprint), Archive(archive, dataset.fingerprint) if archive else None
    )
    board.sync()
    return board
