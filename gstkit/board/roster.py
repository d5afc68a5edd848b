"""A board's entries as they stand now. Other processes write to the same store."""

import threading
from collections.abc import Callable

from gstkit.board.entries import Entry
from gstkit.board.notes import Hiding
from gstkit.board.store import Store
from gstkit.errors import InputError, quote


class Roster:
    def __init__(self, store: Store, on_rescored: Callable[[], None]) -> None:
        self._store, self._on_rescored = store, on_rescored
        self._lock = threading.Lock()
        self._serial = 0
        self._entries: dict[str, Entry] = {}

    def entries(self) -> dict[str, Entry]:
        with self._lock:
            for serial, entry in self._store.entries_after(self._serial):
                if entry.id in self._entries:
                    self._on_rescored()
                self._serial, self._entries[entry.id] = serial, entry
            return dict(self._entries)

    def entry(self, entry: str) -> Entry:
        if found := self.entries().get(entry):
            return found
        raise InputError(f"there is no entry {quote(entry)} on this board. `gst-bench board` lists the ids")

    def hidden(self) -> set[str]:
        latest = {note.entry: note.hidden for note in self._store.notes(Hiding)}
        return {entry for entry, hidden in latest.items() if hidden}

    def shown(self, config: str) -> list[Entry]:
        hidden = self.hidden()
        return [e for e in self.entries().values() if e.submission.config == config and e.id not in hidden]
