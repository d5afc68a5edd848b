"""A board's entries as they stand now. Other processes write to the same store."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace

from gstkit.board import ladder
from gstkit.board.entries import Entry
from gstkit.board.notes import Amendment, Hiding
from gstkit.board.store import Store
from gstkit.errors import InputError, quote


class Roster:
    def __init__(self, store: Store, on_rescored: Callable[[], None], is_laddered: bool) -> None:
        self._store, self._on_rescored, self._is_laddered = store, on_rescored, is_laddered
        self._released: dict[str, Entry] = {}
        self._lock = threading.Lock()
        self._serial = 0
        self._entries: dict[str, Entry] = {}

    def entries(self) -> dict[str, Entry]:
        with self._lock:
            news = self._store.entries_after(self._serial)
            for serial, entry in news:
                if entry.id in self._entries:
                    self._on_rescored()
                self._serial, self._entries[entry.id] = serial, entry
            if news and self._is_laddered:
                self._released = {entry.id: entry for entry in ladder.released(self._entries.values())}
            entries = dict(self._released if self._is_laddered else self._entries)
        for note in self._store.notes(Amendment):
            if note.name and note.entry in entries:
                entry = entries[note.entry]
                model = replace(entry.model, name=note.name)
                entries[entry.id] = replace(entry, submission=replace(entry.submission, model=model))
        return entries

    def pairs(self, on_global: Sequence[Entry], on_local: Sequence[Entry]) -> list[tuple[Entry, Entry]]:
        """Those that were paired outright. Of the rest, one owner's entries of one name pair in turn.

        The name that they came under counts too, so that renaming one does not part them.
        """
        free = {entry.id: entry for entry in sorted(on_local, key=_when)}
        stated = {note.entry: note.local for note in self._store.notes(Amendment) if note.local}
        partners = {entry: free[local] for entry, local in stated.items() if local in free}
        free = {key: entry for key, entry in free.items() if key not in stated.values()}
        for entry in sorted((each for each in on_global if each.id not in stated), key=_when):
            if own := next((key for key, local in free.items() if self._go_together(entry, local)), None):
                partners[entry.id] = free.pop(own)
        return [(entry, partners[entry.id]) for entry in on_global if entry.id in partners]

    def _go_together(self, first: Entry, second: Entry) -> bool:
        """The command has no sender: it is the operator's, and pairs with whatever has no account."""
        a, b = (self._entries[each.id].submission for each in (first, second))
        is_one_name = a.model.name == b.model.name or first.model.name == second.model.name
        return is_one_name and a.user == b.user and len({a.sender, b.sender} - {""}) <= 1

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


def _when(entry: Entry) -> str:
    return entry.submission.at
