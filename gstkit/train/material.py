"""An export's media. A file is linked, and a video's frames are cut, once however many questions use it."""

import json
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from gstkit.data import DatasetFolder, Question
from gstkit.data.media import store_bytes
from gstkit.files import link_or_copy, write_atomically
from gstkit.run.prompts import Protocol, video_frames

_BATCH = 256  # Questions whose videos are decoded together: enough to fill the cores.
_CUTS = ".frames"


class Part(NamedTuple):
    kind: str  # text, image or video
    value: str  # The text, or a path within the folder.


@dataclass(frozen=True)
class Material:
    dataset: DatasetFolder
    folder: Path
    protocol: Protocol | None  # None leaves videos whole.

    def link(self, relative: str) -> str:
        link_or_copy(self.dataset.locate(relative).resolve(), self.folder / relative)
        return relative

    def prompts(self, questions: Iterable[Question]) -> Iterator[tuple[Question, list[Part]]]:
        """Each question with its prompt, whose files are by then in the folder."""
        remaining = iter(questions)
        pool = ThreadPoolExecutor()
        try:
            while batch := list(islice(remaining, _BATCH)):
                videos = {question.video for question in batch if question.video}
                shown = {video: pool.submit(self._video, video) for video in videos}
                for question in batch:
                    parts = []
                    for kind, value in question.prompt():
                        if kind == "video":
                            parts += shown[value].result()
                        else:
                            parts.append(Part(kind, value if kind == "text" else self.link(value)))
                    yield question, parts
        finally:
            pool.shutdown(cancel_futures=True)

    def _video(self, video: str) -> list[Part]:
        if self.protocol is None:
            return [Part("video", self.link(video))]
        # Written last, so an export that was interrupted decodes nothing twice.
        listing = self.folder / _CUTS / PurePosixPath(video).stem
        if not listing.exists():
            frames = video_frames(self.dataset, video, self.protocol)
            write_atomically(
                listing, json.dumps([store_bytes(self.folder, f.content, ".jpg") for f in frames])
            )
        return [Part("image", name) for name in json.loads(listing.read_bytes())]
