"""A question's media as PIL images."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from gstkit.errors import InputError
from gstkit.registry.entry import PROTOCOL_FRAMES

if TYPE_CHECKING:
    import av
    from PIL.Image import Image


def frame_indices(total: int, count: int = PROTOCOL_FRAMES) -> list[int]:
    """The published sampling. A video shorter than `count` repeats frames."""
    if count < 1:
        raise InputError(f"the number of frames must be 1 or more; got {count}")
    return np.linspace(0, total - 1, count).astype(int).tolist()


def read_frames(video: Path, count: int = PROTOCOL_FRAMES) -> "list[Image]":
    """The frames that the protocol samples."""
    return list(decode_images(video, frame_indices(count_frames(video), count)))


def decode_images(video: Path, indices: Sequence[int]) -> "Iterator[Image]":
    """`decode_frames` as RGB pictures. One converter serves them all: making it costs more than using it."""
    from av.video.reformatter import VideoReformatter
    from PIL import Image

    converter = VideoReformatter()
    for frame in decode_frames(video, indices):
        plane = converter.reformat(frame, format="rgb24", threads=1).planes[0]
        yield Image.frombytes("RGB", (frame.width, frame.height), plane, "raw", "RGB", plane.line_size)  # type: ignore[arg-type]


def count_frames(video: Path) -> int:
    return len(_timeline(video)[0])


def decode_frames(video: Path, indices: Sequence[int]) -> "Iterator[av.VideoFrame]":
    """The frames at these ascending indices. Decodes nothing twice, and seeks past what it can."""
    import av

    times, keyframe_of = _timeline(video)
    try:
        with av.open(video) as container:
            stream = container.streams.video[0]
            stream.thread_count = 1  # Callers decode several videos at once.
            wanted = {times[index] for index in indices}

            def decode_on() -> Iterator[av.VideoFrame]:
                for packet in container.demux(stream):
                    # About half of all frames are needed by no other, and can be passed over.
                    stream.codec_context.skip_frame = "DEFAULT" if packet.pts in wanted else "NONREF"
                    yield from stream.decode(packet)

            decoded = decode_on()
            frame: av.VideoFrame | None = None
            position = -1
            for index in indices:
                if keyframe_of[index] > position + 1:
                    container.seek(times[keyframe_of[index]], stream=stream)
                    decoded = decode_on()
                if index != position:
                    frame = next((each for each in decoded if (each.pts or 0) >= times[index]), None)
                if frame is None or frame.pts != times[index]:
                    raise InputError(f"{video}: frame {index} cannot be decoded. Fetch the file again")
                position = index
                yield frame
    except av.FFmpegError as error:
        raise InputError(f"{video} cannot be decoded ({error.strerror}). Fetch the file again") from None


def _timeline(video: Path) -> tuple[list[int], list[int]]:
    """Each frame's time stamp, and the index of the key frame that it depends on. Decodes nothing."""
    import av

    try:
        with av.open(video) as container:
            streams = container.streams.video[:1]
            packets = container.demux(*streams) if streams else iter(())
            stamps = sorted((p.pts, p.is_keyframe) for p in packets if p.pts is not None and not p.is_discard)
            declared = streams[0].frames if streams else 0
    except av.FFmpegError as error:
        raise InputError(f"{video} is not a readable video ({error.strerror})") from None
    # An edit list may hide a few frames. A file that lacks more than that was cut short.
    if not stamps or len(stamps) < 0.98 * declared - 2:
        raise InputError(f"{video} holds {len(stamps)} video frames of the {declared} that it declares")
    keyframes = np.maximum.accumulate([index * key for index, (_, key) in enumerate(stamps)])
    return [time for time, _ in stamps], keyframes.tolist()


def read_image(path: Path) -> "Image":
    """An RGB picture. Transparency is dropped, not blended, as PIL's and OpenCV's usual loaders do."""
    from PIL import Image

    try:
        with Image.open(path) as image:
            return image.convert("RGB")
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(f"{path} is not a readable image ({error})") from None
