"""Film a route, and keep what its frames show. Every filter decides from this evidence."""

import json
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from gstkit.data import frame_indices
from gstkit.data.media import store_file
from gstkit.files import write_atomically
from gstkit.render import Renderer, boxes, write_boxed_video, write_video
from gstkit.world.axes import Camera, Pose
from gstkit.world.model import FIRST_ITEM_ID

CAMERA = Camera()
COARSE = Camera(160, 128)  # Enough to judge a view, at a tenth of the cost.
SAME_SURFACE = 0.04  # Two depths within this share of each other are one surface.


@dataclass(frozen=True, eq=False)
class Walk:
    """A filmed route. Its paths are within the dataset folder."""

    poses: tuple[Pose, ...]
    video: str
    route: str
    boxes: NDArray[np.int32]  # (frame, id) -> pixels, x0, y0, x1, y1
    sampled_depth: NDArray[np.float32]  # Coarse, for each of the `sampled` frames.

    @cached_property
    def sampled(self) -> list[int]:
        """The frames that the protocol shows a model."""
        return sorted(set(frame_indices(len(self.poses))))

    @cached_property
    def points(self) -> NDArray[np.float64]:
        return np.array([(pose.x, pose.y) for pose in self.poses])

    @cached_property
    def length_m(self) -> float:
        return float(np.hypot(*np.diff(self.points, axis=0).T).sum())

    def distance_m(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        return KDTree(self.points).query(points)[0]

    def frames_showing(self, item_id: int) -> list[list[int]]:
        """As runs of [first, last]."""
        edges = np.flatnonzero(np.diff(np.pad(self.boxes[:, item_id, 0] > 0, 1)))
        return (edges.reshape(-1, 2) - (0, 1)).tolist()

    def share_seen(self, points: NDArray[np.float64]) -> float:
        """How many of these points on surfaces show in at least one sampled frame."""
        seen = np.zeros(len(points), bool)
        for frame, depth in zip(self.sampled, self.sampled_depth, strict=True):
            column, row, far = COARSE.project(self.poses[frame], points).T
            inside = (far > 0) & (column >= 0) & (column < COARSE.width) & (row >= 0) & (row < COARSE.height)
            drawn = depth[row[inside].astype(int), column[inside].astype(int)]
            seen[inside] |= np.abs(drawn - far[inside]) <= SAME_SURFACE * far[inside]
        return float(seen.mean())


def rounded(pose: Pose) -> Pose:
    """To the digits that are stored, so that the stored pose is the one that was rendered."""
    return Pose(*(round(float(value), 3) for value in astuple(pose)))


def film(renderer: Renderer, route: Sequence[Pose], folder: Path, route_file: str) -> Walk:
    poses = tuple(map(rounded, route))
    shown = np.zeros((len(poses), FIRST_ITEM_ID + len(renderer.world.items), 5), np.int32)

    def frames() -> Iterator[NDArray[np.uint8]]:
        for index, view in enumerate(renderer.walk(poses, CAMERA, threads=1)):
            shown[index] = boxes(view.ids, shown.shape[1])
            yield view.colour

    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "walk.mp4"
        write_video(path, frames(), threads=1)
        video = store_file(folder, path)
    write_atomically(
        folder / route_file, json.dumps([astuple(pose) for pose in poses], separators=(",", ":"))
    )
    sampled = sorted(set(frame_indices(len(poses))))
    depth = np.stack([renderer.geometry(poses[frame], COARSE)[0] for frame in sampled])
    return Walk(poses, video, route_file, shown, depth)


def annotate(walk: Walk, item_id: int, folder: Path) -> str:
    """The walk's video with a red box round the item's visible pixels, in every frame that has any."""
    shown = walk.boxes[:, item_id]
    marks = {int(frame): shown[frame, 1:].tolist() for frame in np.flatnonzero(shown[:, 0])}
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch) / "boxed.mp4"
        write_boxed_video(folder / walk.video, path, marks)
        return store_file(folder, path)
