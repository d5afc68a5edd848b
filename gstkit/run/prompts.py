"""From questions to prompts: the published frames and order, with each video decoded once."""

import base64
import hashlib
import io
import os
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from PIL import Image

from gstkit.data import DatasetFolder, Question
from gstkit.data.frames import (
    PROTOCOL_FRAMES,
    chat_messages,
    count_frames,
    decode_images,
    frame_indices,
    read_image,
)
from gstkit.errors import InputError
from gstkit.tasks import TASKS, Task

JPEG_QUALITY = 85  # The published setting.
# A video's JPEG frames take about 3 MB, so this many decoders keep memory flat on any machine.
_MOST_DECODERS = 8
_SIGNATURES = {b"\x89PNG": "image/png", b"\xff\xd8\xff": "image/jpeg"}


@dataclass(frozen=True)
class Protocol:
    """What a model is shown. The defaults are the published ones."""

    frames: int = PROTOCOL_FRAMES
    frame_size: int | None = None  # Frames shrink until their longer side is at most this.
    blind: bool = False  # No video. The text and the pictures stay.
    shuffle_frames: bool = False
    seed: int = 0  # Of the shuffle, the sample and the random baseline.

    def __post_init__(self) -> None:
        if self.blind and self.shuffle_frames:
            raise InputError("a blind run has no frames to shuffle. Choose --blind or --shuffle-frames")
        if self.frames < 1 or (self.frame_size is not None and self.frame_size < 1):
            raise InputError(f"frames and frame_size must be 1 or more; got {self.frames}, {self.frame_size}")


@dataclass(frozen=True)
class Picture:
    content: bytes = field(repr=False)
    mime: str
    source: str  # Its file in the dataset folder.
    frame: int | None = None  # Its index, if that file is a video.

    @cached_property
    def data_url(self) -> str:
        return f"data:{self.mime};base64,{base64.b64encode(self.content).decode()}"

    def image(self) -> Image.Image:
        try:
            return Image.open(io.BytesIO(self.content)).convert("RGB")
        except OSError as error:
            raise InputError(f"{self.source} is not a readable image ({error})") from None


@dataclass(frozen=True)
class Prompt:
    """All that a back end may know of a question. It holds no answer."""

    uid: str
    task: Task
    parts: tuple[str | Picture, ...]

    def openai_messages(self) -> list[dict[str, Any]]:
        """In the layout of Chat Completions, with pictures as data URLs."""
        content = [
            {"type": "text", "text": part}
            if isinstance(part, str)
            else {"type": "image_url", "image_url": {"url": part.data_url}}
            for part in self.parts
        ]
        return [{"role": "user", "content": content}]

    def chat_messages(self) -> list[dict[str, Any]]:
        """In the layout of transformers' chat templates, with pictures as PIL images."""
        return chat_messages(
            [("text", p) if isinstance(p, str) else ("image", p.image()) for p in self.parts]
        )


def seeded(seed: int, *names: object) -> int:
    """A random number that depends on these names alone, and not on what else is in the run."""
    return int.from_bytes(hashlib.sha256(repr((seed, *names)).encode()).digest()[:8])


def by_video(questions: Iterable[Question]) -> list[list[Question]]:
    """Questions that begin alike stand together, so that a provider's prefix cache serves all but one."""
    groups: dict[str, list[Question]] = {}
    for question in questions:
        groups.setdefault(question.video or question.uid, []).append(question)
    return [sorted(group, key=lambda question: question.texts[:1]) for group in groups.values()]


def prepare_prompts(
    dataset: DatasetFolder, questions: Iterable[Question], protocol: Protocol | None = None, ahead: int = 0
) -> Generator[Prompt, None, None]:
    """A prompt for each question, grouped by video.

    Threads decode a few videos in advance, and more if these have fewer than `ahead` questions.
    """
    protocol = protocol or Protocol()
    decoders = min(os.cpu_count() or 1, _MOST_DECODERS)
    queue: deque[tuple[list[Question], Future[list[Picture]]]] = deque()

    def oldest() -> Iterator[Prompt]:
        group, frames = queue.popleft()
        return (_prompt(dataset, question, frames.result()) for question in group)

    pool = ThreadPoolExecutor(decoders, "decode")
    try:
        for group in by_video(questions):
            queue.append((group, pool.submit(video_frames, dataset, group[0].video, protocol)))
            while (
                len(queue) > 2 * decoders and sum(len(each) for each, _ in queue) - len(queue[0][0]) >= ahead
            ):
                yield from oldest()
        while queue:
            yield from oldest()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def text_prompt(question: Question) -> Prompt:
    """For a back end that looks at no picture."""
    return Prompt(question.uid, TASKS[question.task], tuple(filter(None, question.texts)))


def video_frames(dataset: DatasetFolder, video: str | None, protocol: Protocol) -> list[Picture]:
    if video is None or protocol.blind:
        return []
    path = dataset.locate(video)
    indices = frame_indices(count_frames(path), protocol.frames)
    frames = [
        Picture(jpeg(image, protocol.frame_size), "image/jpeg", video, index)
        for index, image in zip(indices, decode_images(path, indices), strict=True)
    ]
    if protocol.shuffle_frames:  # One order a video, which keeps its questions' common prefix.
        order = sorted(range(len(frames)), key=lambda place: seeded(protocol.seed, video, place))
        return [frames[place] for place in order]
    return frames


def jpeg(image: Image.Image, longest_side: int | None = None, quality: int = JPEG_QUALITY) -> bytes:
    if longest_side:
        image.thumbnail((longest_side, longest_side))
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=quality)
    return buffer.getvalue()


def _prompt(dataset: DatasetFolder, question: Question, frames: list[Picture]) -> Prompt:
    parts: list[str | Picture] = []
    for kind, value in question.prompt():
        if kind == "video":
            parts += frames
        else:
            parts.append(value if kind == "text" else _picture(dataset.locate(value), value))
    return Prompt(question.uid, TASKS[question.task], tuple(parts))


def _picture(path: Path, name: str) -> Picture:
    """Views and maps go as they are stored, as in the published runs. Rarer formats become PNG."""
    content = path.read_bytes()
    for signature, mime in _SIGNATURES.items():
        if content.startswith(signature):
            return Picture(content, mime, name)
    buffer = io.BytesIO()
    read_image(path).save(buffer, "PNG")
    return Picture(buffer.getvalue(), "image/png", name)
