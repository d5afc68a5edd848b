"""Videos as phones and editors write them. Each frame's grey level tells its number."""

from fractions import Fraction

import av
import numpy as np
import pytest

from gstkit.data import read_frames
from gstkit.data.frames import count_frames
from gstkit.errors import InputError


def filmed(path, frames=120, first_shown=0, rotation=0, options=None):
    with av.open(path, "w", options=options or {}) as container:
        stream = container.add_stream(
            "libx264", rate=10, options={"g": "30", "bf": "2", "b_strategy": "0", "qp": "4"}
        )
        stream.codec_context.width, stream.codec_context.height = 64, 32
        if rotation:
            stream.set_display_rotation(rotation)
        for number in range(frames):
            pixels = np.full((32, 64, 3), 2 * number, np.uint8)
            pixels[:8, :8] = 255, 0, 0
            frame = av.VideoFrame.from_ndarray(pixels, format="rgb24")
            frame.pts, frame.time_base = number - first_shown, Fraction(1, 10)
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def numbers(frames):
    return [round(np.asarray(frame)[20:28, 20:28].mean() / 2) for frame in frames]


@pytest.mark.parametrize(
    ("name", "hidden"), [("plain.mp4", 0), ("trimmed.mp4", 20), ("trimmed.mp4", 45), ("h264.avi", 0)]
)
def test_the_frames_that_a_player_shows_are_the_ones_that_are_sampled(tmp_path, name, hidden):
    video = filmed(tmp_path / name, first_shown=hidden)
    assert count_frames(video) == 120 - hidden
    expected = np.linspace(hidden, 119, 9).astype(int)
    assert np.abs(numbers(read_frames(video, 9)) - expected).max() <= 1


def test_a_rotation_tag_turns_the_frames(tmp_path):
    [frame] = read_frames(filmed(tmp_path / "phone.mp4", 5, rotation=90), 1)
    assert frame.size == (32, 64) and frame.getpixel((3, 60))[0] > 200  # The top left is now the bottom left.


@pytest.mark.parametrize("name", ["cut.mp4", "cut.avi"])
def test_a_file_that_was_cut_short_is_refused(tmp_path, name):
    video = filmed(tmp_path / name, options={"movflags": "faststart"} if "mp4" in name else None)
    video.write_bytes(video.read_bytes()[: video.stat().st_size * 4 // 5])
    with pytest.raises(InputError, match=r"of the 120 that it declares|cannot be decoded"):
        read_frames(video)
