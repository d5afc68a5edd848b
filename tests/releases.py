"""Small releases in the official format, with real videos and pictures."""

import json

import av
import numpy as np
from PIL import Image

from gstkit.tasks import GLOBAL_TASKS, LOCAL_TASKS

FRAMES = 90


def write_counting_video(path, frames=FRAMES, tint=0, size=(64, 48)):
    """The red of a frame's two halves spells its number, so a test can tell which frame it was given."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", rate=10, options={"g": "12", "crf": "1", "threads": "1"})
        stream.codec_context.width, stream.codec_context.height = size
        for index in range(frames):
            pixels = np.full((size[1], size[0], 3), (16 * (index // 16 % 16), tint % 256, 128), np.uint8)
            pixels[:, size[0] // 2 :, 0] = 16 * (index % 16)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, format="rgb24")))
        container.mux(stream.encode())


def frame_number(image):
    high, low = (round(np.median(half) / 16) for half in np.array_split(np.asarray(image)[..., 0], 2, axis=1))
    return 16 * high + low


def make_records(folder, scenes=3, local=False):
    """One question for each task and scene. Writes their media, and returns the records."""
    rng = np.random.default_rng(0)
    (folder / "images").mkdir(parents=True, exist_ok=True)
    records = []
    for scene in range(scenes):
        video = f"videos/scene_{scene}/video0.mp4"
        write_counting_video(folder / video, tint=40 * scene)
        pictures = [f"images/{scene}_{n}.png" for n in range(4)]
        for n, picture in enumerate(pictures):
            Image.new("RGB", (64, 48), (60 * n, 10 * scene, 200)).save(folder / picture)
        for task in GLOBAL_TASKS + (LOCAL_TASKS[:2] if local else ()):
            images = pictures[: len(task.images)]
            answer = {
                "angle": str(rng.integers(-180, 181)),
                "distance": int(rng.integers(10, 120)) / 10,
                "point": "<point>{} {}</point>".format(*rng.integers(0, 1000, 2)),
                "choice": "ABCD"[rng.integers(4)],
            }[task.kind]
            texts = ["The walk:", *(f"Picture {n}:" for n in range(len(images)))]
            records.append(
                {
                    "task": task.name,
                    "uid": f"scene{scene}_{task.name}",
                    "scene": f"scene_{scene}",
                    "texts": texts if task.kind == "choice" else [*texts, f"Give the {task.kind}."],
                    "video_path": video,
                    "image_path": images,
                    "answer": answer,
                }
            )
    return records


def write_records(folder, records, combined=True):
    groups = {}
    for record in records:
        groups.setdefault("GST-full" if combined else record["task"], []).append(record)
    for name, group in groups.items():
        (folder / f"{name}.json").write_text(json.dumps(group, indent=2))
    return folder
