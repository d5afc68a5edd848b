"""A small learner that sees the prompt, the maps and the option images, but no video and no current view.

It predicts the score of each candidate answer, and gives the candidate that it expects most of.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from gstkit.data import DatasetFolder, Question
from gstkit.data.frames import read_image
from gstkit.scoring import KINDS
from gstkit.scoring.constants import COARSE
from gstkit.scoring.grades import read_answer
from gstkit.scoring.mentions import Value
from gstkit.tasks import TASKS

Features = NDArray[np.float64]

_THUMBNAIL = (160, 128)
_BLURS = (1, 4, 12, 24)  # Pixels of the thumbnail: from one piece of furniture to a scoring ring.


def learner(dataset: DatasetFolder, train: Sequence[Question], test: Sequence[Question]) -> list[Value]:
    from sklearn.ensemble import HistGradientBoostingRegressor
    from sklearn.feature_extraction.text import CountVectorizer
    from threadpoolctl import threadpool_limits

    task = TASKS[train[0].task]
    candidates = COARSE[task.kind]
    vocabulary = CountVectorizer(binary=True).fit(" ".join(question.texts) for question in train)
    telling = vocabulary.transform(" ".join(question.texts) for question in train).toarray().std(axis=0) > 0

    def features(question: Question) -> Features:
        words = vocabulary.transform([" ".join(question.texts)]).toarray()[0, telling]
        maps = [
            dataset.locate(path)
            for path, role in zip(question.images, task.images, strict=True)
            if role != "view"
        ]
        if task.kind == "choice":
            return _option_features(maps)
        own = np.reshape(candidates, (len(candidates), -1))
        shared = np.concatenate([words, *(_describe(path)[0] for path in maps)])
        around = [_surroundings(maps[0])] if task.kind == "point" else []
        return np.hstack([own, *around, np.tile(shared, (len(own), 1))])

    score = KINDS[task.kind].score
    answers = (read_answer(question.answer, task) for question in train)
    scores = [score(candidate, answer) for answer in answers for candidate in candidates]
    model = HistGradientBoostingRegressor(
        max_iter=60, max_depth=4, min_samples_leaf=10, early_stopping=False, random_state=0
    )
    with threadpool_limits(1):
        model.fit(np.vstack([features(question) for question in train]), scores)
        expected = model.predict(np.vstack([features(question) for question in test]))
    return [candidates[best] for best in expected.reshape(len(test), -1).argmax(axis=1)]


def _pixels(path: Path) -> Features:
    return np.asarray(read_image(path).resize(_THUMBNAIL, reducing_gap=1), float) / 255


def _building(pixels: Features) -> NDArray[np.bool_]:
    """Whatever the outdoors, in the colour of the corner, does not reach."""
    differs = np.abs(pixels - pixels[0, 0]).max(axis=2) > 0.1
    return ndimage.binary_fill_holes(ndimage.binary_closing(differs, iterations=2))


@lru_cache(maxsize=64)
def _describe(path: Path) -> tuple[Features, Features]:
    """A picture's statistics, and a tiny copy of it."""
    pixels = _pixels(path)
    grey, building = pixels.mean(axis=2), _building(pixels)
    red = pixels[..., 0] - pixels[..., 1:].max(axis=2) > 0.3
    blue = pixels[..., 2] - pixels[..., :2].max(axis=2) > 0.3
    statistics = [
        *pixels.mean(axis=(0, 1)),
        *pixels.std(axis=(0, 1)),
        *(np.abs(np.diff(grey, axis=axis)).mean() for axis in (0, 1)),
        *(np.abs(grey - np.flip(grey, axis)).mean() for axis in (0, 1)),
        ndimage.label(grey < 0.4)[1],
        ndimage.label(ndimage.binary_erosion(grey > 0.6, iterations=3))[1],
        path.stat().st_size,
    ]
    for mask in (building, red, blue):
        where = np.argwhere(mask) if mask.any() else np.zeros((1, 2))
        statistics += [mask.mean(), *where.mean(axis=0), *np.ptp(where, axis=0)]
    return np.array(statistics), pixels.reshape(16, 8, 20, 8, 3).mean(axis=(1, 3)).ravel()


@lru_cache(maxsize=64)
def _surroundings(path: Path) -> Features:
    """For each candidate point: how much free floor and how much building lie round it."""
    pixels = _pixels(path)
    columns, rows = (np.array(COARSE["point"]) / 1000 * _THUMBNAIL).astype(int).T
    layers = product((pixels.mean(axis=2), _building(pixels).astype(float)), _BLURS)
    return np.column_stack(
        [ndimage.gaussian_filter(layer, blur, mode="constant")[rows, columns] for layer, blur in layers]
    )


def _option_features(paths: Sequence[Path]) -> Features:
    """Each option's statistics and letter, and how odd or central it is among the four."""
    statistics, copies = (np.array(column) for column in zip(*map(_describe, paths), strict=True))
    standard = (statistics - statistics.mean(axis=0)) / (statistics.std(axis=0) + 1e-9)
    apart = [
        np.sort(np.linalg.norm(each[:, None] - each, axis=2), axis=1)[:, 1:] for each in (standard, copies)
    ]
    ranks = [distances.sum(axis=1).argsort().argsort() for distances in apart]
    return np.column_stack([statistics, standard, np.abs(standard), *apart, *ranks, np.arange(len(paths))])
