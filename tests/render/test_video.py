import base64
import shutil

import av
import numpy as np
import pytest

from gstkit.errors import InputError
from gstkit.render import write_boxed_video, write_video
from gstkit.render.video import GROUP_FRAMES

FRAMES = 3 * GROUP_FRAMES + 1
COLOURS = [(200, 120, 40), (30, 180, 90), (40, 60, 220), (255, 255, 255)]
BOXED = {GROUP_FRAMES + 3: (40, 30, 91, 70), GROUP_FRAMES + 4: (0, 0, 160, 128), FRAMES - 1: (40, 30, 91, 70)}


def frames():
    """Four bands of colour, and a grey one whose shade tells the frame."""
    for index in range(FRAMES):
        bands = np.array([*COLOURS, (4 * index,) * 3], np.uint8)
        yield np.broadcast_to(bands.repeat(32, axis=0), (128, 160, 3))


def decoded(path, form="rgb24"):
    with av.open(str(path)) as container:
        return np.stack([frame.to_ndarray(format=form) for frame in container.decode(video=0)]).astype(int)


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("videos")
    write_video(folder / "plain.mp4", frames())
    write_boxed_video(folder / "plain.mp4", folder / "boxed.mp4", BOXED)
    return folder / "plain.mp4", folder / "boxed.mp4"


def test_both_videos_are_h264_at_ten_frames_a_second_with_the_index_first(videos):
    for path in videos:
        with av.open(str(path)) as container:
            stream = container.streams.video[0]
            codec = stream.codec_context
            assert (codec.name, codec.pix_fmt, codec.colorspace) == ("h264", "yuv420p", 1)
            assert (stream.average_rate, stream.frames) == (10, FRAMES)
            assert [round(frame.time * 10, 3) for frame in container.decode(stream)] == list(range(FRAMES))
        assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")


def test_colours_and_order_survive(videos):
    assert np.abs(decoded(videos[0]) - np.stack(list(frames())))[:, 64, 16::32].max() <= 6


def test_the_same_frames_give_the_same_bytes(tmp_path):
    for name in "ab":
        write_video(tmp_path / f"{name}.mp4", frames(), threads=1)
    assert (tmp_path / "a.mp4").read_bytes() == (tmp_path / "b.mp4").read_bytes()


def test_groups_without_a_box_are_copied_exactly(videos):
    plain, boxed = (decoded(path, "yuv420p") for path in videos)
    untouched = np.r_[:GROUP_FRAMES, 2 * GROUP_FRAMES : 3 * GROUP_FRAMES]
    assert plain.shape == boxed.shape
    np.testing.assert_array_equal(plain[untouched], boxed[untouched])


def test_the_box_is_round_its_pixels_in_its_frames_only(videos):
    pixels = decoded(videos[1])
    red = (pixels[..., 0] > 170) & (pixels[..., 1:].max(axis=-1) < 75)
    assert set(np.flatnonzero(red.any(axis=(1, 2)))) == set(BOXED)
    ys, xs = np.nonzero(red[GROUP_FRAMES + 3])
    assert (xs.min(), ys.min(), xs.max() + 1, ys.max() + 1) == (38, 28, 94, 72)
    assert not red[GROUP_FRAMES + 3, 31:69, 41:90].any()
    assert red[GROUP_FRAMES + 4, [0, -1, 64, 64], [80, 80, 0, -1]].all()


def test_a_boxed_video_plays_and_seeks_in_chromium(videos):
    playwright = pytest.importorskip("playwright.sync_api")
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not installed")
    script = """async ([data, indices]) => {
        const video = Object.assign(document.createElement("video"), {muted: true, src: data});
        const next = name => new Promise((done, fail) => {
            video.addEventListener(name, done, {once: true});
            video.onerror = () => fail(video.error.message);
        });
        // A seek can be over before its frame is there to draw.
        const shown = async index => {
            for (let tries = 0; tries < 3000; tries++) {
                let frame;
                try { frame = new VideoFrame(video); } catch { frame = null; }
                if (frame && Math.round(frame.timestamp / 1e5) === index) return frame;
                frame?.close();
                await new Promise(done => setTimeout(done, 10));
            }
            throw new Error(`frame ${index} never showed`);
        };
        await next("loadeddata");
        const canvas = new OffscreenCanvas(160, 128).getContext("2d"), seen = [];
        for (const index of indices) {
            video.currentTime = (index + 0.5) / 10;
            await next("seeked");
            const frame = await shown(index);
            canvas.drawImage(frame, 0, 0);
            frame.close();
            const at = (x, y) => [...canvas.getImageData(x, y, 1, 1).data.slice(0, 3)];
            seen.push([at(144, 100), at(48, 28), at(48, 100)]);
        }
        Object.assign(video, {currentTime: 0, playbackRate: 8});
        await Promise.all([video.play(), next("ended")]);
        return [video.duration, seen];
    }"""
    indices = [FRAMES - 1, 5, GROUP_FRAMES + 3, 2 * GROUP_FRAMES + 7, GROUP_FRAMES + 9]
    data = "data:video/mp4;base64," + base64.b64encode(videos[1].read_bytes()).decode()
    with (
        playwright.sync_playwright() as driver,
        driver.chromium.launch(executable_path=shutil.which("chromium")) as browser,
    ):
        duration, seen = browser.new_page().evaluate(script, [data, indices])
    assert duration == pytest.approx(FRAMES / 10)
    for index, (clock, line, band) in zip(indices, seen, strict=True):
        assert clock[0] == pytest.approx(4 * index, abs=6)
        assert (line[0] > line[1]) == (index in BOXED)
        assert band == pytest.approx(COLOURS[1], abs=12)


@pytest.mark.parametrize(
    ("shapes", "cause"),
    [([], "at least one frame"), ([(63, 64, 3)], "even"), ([(64, 64, 3), (64, 32, 3)], "frame 1")],
)
def test_unusable_frames_are_refused_and_the_old_file_stays(tmp_path, shapes, cause):
    (tmp_path / "a.mp4").write_bytes(b"old")
    with pytest.raises(InputError, match=cause):
        write_video(tmp_path / "a.mp4", (np.zeros(shape, np.uint8) for shape in shapes))
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_boxing_refuses_a_missing_frame_an_empty_box_a_damaged_file_and_another_encoders_video(
    videos, tmp_path
):
    (tmp_path / "damaged.mp4").write_bytes(b"not a video")
    with av.open(str(tmp_path / "other.mp4"), "w") as container:
        stream = container.add_stream("libx264", rate=10, width=64, height=64)
        container.mux(stream.encode(av.VideoFrame.from_ndarray(np.zeros((64, 64, 3), np.uint8))))
        container.mux(stream.encode(None))
    for source, boxes, cause in (
        (videos[0], {FRAMES: (0, 0, 9, 9)}, f"no frame {FRAMES}"),
        (videos[0], {0: (0, 0, 0, 0)}, "holds no pixel"),
        (tmp_path / "damaged.mp4", {}, "not a readable video"),
        (tmp_path / "other.mp4", {0: (0, 0, 9, 9)}, "not written by"),
    ):
        with pytest.raises(InputError, match=cause):
            write_boxed_video(source, tmp_path / "out.mp4", boxes)
        assert not (tmp_path / "out.mp4").exists()
