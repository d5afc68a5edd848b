"""The hash that says which questions a score was made on."""

import hashlib
import json
from collections.abc import Mapping

from gstkit.data.manifest import ConfigRecord
from gstkit.data.rows import Question

# What a question's part of the fingerprint is made from. Rows without options may lack the last two.
FINGERPRINT_COLUMNS = (
    "uid",
    "task",
    "scene",
    "texts",
    "video",
    "images",
    "answer",
    "options",
    "multi_select",
)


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
