"""Preparing prompts, against seeking each frame with OpenCV for each question, as the official runner does.

python benchmarks/prompts.py [DATASET FOLDER]

Both sides make the JSON of four requests on each video, and must show the same frames.
"""

import base64
import json
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from gstkit.data import DatasetFolder, Question, open_dataset
from gstkit.data.frames import read_frames
from gstkit.run import prepare_prompts

VIDEOS = 4
QUESTIONS_A_VIDEO = 4
TARGET = 10


def seek_frames(video: Path) -> Iterator[np.ndarray]:
    capture = cv2.VideoCapture(str(video))
    for index in np.linspace(0, capture.get(cv2.CAP_PROP_FRAME_COUNT) - 1, 64).astype(int):
        capture.set(cv2.CAP_PROP_POS_FRAMES, int(index))
        yield capture.read()[1]


def with_opencv(dataset: DatasetFolder, questions: list[Question]) -> None:
    for question in questions:
        frames = seek_frames(dataset.locate(question.media[0]))
        pictures = [
            cv2.imencode(".jpg", frame, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes() for frame in frames
        ]
        pictures += [dataset.locate(path).read_bytes() for path in question.images]
        json.dumps([*question.texts, *(base64.b64encode(picture).decode() for picture in pictures)])


def with_ours(dataset: DatasetFolder, questions: list[Question]) -> None:
    for prompt in prepare_prompts(dataset, questions):
        json.dumps(prompt.openai_messages())


def timed(work: Callable[..., None], *arguments: object) -> np.ndarray:
    start = np.array([time.perf_counter(), time.process_time()])
    work(*arguments)
    return np.array([time.perf_counter(), time.process_time()]) - start


def main(folder: str = "gst-bench") -> None:
    dataset = open_dataset(folder)
    by_video = {question.video: question for question in dataset.questions() if question.video}
    chosen = [
        by_video[video] for video in sorted(by_video)[:VIDEOS]
    ]  # Named for their content, so at random.
    questions = [replace(q, uid=f"{q.uid}/{n}") for q in chosen for n in range(QUESTIONS_A_VIDEO)]
    apart = 0
    for question in chosen:
        video = dataset.locate(question.media[0])
        for ours, theirs in zip(read_frames(video), seek_frames(video), strict=True):
            apart = max(apart, int(cv2.absdiff(np.asarray(ours), theirs[..., ::-1].copy()).max()))
    ours, theirs = (timed(work, dataset, questions) / len(questions) for work in (with_ours, with_opencv))
    print(
        f"{len(questions)} prompts on {len(chosen)} videos. Largest difference in any pixel: {apart} of 255"
    )
    for clock, our_s, their_s in zip(("wall", "CPU"), ours, theirs, strict=True):
        print(
            f"{clock:>4}: {1000 * our_s:.0f} ms a prompt, OpenCV {1000 * their_s:.0f} ms: "
            f"{their_s / our_s:.1f} times as fast (target {TARGET})"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
