"""From questions to prompts: the published frames and order, with each video decoded once."""

import base64
import hashlib
import io
import os
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property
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
from gstkit.errors import InputError, name_some, quote
from gstkit.registry import Benchmark
from gstkit.scoring import Options
from gstkit.tasks import TASKS, Task, benchmark_of

JPEG_QUALITY = 85  # The published setting.
# A video's JPEG frames take about 3 MB, so this many decoders keep memory flat on any machine.
_MOST_DECODERS = 8
VIDEO_SETTINGS = ("frames", "frame_size", "blind", "shuffle_frames")
_SIGNATURES = {b"\x89PNG": "image/png", b"\xff\xd8\xff": "image/jpeg"}


@dataclass(frozen=True)
class Protocol:
    """What a model is shown. The defaults are the published ones."""

    frames: int = PROTOCOL_FRAMES
    frame_size: int | None = None  # Frames shrink until their longer side is at most this.
    blind: bool = False  # No video. The text and the pictures stay.
    shuffle_frames: bool = False
    seed: int = 0  # Of the shuffle, the sample and the random baseline.
    mode: str | None = None  # Of asking, where the benchmark has modes. None is its first.

    def __post_init__(self) -> None:
        if self.blind and self.shuffle_frames:
            raise InputError("a blind run has no frames to shuffle. Choose --blind or --shuffle-frames")
        if self.frames < 1 or (self.frame_size is not None and self.frame_size < 1):
            raise InputError(f"frames and frame_size must be 1 or more; got {self.frames}, {self.frame_size}")

    def on(self, benchmark: Benchmark) -> "Protocol":
        """With its mode named. A setting that would do nothing there is an error, not a silent control."""
        changed = [name for name in VIDEO_SETTINGS if getattr(self, name) != getattr(Protocol, name)]
        if changed and not benchmark.has_video:
            raise InputError(
                f"{benchmark.name} has no video, so --{changed[0].replace('_', '-')} does not apply"
            )
        modes = [mode.name for mode in benchmark.asking.modes]
        if self.mode not in (None, *modes):
            choice = f"Use {name_some(modes)}" if modes else "Leave --mode out"
            raise InputError(f"{benchmark.name} has no mode {quote(self.mode)}. {choice}")
        return replace(self, mode=self.mode or next(iter(modes), None))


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
    options: Options | None = None  # Where they are texts. The parts show them too.

    @property
    def system(self) -> str | None:
        return benchmark_of(self.task.name).asking.system

    def openai_messages(self) -> list[dict[str, Any]]:
        """In the layout of Chat Completions, with pictures as data URLs."""
        content = [
            {"type": "text", "text": part}
            if isinstance(part, str)
            else {"type": "image_url", "image_url": {"url": part.data_url}}
            for part in self.parts
        ]
        opening = [{"role": "system", "content": self.system}] if self.system else []
        return [*opening, {"role": "user", "content": content}]

    def chat_messages(self) -> list[dict[str, Any]]:
        """In the layout of transformers' chat templates, with pictures as PIL images."""
        return chat_messages(
            [("text", p) if isinstance(p, str) else ("image", p.image()) for p in self.parts], self.system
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
    protocol = (protocol or Protocol()).on(dataset.benchmark)
    decoders = min(os.cpu_count() or 1, _MOST_DECODERS)
    queue: deque[tuple[list[Question], Future[list[Picture]]]] = deque()

    def oldest() -> Iterator[Prompt]:
        group, frames = queue.popleft()
        return (_prompt(dataset, _in_mode(question, protocol.mode), frames.result()) for question in group)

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
    return Prompt(question.uid, TASKS[question.task], tuple(filter(None, question.texts)), question.options)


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


def _in_mode(question: Question, name: str | None) -> Question:
    """A row's text closes with the instruction of its benchmark's first mode."""
    modes = benchmark_of(question.task).asking.modes
    if not modes or name == modes[0].name:
        return question
    several = bool(question.options and question.options.multi_select)
    stored, wanted = (m.instruction(several) for m in (modes[0], next(m for m in modes if m.name == name)))
    *opening, closing = question.texts
    if not closing.endswith(stored):
        raise InputError(f"question {quote(question.uid)} has another release's instruction. Import it again")
    return replace(question, texts=(*opening, closing.removesuffix(stored) + wanted))


def _prompt(dataset: DatasetFolder, question: Question, frames: list[Picture]) -> Prompt:
    parts: list[str | Picture] = []
    for kind, value in question.prompt():
        if kind == "video":
            parts += frames
        else:
            parts.append(value if kind == "text" else _picture(dataset, value))
    return Prompt(question.uid, TASKS[question.task], tuple(parts), question.options)


def _picture(dataset: DatasetFolder, name: str) -> Picture:
    """As in the published runs: stored bytes, unless those made JPEGs. Rarer formats become PNG."""
    path = dataset.locate(name)
    if settings := dataset.benchmark.asking.jpeg:
        return Picture(jpeg(read_image(path), *settings), "image/jpeg", name)
    content = path.read_bytes()
    for signature, mime in _SIGNATURES.items():
        if content.startswith(signature):
            return Picture(content, mime, name)
    buffer = io.BytesIO()
    read_image(path).save(buffer, "PNG")
    return Picture(buffer.getvalue(), "image/png", name)
