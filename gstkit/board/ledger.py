"""Where a board writes: to its archive, if it has one, and then to its store."""

from collections.abc import Callable, Mapping

from gstkit.board.archive import Archive
from gstkit.board.entries import Entry, Submission
from gstkit.board.notes import Note
from gstkit.board.store import Marks, Store


class Ledger:
    def __init__(self, store: Store, archive: Archive | None) -> None:
        self._store, self._archive = store, archive
        self._unsent: list[Note] = []

    def add(self, entry: Entry, replies: Mapping[str, str], marks: Marks) -> None:
        if self._archive:
            self._archive.add_submission(entry.submission, replies)
        self._store.add(entry, replies, marks)

    def note_now(self, note: Note) -> None:
        if self._archive:
            self._archive.add_notes([note])
        self._store.note([note])

    def note_soon(self, note: Note) -> None:
        """The archive gets it with the next `send`: a commit for each would pass the Hub's limits."""
        if self._store.note([note]) and self._archive:
            self._unsent.append(note)

    def send(self) -> None:
        with self._store.turn():
            if self._archive and (waiting := self._unsent[:]):
                self._archive.add_notes(waiting)
                del self._unsent[: len(waiting)]

    def receive(self, enter: Callable[[Submission, Mapping[str, str]], object]) -> None:
        """Take in whatever the archive has that the store lacks. `enter` scores and stores a submission."""
        for item in self._archive.news() if self._archive else ():
            if isinstance(item, list):
                self._store.note(item)
            elif not self._store.has(item[0].id):
                enter(*item)
