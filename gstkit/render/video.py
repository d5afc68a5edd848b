"""H.264 video that browsers play, and copies of it with a red box."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray

from gstkit.errors import InputError
from gstkit.files import replacing
from gstkit.render.compiled import kernel
from gstkit.render.renderer import usable_cores
from gstkit.world import FRAMES_A_SECOND

# Each group decodes on its own: short ones make seeking and boxing cheap, and long ones make small files.
GROUP_FRAMES = 20
CRF = 31  # x264's measure of loss.
LEAST_PADDING = 8  # A box's header, in bytes.
_BT709 = 1
_RED = (63, 102, 240)  # As Y, U and V.
_BOX_LINE = 1 / 256  # Half the line's width, as a share of the frame's height.

# `stitchable` keeps the headers the same whatever the content, so that groups from two runs can share a file.
_X264 = {
    "preset": "ultrafast",
    "crf": str(CRF),
    "x264-params": f"keyint={GROUP_FRAMES}:scenecut=0:bframes=0:stitchable=1:cabac=1:deblock=1",
}


@dataclass(frozen=True)
class Encoding:
    rate: Fraction = Fraction(FRAMES_A_SECOND)  # Frames a second.
    crf: float = CRF


USUAL = Encoding()


def write_video(
    path: Path,
    frames: Iterable[NDArray[np.uint8]],
    threads: int | None = None,
    key_frames: Container[int] = (),
    encoding: Encoding = USUAL,
) -> None:
    """Encode RGB frames as they come. With the same `threads`, the same frames give the same bytes.

    Each of `key_frames` can be decoded without any other frame.
    """
    frames = iter(frames)
    first = next(frames, None)
    if first is None:
        raise InputError(f"{path}: a video needs at least one frame.")
    height, width = first.shape[:2]
    if height % 2 or width % 2:
        raise InputError(f"{path}: H.264 for browsers needs an even width and height, not {width}x{height}.")
    with _writing(Path(path)) as container:
        stream = container.add_stream("libx264", rate=encoding.rate)
        _configure(
            stream.codec_context, width, height, encoding.rate, usable_cores() if threads is None else threads
        )
        stream.codec_context.options |= {"crf": f"{encoding.crf:g}", "forced-idr": "1"}
        planes = np.empty((height * 3 // 2, width), np.uint8)
        for index, rgb in enumerate(chain([first], frames)):
            if rgb.shape != (height, width, 3) or rgb.dtype != np.uint8:
                raise InputError(
                    f"{path}: frame {index} is {rgb.dtype} of shape {rgb.shape}. "
                    f"Every frame must be uint8 of shape {(height, width, 3)}."
                )
            _to_yuv(np.ascontiguousarray(rgb).reshape(height, -1), *_split(planes))
            frame = _frame(planes, index, encoding.rate)
            if index in key_frames:
                frame.pict_type = av.video.frame.PictureType.I
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))


def write_boxed_video(source: Path, path: Path, boxes: Mapping[int, Sequence[int]]) -> None:
    """Copy a video of `write_video`'s with a red box round the pixels [y0:y1, x0:x1] of the given frames.

    Only groups of frames that hold a box are encoded again. The others are copied as they are.
    """
    try:
        with av.open(str(source)) as original, _writing(Path(path)) as container:
            stream = original.streams.video[0]
            width, height = stream.codec_context.width, stream.codec_context.height
            if stray := [index for index in boxes if not 0 <= index < stream.frames]:
                raise InputError(
                    f"{source} has {stream.frames} frames, so there is no frame {stray[0]} to box."
                )
            for index, (x0, y0, x1, y1) in boxes.items():
                if max(x0, 0) >= min(x1, width) or max(y0, 0) >= min(y1, height):
                    raise InputError(
                        f"{source}: the box for frame {index} holds no pixel. Leave that frame out."
                    )
            copy, start = container.add_stream_from_template(stream), 0
            rate = Fraction(stream.average_rate or FRAMES_A_SECOND)
            for group in _groups(original.demux(stream)):
                indices = range(start, start + len(group))
                if any(index in boxes for index in indices):
                    group = _box_group(
                        source, stream.codec_context, rate, group, [boxes.get(i) for i in indices]
                    )
                for index, packet in zip(indices, group, strict=True):
                    packet.stream, packet.time_base = copy, 1 / rate
                    packet.pts, packet.dts, packet.duration = index, index, 1
                    container.mux(packet)
                start = indices.stop
    except av.InvalidDataError as error:
        raise InputError(f"{source} is not a readable video ({error.strerror}). Write it again.") from None


def padded(video: bytes, size: int) -> bytes:
    """An MP4 with an empty box at its end, which players skip, that brings it to `size` bytes."""
    room = size - len(video)
    if room < LEAST_PADDING:
        raise ValueError(f"a video of {len(video):,} bytes cannot be padded to {size:,}")
    return video + room.to_bytes(4) + b"free" + bytes(room - LEAST_PADDING)


@contextmanager
def _writing(path: Path) -> Iterator[Any]:
    options = {"movflags": "+faststart", "fflags": "+bitexact"}
    with (
        replacing(path) as scratch,
        av.open(str(scratch), "w", "mp4", container_options=options) as container,
    ):
        yield container


def _configure(codec: Any, width: int, height: int, rate: Fraction, threads: int) -> None:
    codec.width, codec.height, codec.pix_fmt = width, height, "yuv420p"
    codec.time_base, codec.framerate = 1 / rate, rate
    codec.colorspace = codec.color_primaries = codec.color_trc = _BT709
    codec.color_range = av.video.reformatter.ColorRange.MPEG
    codec.thread_count, codec.thread_type = threads, "FRAME"
    codec.options = dict(_X264)


def _frame(planes: NDArray[np.uint8], index: int, rate: Fraction) -> av.VideoFrame:
    frame = av.VideoFrame.from_numpy_buffer(planes, format="yuv420p")
    frame.pts, frame.time_base = index, 1 / rate
    return frame


def _split(planes: NDArray[np.uint8]) -> tuple[NDArray[np.uint8], ...]:
    height = len(planes) * 2 // 3
    return planes[:height], *planes[height:].reshape(2, height // 2, -1)


def _groups(packets: Iterable[av.Packet]) -> Iterator[list[av.Packet]]:
    group: list[av.Packet] = []
    for packet in packets:
        if group and packet.is_keyframe:
            yield group
            group = []
        if packet.size:
            group.append(packet)
    if group:
        yield group


def _box_group(
    source: Path, decoder: Any, rate: Fraction, group: list[av.Packet], boxes: list[Sequence[int] | None]
) -> list[av.Packet]:
    encoder = av.CodecContext.create("libx264", "w")
    _configure(encoder, decoder.width, decoder.height, rate, threads=1)
    encoder.flags |= av.codec.context.Flags.global_header
    encoder.open()
    if not all(header in decoder.extradata for header in _units(encoder.extradata or b"")):
        raise InputError(f"{source} was not written by this version of write_video. Write it again first.")
    packets = []
    frames = chain.from_iterable(decoder.decode(packet) for packet in [*group, None])
    for index, (frame, box) in enumerate(zip(frames, boxes, strict=True)):
        planes = frame.to_ndarray()
        if box is not None:
            planes = planes.copy()  # The decoder predicts the next frame from this one.
            _draw_box(planes, box)
        packets += encoder.encode(_frame(planes, index, rate))
    decoder.flush_buffers()
    return [_with_lengths(packet) for packet in packets + encoder.encode(None)]


def _units(stream: bytes) -> list[bytes]:
    return [unit.rstrip(b"\0") for unit in stream.split(b"\0\0\1")[1:]]


def _with_lengths(packet: av.Packet) -> av.Packet:
    """An encoder parts its units with start codes. In an MP4, each follows its length."""
    framed = av.Packet(b"".join(len(unit).to_bytes(4) + unit for unit in _units(bytes(packet))))
    framed.is_keyframe = packet.is_keyframe
    return framed


def _draw_box(planes: NDArray[np.uint8], box: Sequence[int]) -> None:
    """The line lies outside the box, except at the frame's edge, and on whole 2x2 blocks of colour."""
    luma, *chroma = _split(planes)
    height, width = chroma[0].shape
    line = max(1, round(len(luma) * _BOX_LINE))
    x0, y0 = (max(int(low) // 2 - line, 0) for low in box[:2])
    x1, y1 = (
        min((int(high) + 1) // 2 + line, most) for high, most in zip(box[2:], (width, height), strict=True)
    )
    for plane, scale, value in zip((luma, *chroma), (2, 1, 1), _RED, strict=True):
        inside, thick = plane[y0 * scale : y1 * scale, x0 * scale : x1 * scale], line * scale
        inside[:thick] = inside[-thick:] = inside[:, :thick] = inside[:, -thick:] = value


@kernel
def _to_yuv(rgb: NDArray, luma: NDArray, blue: NDArray, red: NDArray) -> None:
    """BT.709 in its limited range, with colour averaged over 2x2 pixels."""
    for y in range(len(rgb)):
        line, out = rgb[y], luma[y]
        for x in range(len(out)):
            out[x] = np.uint16(47 * line[3 * x] + 157 * line[3 * x + 1] + 16 * line[3 * x + 2] + 4224) >> 8
        if y % 2:
            above, u, v = rgb[y - 1], blue[y // 2], red[y // 2]
            for x in range(len(u)):
                r = (line[6 * x] + line[6 * x + 3] + above[6 * x] + above[6 * x + 3] + 2) >> 2
                g = (line[6 * x + 1] + line[6 * x + 4] + above[6 * x + 1] + above[6 * x + 4] + 2) >> 2
                b = (line[6 * x + 2] + line[6 * x + 5] + above[6 * x + 2] + above[6 * x + 5] + 2) >> 2
                u[x] = np.uint16(112 * b - 26 * r - 86 * g + 32896) >> 8
                v[x] = np.uint16(112 * r - 102 * g - 10 * b + 32896) >> 8
