"""Whether a generated question's target is in the frames that a protocol shows."""

import json
from functools import lru_cache
from pathlib import Path

from gstkit.data import DatasetFolder, Question
from gstkit.prompts.protocol import Protocol


def shown_sightings(dataset: DatasetFolder, question: Question, protocol: Protocol) -> list[list[int]] | None:
    """Those of the target's runs of frames that hold a shown frame. None where that cannot be known."""
    truth = question.truth or {}
    if not question.video or "target_frames" not in truth or protocol.blind or protocol.video == "native":
        return None
    shown = protocol.indices(_frames_of(dataset.locate(truth["route"])))
    return [run for run in truth["target_frames"] if any(run[0] <= frame <= run[1] for frame in shown)]


@lru_cache(64)
def _frames_of(route: Path) -> int:
    return len(json.loads(route.read_bytes()))
