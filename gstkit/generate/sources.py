"""Files that users hand to a build: their scenes, and their families of questions."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from os import PathLike
from pathlib import Path

from tqdm import tqdm

from gstkit.data.checksums import sha256_of
from gstkit.errors import InputError, argument
from gstkit.world import World, import_gltf, load_world

WORLD_SUFFIXES = (".glb", ".gltf", ".zip")
TRAIN_SHARE = 0.25


@dataclass(frozen=True)
class UserFile:
    path: Path
    sha256: str
    split: str | None = None  # Of a scene.

    @classmethod
    def of(cls, path: str | PathLike[str]) -> "UserFile":
        if not Path(path).is_file():
            raise InputError(f"there is no file {path}")
        return cls(Path(path).resolve(), sha256_of(Path(path)))

    def as_dict(self) -> dict[str, str]:
        return {"name": self.path.name, "sha256": self.sha256} | ({"split": self.split} if self.split else {})


@lru_cache(4)
def world_of(source: UserFile) -> World:
    return load_world(source.path) if source.path.suffix.lower() == ".zip" else import_gltf(source.path)


def shape_key(world: World) -> str:
    """The same for one building in any file format, however it is turned, mirrored or furnished."""
    x0, y0, x1, y1 = world.bounds
    sides = sorted(round(side) for side in (x1 - x0, y1 - y0))
    floor_m2 = round(sum(room.floor.area for room in world.rooms) / 4)
    return hashlib.sha256(str([sides, floor_m2]).encode()).hexdigest()[:12]


def gather_worlds(
    paths: Sequence[str | PathLike[str]], scenes: int | None, train_scenes: int | None
) -> tuple[UserFile, ...]:
    """Each scene once, with its side of the split. All are read now, so that a bad file stops no long build.

    A building's shape decides its side, so copies of it stay together and other scenes do not move it.
    """
    sources = {source.sha256: source for path in paths for source in map(UserFile.of, _files(Path(path)))}
    by_shape: dict[str, list[UserFile]] = {}
    for sha256 in tqdm(sorted(sources), "Reading scenes", unit=" scene", disable=None, leave=False):
        by_shape.setdefault(shape_key(world_of(sources[sha256])), []).append(sources[sha256])
    shapes = sorted(by_shape)
    if train_scenes is None:
        for_training = sum(int(shape, 16) < TRAIN_SHARE * 16 ** len(shape) for shape in shapes)
        train_scenes = for_training if for_training < len(shapes) else 0
    if train_scenes + (scenes or 0) > len(shapes):
        raise InputError(
            f"{argument('worlds')} has {len(shapes):,} different buildings, which is fewer than "
            f"{argument('scenes')} and {argument('train_scenes')} ask for"
        )
    sides = {"train": shapes[:train_scenes], "test": shapes[train_scenes:][:scenes]}
    return tuple(
        replace(each, split=side) for side, own in sides.items() for shape in own for each in by_shape[shape]
    )


def _files(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    visible = (
        each for each in path.rglob("*") if not any(p.startswith(".") for p in each.relative_to(path).parts)
    )
    found = sorted(each for each in visible if each.suffix.lower() in WORLD_SUFFIXES and each.is_file())
    if not found:
        raise InputError(f"{path} holds no scene. Expected .glb or .gltf files, or worlds saved as .zip")
    yield from found
