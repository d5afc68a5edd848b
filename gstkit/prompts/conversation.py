"""From a question to its prompt, in the published order, and from a prompt to each service's layout."""

import os
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import Any

from gstkit.data import DatasetFolder, Question
from gstkit.prompts.media import Picture, Video, picture
from gstkit.prompts.protocol import Protocol
from gstkit.prompts.wording import worded
from gstkit.scoring import Options
from gstkit.tasks import TASKS, Task, benchmark_of

# A video's JPEG frames take about 3 MB, so these two limits keep memory flat on any machine.
_MOST_DECODERS = 8
_KEPT_VIDEOS = 16

Piece = str | Picture | Video


@dataclass(frozen=True)
class Prompt:
    """All that a back end may know of a question. It holds no answer."""

    uid: str
    task: Task
    parts: tuple[Piece, ...]
    options: Options | None = None  # The options of a question that has them as text. `parts` shows them.
    own_system: str | None = None  # In place of the benchmark's. Empty text stands for none.
    sample: int = 1  # Which of several replies to this question is wanted.

    @property
    def system(self) -> str | None:
        return benchmark_of(self.task.name).asking.system if self.own_system is None else self.own_system

    @property
    def video(self) -> Video | None:
        return next((part for part in self.parts if isinstance(part, Video)), None)

    def texts_and_pictures(self) -> list[str | Picture]:
        """The parts, with the sampled frames in the place of the video."""
        parts: list[str | Picture] = []
        for part in self.parts:
            parts += part.frames() if isinstance(part, Video) else [part]
        return _labelled(parts) if self.video and self.video.protocol.video == "labelled" else parts

    def with_frames(self) -> "Prompt":
        """The prompt as it is sent. Its video stays one only where the protocol sends the file itself."""
        if self.video and self.video.protocol.video == "native":
            return self
        return replace(self, parts=tuple(self.texts_and_pictures()))

    def openai_messages(self) -> list[dict[str, Any]]:
        """The prompt in the layout of Chat Completions, with pictures as data URLs."""
        opening = [{"role": "system", "content": self.system}] if self.system else []
        return [*opening, {"role": "user", "content": list(map(_openai_part, self.with_frames().parts))}]

    def chat_messages(self) -> list[dict[str, Any]]:
        """The prompt in the layout of transformers' chat templates, with pictures as PIL images."""
        opening = [{"role": "system", "content": [_chat_part(self.system)]}] if self.system else []
        return [*opening, {"role": "user", "content": list(map(_chat_part, self.with_frames().parts))}]


def _labelled(parts: list[str | Picture]) -> list[str | Picture]:
    """Each frame and each other picture with its number, as InternVL was given them."""
    labelled: list[str | Picture] = []
    frames, others = count(1), count(1)
    for part in parts:
        if isinstance(part, str):
            labelled.append(part)
        else:
            label = f"Image-{next(others)}: " if part.frame is None else f"Frame{next(frames)}: "
            labelled += [label, part, "\n"]
    return labelled


def _openai_part(part: Any) -> dict[str, Any]:
    if isinstance(part, Video):
        return {"type": "video_url", "video_url": {"url": part.data_url}}
    if isinstance(part, str):
        return {"type": "text", "text": part}
    return {"type": "image_url", "image_url": {"url": part.data_url}}


def _chat_part(part: Any) -> dict[str, Any]:
    if isinstance(part, Video):
        return {"type": "video", "video": [frame.image() for frame in part.frames()]}
    return (
        {"type": "text", "text": part} if isinstance(part, str) else {"type": "image", "image": part.image()}
    )


def make_prompt(dataset: DatasetFolder, question: Question, protocol: Protocol | None = None) -> Prompt:
    """One question's prompt. Its video stays a `Video`, which the next question on that video shares."""
    protocol = (protocol or Protocol()).for_dataset(dataset)
    return _assemble(dataset, question, protocol, _video(dataset, question, protocol))


def text_prompt(question: Question) -> Prompt:
    """The prompt for a back end that looks at no picture."""
    return Prompt(question.uid, TASKS[question.task], tuple(filter(None, question.texts)), question.options)


def by_video(questions: Iterable[Question]) -> list[list[Question]]:
    """Questions that begin alike stand together, so that a provider's prefix cache serves all but one."""
    groups: dict[str, list[Question]] = {}
    for question in questions:
        groups.setdefault(question.video or question.uid, []).append(question)
    return [sorted(group, key=lambda question: question.texts[:1]) for group in groups.values()]


def prepare_prompts(
    dataset: DatasetFolder, questions: Iterable[Question], protocol: Protocol | None = None, ahead: int = 0
) -> Generator[Prompt, None, None]:
    """A prompt for each question, ready to send and grouped by video.

    Threads decode a few videos in advance, and more if these have fewer than `ahead` questions.
    """
    settled = (protocol or Protocol()).for_dataset(dataset)
    decoders = min(os.cpu_count() or 1, _MOST_DECODERS)
    queue: deque[tuple[int, Future[list[Prompt]]]] = deque()

    def prepare(group: list[Question]) -> list[Prompt]:
        video = _video(dataset, group[0], settled)
        return [_assemble(dataset, question, settled, video).with_frames() for question in group]

    def is_far_enough_ahead() -> bool:
        behind_the_oldest = sum(size for size, _ in queue) - queue[0][0]
        return len(queue) > 2 * decoders and behind_the_oldest >= ahead

    pool = ThreadPoolExecutor(decoders, "decode")
    try:
        for group in by_video(questions):
            queue.append((len(group), pool.submit(prepare, group)))
            while is_far_enough_ahead():
                yield from queue.popleft()[1].result()
        while queue:
            yield from queue.popleft()[1].result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _assemble(dataset: DatasetFolder, question: Question, protocol: Protocol, video: Video | None) -> Prompt:
    parts: list[Piece] = []
    withheld = _withheld_pictures(dataset, question, protocol)
    pictures = count()
    for kind, value in worded(question, protocol).prompt():
        if kind == "text":
            parts.append(value)
        elif kind == "video":
            parts += [video] if video else []
        elif next(pictures) not in withheld:
            parts.append(picture(dataset, value))
    if protocol.oracle:
        from gstkit.prompts.oracle import oracle_parts  # The renderer is slow to load.

        parts[:0] = oracle_parts(dataset, question, protocol.oracle)
    if protocol.instruction:
        parts.append(f"\n{protocol.instruction}")
    return Prompt(question.uid, TASKS[question.task], tuple(parts), question.options, protocol.system)


def _withheld_pictures(dataset: DatasetFolder, question: Question, protocol: Protocol) -> range:
    if protocol.blind and not dataset.benchmark.has_video:
        return range(len(question.images))
    return range(1, len(question.images) - 1) if protocol.no_bridges else range(0)


def _video(dataset: DatasetFolder, question: Question, protocol: Protocol) -> Video | None:
    if question.video is None or protocol.blind:
        return None
    return _recent_video(dataset.locate(question.video).absolute(), question.video, protocol)


@lru_cache(_KEPT_VIDEOS)
def _recent_video(path: Path, source: str, protocol: Protocol) -> Video:
    return Video(path, source, protocol)
