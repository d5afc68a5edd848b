"""A filmed building, with everything that its question builders share."""

import io
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray
from PIL.Image import Image, fromarray

from gstkit.data import Question
from gstkit.data.media import store_bytes
from gstkit.data.writing import WORLDS
from gstkit.files import write_atomically
from gstkit.generate import filters
from gstkit.generate.buildings import Family
from gstkit.generate.evidence import CAMERA, Walk, annotate, film
from gstkit.generate.filters import Target
from gstkit.generate.settings import Job
from gstkit.render import Renderer, draw_map
from gstkit.scoring import KINDS
from gstkit.tasks import Task
from gstkit.world import World, free_floor, plan_route, room_at, rooms_between, save_world
from gstkit.world.axes import MapTransform, Pose

STANDING_ROOM_M = 0.35  # Between a current view and any wall or furniture.
_SPOTS = 4000


class Slot(NamedTuple):
    """A question that is wanted."""

    number: int  # Among its task's, over all scenes.
    quantile: float  # Where in the range of answers its own should lie.
    rng: Generator


def landscape(world: World, rng: Generator) -> MapTransform:
    """The building with its longer side across the image, either way up."""
    x0, y0, x1, y1 = world.bounds
    return MapTransform.fit(world.bounds, quarter_turns=int(y1 - y0 > x1 - x0) + 2 * int(rng.integers(2)))


class Scene:
    def __init__(self, job: Job, folder: Path) -> None:
        self.job, self.folder = job, folder
        self.rejected: Counter[str] = Counter()
        self.frames = 0
        self.family = Family(job)
        self.world = self.family.world(self.family.own)
        self.renderer = Renderer(self.world)
        self.transform = landscape(self.world, job.stream("map"))
        self.map = draw_map(self.world, "medium", self.transform)
        self.boxed: dict[Target, str] = {}
        self.spots = cache(self._spots)
        self.doorways_between = cache(lambda a, b: rooms_between(self.world, a, b))
        self._files = f"{WORLDS}/{job.scene}"
        save_world(self.world, folder / self._files / "world.zip")
        write_atomically(folder / self._files / "map.png", _encoded(self.map, "png"))
        self.walks = [
            self.film(plan_route(self.world, job.stream("route", n), job.difficulty.detours), f"route-{n}")
            for n in range(job.preset.routes if job.split == "test" else 1)
        ]

    def film(self, route: Sequence[Pose], name: str) -> Walk:
        self.frames += len(route)
        return film(self.renderer, route, self.folder, f"{self._files}/{name}.json")

    def accepts(self, objection: str | None) -> bool:
        """Whether a filter had no objection. Counts it if it had."""
        if objection:
            self.rejected[objection] += 1
        return objection is None

    @cached_property
    def targets(self) -> list[Target]:
        every = (Target(item, walk) for walk in self.walks for item in self.world.items)
        return [target for target in every if self.accepts(filters.target_objection(target, self.renderer))]

    @cached_property
    def named_targets(self) -> list[Target]:
        return [
            target for target in self.targets if self.accepts(filters.name_objection(target.item, self.world))
        ]

    def _spots(self, walk: Walk) -> tuple[NDArray[np.float64], NDArray[np.int_]]:
        """Places off the route to take a current view from, and the room of each."""
        floor = free_floor(self.world, STANDING_ROOM_M)
        points = self.job.stream("spots").uniform(floor.bounds[:2], floor.bounds[2:], (_SPOTS, 2)).round(3)
        points = points[shapely.contains_xy(floor, *points.T)]
        off_route = walk.distance_m(points) >= filters.OFF_ROUTE_M
        self.rejected["view on the route"] += int(np.count_nonzero(~off_route))
        rooms = np.array(
            [-1 if (room := room_at(self.world, *p)) is None else room for p in points[off_route]], int
        )
        return points[off_route][rooms >= 0], rooms[rooms >= 0]

    def region(self, xy: ArrayLike) -> NDArray[np.int_]:
        """Which ninth of the building's bounds, as the map shows them, each point is in."""
        corners = self.transform.to_map(np.reshape(self.world.bounds, (2, 2)))
        share = (self.transform.to_map(xy) - corners.min(axis=0)) / np.ptp(corners, axis=0)
        return (share * 3).astype(int).clip(0, 2) @ (1, 3)

    def store(self, image: Image, kind: str = "png") -> str:
        return store_bytes(self.folder, _encoded(image, kind), f".{kind}")

    def current_view(self, pose: Pose) -> str:
        return self.store(fromarray(self.renderer.view(pose, CAMERA).colour), "jpg")

    def uid(self, task: Task, slot: Slot) -> str:
        return f"{self.job.scene}_{self.job.name('question', task.name, slot.number)[:10]}"

    def question(
        self,
        task: Task,
        slot: Slot,
        walk: Walk,
        texts: Sequence[str],
        images: Sequence[str],
        answer: object,
        *,
        pose: Pose | None = None,
        target: Target | None = None,
        truth: Mapping[str, Any] | None = None,
        factors: Mapping[str, float] | None = None,
    ) -> Question:
        """A row, with the ground truth and the factors that follow from its walk, pose and target."""
        video = walk.video if task.video else None
        if target and task.video == "annotated":
            if target not in self.boxed:
                self.boxed[target] = annotate(walk, target.item.id, self.folder)
            video = self.boxed[target]
        return Question(
            uid=self.uid(task, slot),
            task=task.name,
            scene=self.job.scene,
            source="generated",
            texts=tuple(texts),
            video=video,
            images=tuple(images),
            answer=KINDS[task.kind].spell(answer),
            truth={**self._truth(walk, pose, target), **(truth or {})},
            factors={
                name: round(value, 2)
                for name, value in (self._factors(walk, pose, target) | dict(factors or {})).items()
            },
        )

    def _truth(self, walk: Walk, pose: Pose | None, target: Target | None) -> dict[str, Any]:
        def on_map(xy: ArrayLike) -> list[Any]:
            return self.transform.to_map(xy).round().astype(int).tolist()

        drawn = {"route": on_map(shapely.LineString(walk.points).simplify(0.1).coords)}
        truth: dict[str, Any] = {
            "world": f"{self._files}/world.zip",
            "route": walk.route,
            "camera": asdict(CAMERA),
            "map": asdict(self.transform),
            "map_image": f"{self._files}/map.png",
            "on_map": drawn,
        }
        if pose:
            truth["pose"] = asdict(pose)
            drawn["pose"] = [*on_map((pose.x, pose.y)), round(self.transform.heading_deg(pose.yaw_deg))]
        if target:
            item = target.item
            position = [round(float(value), 4) for value in item.centre]
            truth["target"] = {
                "id": item.id,
                "category": item.category,
                "position": position,
                "room": item.room,
            }
            truth["target_frames"] = walk.frames_showing(item.id)
            drawn["target"] = on_map(target.xy)
        return truth

    def _factors(self, walk: Walk, pose: Pose | None, target: Target | None) -> dict[str, float]:
        factors = {
            "area_m2": self.family.own.plan.area_m2,
            "rooms": len(self.world.rooms),
            "route_length_m": walk.length_m,
        }
        if target:
            factors["sampled_frames_with_target"] = len(target.sampled_frames)
        if target and pose:
            factors["rooms_between"] = self.doorways_between(
                room_at(self.world, pose.x, pose.y), target.item.room
            )
            factors["distance_m"] = pose.distance_m(*target.xy)
        return factors


def _encoded(image: Image, kind: str) -> bytes:
    content = io.BytesIO()
    if kind == "jpg":
        image.save(content, "JPEG", quality=92, subsampling=0)
    else:
        image.save(content, "PNG", compress_level=3)
    return content.getvalue()
