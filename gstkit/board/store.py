"""One dataset's share of a board's SQLite file. Safe across threads, processes and `kill -9`."""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import asdict, astuple
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from gstkit.board.entries import Entry, Submission
from gstkit.board.notes import TABLES, Amendment, Attempt, Hiding, Note, Verdict
from gstkit.errors import InputError
from gstkit.scoring import Scores

SCHEMA_VERSION = 2
_APPLICATION_ID = int.from_bytes(b"GSTB")
_PATIENCE_S = 60

Marks = NDArray[np.float64]  # Each question's score from 0 to 1, in the order of the uids.
_N = TypeVar("_N", Attempt, Verdict, Hiding, Amendment)

_SCHEMA = f"""
BEGIN;
CREATE TABLE submissions (
    id TEXT PRIMARY KEY, fingerprint TEXT, sender TEXT, at TEXT, details TEXT, replies BLOB);
CREATE INDEX by_sender ON submissions (sender, at);
-- Scoring again gives a row a new serial, which is how a running server notices.
CREATE TABLE scores (serial INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, summary TEXT, marks BLOB);
CREATE TABLE attempts (
    fingerprint TEXT, config TEXT, uid TEXT, visitor TEXT, reply TEXT, at TEXT,
    PRIMARY KEY (fingerprint, visitor, config, uid));
CREATE TABLE verdicts (
    fingerprint TEXT, config TEXT, uid TEXT, reviewer TEXT, target_identified BOOLEAN, view_located BOOLEAN,
    at TEXT, PRIMARY KEY (fingerprint, reviewer, config, uid, at));
CREATE TABLE hidings (fingerprint TEXT, entry TEXT, hidden BOOLEAN, at TEXT, PRIMARY KEY (entry, at));
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = 1;
COMMIT;
"""
_TO_VERSION_2 = """
BEGIN;
CREATE TABLE amendments (fingerprint TEXT, entry TEXT, name TEXT, local TEXT, at TEXT, PRIMARY KEY (entry,
at)); PRAGMA user_version = 2;
COMMIT;
"""


class Store:
    def __init__(self, folder: Path, fingerprint: str) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.path = folder / "board.sqlite"
        self._fingerprint = fingerprint
        with self.turn(), self._transaction() as db:
            if not db.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
                db.execute("PRAGMA journal_mode = WAL")
                db.executescript(_SCHEMA)
            if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
                raise InputError(f"{self.path} is not a gst-bench board. Name another folder")
            if (version := db.execute("PRAGMA user_version").fetchone()[0]) > SCHEMA_VERSION:
                raise InputError(
                    f"{self.path} has schema version {version}; this release reads {SCHEMA_VERSION}. "
                    "Upgrade gst-bench"
                )
            if version == 1:
                db.executescript(_TO_VERSION_2)

    def turn(self) -> FileLock:
        """Held from checking a submission to storing it. Readers and notes do not wait for it."""
        return FileLock(self.path.with_suffix(".lock"))

    def add(self, entry: Entry, replies: Mapping[str, str], marks: Marks) -> None:
        s = entry.submission
        row = (
            s.id,
            s.fingerprint,
            s.sender,
            s.at,
            json.dumps(asdict(s)),
            _pack(json.dumps(replies).encode()),
        )
        with self._transaction() as db:
            db.execute("INSERT OR IGNORE INTO submissions VALUES (?, ?, ?, ?, ?, ?)", row)
            db.execute(
                "REPLACE INTO scores (id, summary, marks) VALUES (?, ?, ?)",
                (s.id, json.dumps(asdict(entry.scores)), _pack(marks.astype("<f8").tobytes())),
            )

    def entries_after(self, serial: int) -> list[tuple[int, Entry]]:
        rows = self._select(
            "SELECT serial, details, summary FROM scores CROSS JOIN submissions USING (id) "
            "WHERE serial > ? AND fingerprint = ? ORDER BY serial",
            serial,
            self._fingerprint,
        )
        return [
            (
                number,
                Entry(Submission.from_dict(json.loads(details)), Scores.from_stored(json.loads(summary))),
            )
            for number, details, summary in rows
        ]

    def has(self, entry: str) -> bool:
        return bool(self._select("SELECT 1 FROM submissions WHERE id = ?", entry))

    def replies(self, entry: str) -> dict[str, str]:
        [(packed,)] = self._select("SELECT replies FROM submissions WHERE id = ?", entry)
        return json.loads(zlib.decompress(packed))

    def marks(self, entry: str) -> Marks:
        [(packed,)] = self._select("SELECT marks FROM scores WHERE id = ?", entry)
        return np.frombuffer(zlib.decompress(packed), "<f8")

    def sent_since(self, sender: str, moment: str) -> int:
        query = "SELECT count(*) FROM submissions WHERE sender = ? AND at >= ? AND fingerprint = ?"
        return self._select(query, sender, moment, self._fingerprint)[0][0]

    def note(self, notes: Iterable[Note]) -> int:
        """Store these, and return how many were new."""
        with self._transaction() as db:
            for note in notes:
                row = (self._fingerprint, *astuple(note))
                db.execute(
                    f"INSERT OR IGNORE INTO {TABLES[type(note)]} VALUES ({','.join('?' * len(row))})", row
                )
            return db.total_changes

    def notes(self, kind: type[_N], **equal: str) -> list[_N]:
        """Oldest first."""
        conditions = "".join(f" AND {column} = ?" for column in equal)
        query = f"SELECT * FROM {TABLES[kind]} WHERE fingerprint = ?{conditions} ORDER BY at"
        return [kind(*row[1:]) for row in self._select(query, self._fingerprint, *equal.values())]

    def count(self, kind: type[Note]) -> int:
        query = f"SELECT count(*) FROM {TABLES[kind]} WHERE fingerprint = ?"
        return self._select(query, self._fingerprint)[0][0]

    def _select(self, query: str, *values: object) -> list[Any]:
        with self._transaction() as db:
            return db.execute(query, values).fetchall()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=_PATIENCE_S)) as db, db:
                db.execute("PRAGMA synchronous = FULL")
                yield db
        except sqlite3.DatabaseError as error:
            raise InputError(
                f"the board's store {self.path} cannot be used ({error}), so nothing was changed. "
                "Check the disk, or restore the file from a copy"
            ) from error


def _pack(content: bytes) -> bytes:
    return zlib.compress(content, 1)
