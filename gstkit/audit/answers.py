"""Derive each generated answer again from rendered pixels, and check the media against the same world."""

import cmath
import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from tqdm import tqdm

from gstkit.audit.survey import Survey, ahead_of, pixels_of, place_of, share_on
from gstkit.data import DatasetFolder, Question, frame_indices
from gstkit.data.frames import count_frames, decode_frames, read_image
from gstkit.errors import InputError, quote
from gstkit.scoring.grades import read_answer
from gstkit.scoring.strict import LETTERS
from gstkit.tasks import BENCH, TASKS
from gstkit.world import load_world
from gstkit.world.axes import Camera, Pose
from gstkit.world.catalogue import CATEGORIES

CENTRE_ERROR_M = 0.05  # Of a centre that is measured from pixels, which can miss a thin part.
PICTURE_ERROR = 9  # Mean difference in 8-bit levels between a render and its compressed copy.
LEAST_FIT = 0.85  # Of seen walls and floor that lie on a map's walls and floor.
LEAST_PIXELS = 400
OFF_ROUTE_M = 0.5
_EASY_WALL = (52, 52, 56)

Pixels = NDArray[np.int16]


def derive_answers(dataset: DatasetFolder) -> tuple[list[str], dict[str, Any]]:
    """The problems, and the figures: how many answers agree, and the largest disagreement of each kind."""
    problems: list[str] = []
    errors: dict[str, float] = defaultdict(float)
    counts: Counter[str] = Counter()
    for split in ("test", "train"):
        records = {name: record for name, record in dataset.manifest.configs.items() if record.split == split}
        scenes = max((record.scenes for record in records.values()), default=0)
        for questions in tqdm(
            _by_scene(dataset, list(records)),
            f"Answers ({split})",
            scenes,
            unit=" scene",
            disable=None,
            leave=False,
        ):
            scene = None
            for question in questions:
                try:
                    scene = scene or _Scene(dataset, questions, errors)
                    found = list(scene.problems(question))
                except (InputError, KeyError, IndexError, TypeError, ValueError) as error:
                    found = [f"its ground truth cannot be used ({type(error).__name__}: {error})"]
                problems += [f"{quote(question.uid)}: {problem}" for problem in found]
                counts.update(derived=1, agreed=not found)
    return problems, {**counts, "largest_error": dict(errors)}


def _by_scene(dataset: DatasetFolder, configs: list[str]) -> Iterator[list[Question]]:
    """Each scene's questions as soon as all are read, so that a large training set is never in memory."""
    left = Counter(scene for name in configs for scene in dataset.columns(["scene"], name)["scene"])
    groups = defaultdict(list)
    for question in (question for name in configs for question in dataset.questions(name)):
        groups[question.scene].append(question)
        if len(groups[question.scene]) == left[question.scene]:
            yield groups.pop(question.scene)


def _truth(question: Question) -> Mapping[str, Any]:
    if not question.truth:
        raise ValueError("there is none")
    return question.truth


class _Scene:
    def __init__(self, dataset: DatasetFolder, questions: list[Question], errors: dict[str, float]) -> None:
        self.dataset, self.errors = dataset, errors
        self.questions = {question.uid: question for question in questions}
        self.survey = Survey(load_world(dataset.locate(_truth(questions[0])["world"])))
        self.renderer = self.survey.renderer
        self.route = cache(
            lambda path: [Pose(*pose) for pose in json.loads(dataset.locate(path).read_bytes())]
        )
        self.seen = cache(lambda path: self.survey.walls_and_floor(self.route(path)))
        self.sampled_pixels = cache(self._sampled_pixels)
        self.video_problem = cache(self._video_problem)

    def problems(self, question: Question) -> Iterator[str]:
        task, truth = TASKS[question.task], _truth(question)
        camera, target = Camera(**truth["camera"]), truth.get("target", {}).get("id")
        if target:
            yield from self._target_problems(question, target, camera)
        if question.video:
            boxed = target if task.video == "annotated" else None
            yield from filter(None, [self.video_problem(question.video, truth["route"], camera, boxed)])
        if "view" in task.images:
            yield from self._view_problems(question, Pose(**truth["pose"]), camera, target)
        if task.kind == "choice":
            fits = self._route_fits(question) if task.video == "clip" else self._option_fits(question)
            best = LETTERS[int(np.argmax(fits))]
            if best != question.answer or max(fits) < LEAST_FIT or fits.count(max(fits)) > 1:
                yield f"the answer is {question.answer}, but the options fit by {np.round(fits, 3).tolist()}"
            return
        if (
            "medium map" in task.images
            and (fit := self._fit(question.images[-1], truth["map"], truth["route"])) < LEAST_FIT
        ):
            yield f"the map does not show the building where the row says: it fits by {fit:.2f}"
        derived, error, allowed = self._measure(question)
        self.errors[task.kind] = max(self.errors[task.kind], round(error, 3))
        if error > allowed:
            yield f"the answer is {question.answer}, but the pixels give {derived}"

    def _measure(self, question: Question) -> tuple[str, float, float]:
        """The answer by this path, how far the row's is from it, and how far it may be."""
        task, truth = TASKS[question.task], _truth(question)
        answer: Any = read_answer(question.answer, task)
        pose = Pose(**truth["pose"]) if "pose" in truth else Pose(0, 0, 0)
        place = self.survey.centre(truth["target"]["id"]) if "target" in truth else place_of(pose)
        drawing, apart = truth["map"], abs(place - place_of(pose))
        if task.kind == "distance":
            return f"{apart:.2f}", abs(apart - answer), 0.05 + CENTRE_ERROR_M
        if task.kind == "point":
            pixel = pixels_of(place, drawing)
            point = 999 * pixel.real / drawing["width"], 999 * pixel.imag / drawing["height"]
            allowed = 1 + 999 * CENTRE_ERROR_M * drawing["pixels_per_m"] / drawing["height"]
            return "{:.0f} {:.0f}".format(*point), math.dist(point, answer), allowed
        if "target" in truth:
            turn, allowed = (
                (place - place_of(pose)) / ahead_of(pose),
                0.5 + math.degrees(CENTRE_ERROR_M / apart),
            )
        else:
            step = pixels_of(place + ahead_of(pose), drawing) - pixels_of(place, drawing)
            turn, allowed = complex(-step.imag, -step.real), 0.51  # Up the image, and to its left.
        error = abs(math.degrees(cmath.phase(turn / cmath.rect(1, math.radians(answer)))))
        return f"{math.degrees(cmath.phase(turn)):.1f}", error, allowed

    def _target_problems(self, question: Question, target: int, camera: Camera) -> Iterator[str]:
        frames = np.count_nonzero(
            self.sampled_pixels(_truth(question)["route"], camera)[1][:, target] >= LEAST_PIXELS
        )
        if frames < 2:
            yield f"the target is in {frames} of the 64 sampled frames"
        if TASKS[question.task].video != "annotated":
            [category] = (item.category for item in self.survey.world.items if item.id == target)
            alike = {category, *CATEGORIES[category].lookalikes}
            if f" the {category}?" not in question.texts[-1]:
                yield f"the prompt does not name the target, which is a {category}"
            if sum(item.category in alike for item in self.survey.world.items) > 1:
                yield f"the building has another {category}, or something that looks like one"

    def _view_problems(
        self, question: Question, pose: Pose, camera: Camera, target: int | None
    ) -> Iterator[str]:
        view = self.renderer.view(pose, camera)
        if _differs(self._picture(question.images[0]), view.colour):
            yield "the current view is not what its pose shows"
        if (
            min(abs(place_of(pose) - place_of(each)) for each in self.route(_truth(question)["route"]))
            < OFF_ROUTE_M - 1e-6
        ):
            yield "the current view is on the route"
        shown, is_global = np.count_nonzero(view.ids == target), TASKS[question.task] in BENCH.tasks
        if shown and is_global:
            yield f"the current view shows {shown} pixels of the target"
        if not is_global and shown < LEAST_PIXELS:
            yield "the Local view does not show the target"
        # A verified subset may have dropped the Global question.
        if not is_global and (question.global_uid or not self.dataset.manifest.verified):
            ours, theirs = _truth(question), _truth(self.questions[question.global_uid or ""])
            if ours["target"] != theirs["target"] or place_of(pose) != place_of(Pose(**theirs["pose"])):
                yield "its Global question has another target or position"

    def _sampled_pixels(self, route_file: str, camera: Camera) -> tuple[list[int], NDArray[np.int64]]:
        """The sampled frames, and each id's pixels in each."""
        route, ids = self.route(route_file), self.survey.world.items[-1].id + 1
        frames = sorted(set(frame_indices(len(route))))
        views = (self.renderer.geometry(route[frame], camera)[1] for frame in frames)
        return frames, np.array([np.bincount(view.ravel(), minlength=ids) for view in views])

    def _video_problem(self, video: str, route_file: str, camera: Camera, boxed: int | None) -> str | None:
        """Compares frames with the route's poses: two that hold the box, or else the ends and the middle."""
        path, route = self.dataset.locate(video), self.route(route_file)
        if count_frames(path) != len(route):
            return "the video and its route differ in length"
        frames = [0, len(route) // 2, len(route) - 1]
        if boxed:
            sampled, pixels = self.sampled_pixels(route_file, camera)
            frames = sorted(
                sampled[index] for index in np.argsort(pixels[:, boxed])[-2:] if pixels[index, boxed]
            )
        for index, frame in zip(frames, decode_frames(path, frames), strict=True):
            view, picture = (
                self.renderer.view(route[index], camera),
                frame.to_ndarray(format="rgb24").astype(np.int16),
            )
            if _differs(picture, view.colour):
                return f"frame {index} of the video is not what its route shows"
            if boxed and not _is_boxed(picture, view.ids == boxed):
                return f"frame {index} of the video has no red box round the target"
        return None

    def _option_fits(self, question: Question) -> list[float]:
        truth, level = _truth(question), TASKS[question.task].images[0]
        options = zip(question.images, truth["options"], strict=True)
        return [self._fit(image, option["map"], truth["route"], level) for image, option in options]

    def _fit(
        self, image: str, drawing: Mapping[str, Any], route_file: str, level: str = "medium map"
    ) -> float:
        """How well what a route sees lies on a map, from 0 to 1."""
        picture = self._picture(image)
        solid = (
            np.abs(picture - _EASY_WALL).max(axis=2) < 20 if level == "easy map" else picture[..., 0] < 128
        )
        walls, floor = (pixels_of(places, drawing) for places in self.seen(route_file))
        walked = pixels_of(np.array([place_of(pose) for pose in self.route(route_file)]), drawing)
        # Floor shows under furniture too, so it only settles near ties.
        on_walls = share_on(ndimage.binary_dilation(solid), walls)
        return 0.6 * on_walls + 0.3 * share_on(~solid, walked) + 0.1 * share_on(~solid, floor)

    def _route_fits(self, question: Question) -> list[float]:
        truth = _truth(question)
        walked = pixels_of(np.array([place_of(pose) for pose in self.route(truth["route"])]), truth["map"])
        fits = []
        for image in question.images:
            red, green, blue = np.moveaxis(self._picture(image), 2, 0)
            line, dot = red - green > 100, blue - green > 100
            fits.append(
                share_on(ndimage.binary_dilation(line | dot), walked)
                * (0.5 + 0.5 * share_on(dot, walked[:1]))
            )
        return fits

    def _picture(self, relative: str) -> Pixels:
        return np.asarray(read_image(self.dataset.locate(relative)), np.int16)


def _differs(picture: Pixels, render: NDArray[np.uint8]) -> bool:
    return picture.shape != render.shape or bool(np.abs(picture - render).mean() > PICTURE_ERROR)


def _is_boxed(picture: Pixels, target: NDArray[np.bool_]) -> bool:
    """Whether red runs along all four sides of the target's visible pixels."""
    rows, columns = np.nonzero(target)
    red = ndimage.maximum_filter(picture[..., 0] - picture[..., 1:].max(axis=2) > 120, size=9)
    box = red[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    return all(side.mean() > 0.9 for side in (box[0], box[-1], box[:, 0], box[:, -1]))
