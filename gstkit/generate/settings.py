"""What to build: presets, difficulties, and the list of scene jobs that follows from them."""

import hashlib
import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from gstkit.errors import InputError, argument, name_some, quote
from gstkit.generate.sources import UserFile
from gstkit.registry import BENCHMARKS, Benchmark
from gstkit.registry.entry import PROTOCOL_FRAMES
from gstkit.registry.gst import GST
from gstkit.tasks import Task
from gstkit.world.repeating.tiles import Extent

# Raise one when the same settings would give something else, so that no build resumes across the change.
# Only the first two seed anything: new questions keep a seed's buildings, and new pixels keep both.
BUILDINGS_VERSION = 1
QUESTIONS_VERSION = 1
APPEARANCE_VERSION = 2

MOST_SCENES = 100_000
OFFICIAL_SCENES = 50
TWINS = 4  # In a set.

Split = Literal["test", "train"]


@dataclass(frozen=True)
class Preset:
    scenes: int
    train_scenes: int
    routes: int  # In a test scene. A training scene has one, which buys more buildings for the time.
    questions: int | None  # For each task and scene: questions, or sets of twins. None: at the official rate.
    size_share: float = 1  # How much of the difficulty's range of sizes is used.
    buildings: int = 10  # Of the scene's kind and size, among which its distractors are drawn.
    frames_a_sample: int = 4  # In a test video of twins: how many frames are filmed for each that is sampled.
    light_detail: float = 1


PRESETS = {
    "quick": Preset(scenes=4, train_scenes=2, routes=1, questions=2, size_share=0.135, buildings=5),
    "full": Preset(scenes=OFFICIAL_SCENES, train_scenes=30, routes=4, questions=None),
}
TWIN_PRESETS = {
    "quick": Preset(scenes=6, train_scenes=1, routes=1, questions=1, frames_a_sample=2, light_detail=0.3),
    "full": Preset(scenes=OFFICIAL_SCENES, train_scenes=30, routes=1, questions=None, light_detail=0.6),
}
STILL_PRESETS = {
    "quick": Preset(scenes=3, train_scenes=1, routes=0, questions=1, light_detail=0.3),
    "full": Preset(scenes=OFFICIAL_SCENES, train_scenes=10, routes=0, questions=None, light_detail=0.5),
}
# A training set of a stated size asks this many questions of each scene.
DENSE_QUESTIONS = {"plain": 960, "twins": 192, "stills": 320}


@dataclass(frozen=True)
class Difficulty:
    size: tuple[float, float]  # Where in its kind's range a building's area lies, from 0 to 1.
    detours: int  # Returns to places already seen, which lengthen a route.
    # The fewest doorways between viewer and target, where no Local set needs a line of sight.
    rooms_between: int
    distance_m: tuple[float, float]
    local_every: int  # One in this many eligible questions gets a Local set.
    distractors: Literal["other buildings", "mirror images", "one wall"]
    wall_margin_m: float  # Any two maps differ by at least this much wall.
    clip_m: tuple[float, float]


DIFFICULTIES = {
    "standard": Difficulty((0, 1), 0, 0, (1.3, 14), 2, "other buildings", 8, (6, 9)),
    "hard": Difficulty((0.5, 1), 2, 1, (1.8, 18), 3, "mirror images", 8, (9, 13)),
    "extreme": Difficulty((0.85, 1), 5, 2, (2.5, 24), 4, "one wall", 2, (13, 18)),
}


@dataclass(frozen=True)
class TwinDifficulty:
    extent: Extent
    sampled_frames: int  # Enough that each overlaps the next, on a walk round a building of this extent.
    turns_between: int  # The fewest corners of the walk between view and target, for all twins but one.


TWIN_DIFFICULTIES = {
    "standard": TwinDifficulty(Extent(1, 1, (3, 3), (2, 4), 0, (2, 4), (2, 3)), PROTOCOL_FRAMES, 0),
    "hard": TwinDifficulty(Extent(2, 2, (4, 3), (3, 5), 1, (1, 3), (5, 8)), 128, 2),
    "extreme": TwinDifficulty(Extent(3, 4, (5, 4), (3, 5), 2, (3, 6), (8, 12)), 256, 4),
}


@dataclass(frozen=True)
class Settings:
    """The same settings give the same questions. None takes the preset's number of scenes."""

    preset: str = "quick"
    seed: int = 0
    scenes: int | None = None
    train_scenes: int | None = None
    difficulty: str = "standard"
    twins: bool = False
    secret: bool = False
    tasks: tuple[str, ...] = ()  # Full names. None of them means all.
    benchmark: str = GST.name
    train_questions: int | None = None
    worlds: tuple[UserFile, ...] = ()  # The user's scenes, in place of generated buildings.
    plugins: tuple[UserFile, ...] = ()  # Python files with families of the user's own.

    def __post_init__(self) -> None:
        for what, name, known in (
            ("preset", self.preset, PRESETS),
            ("difficulty", self.difficulty, DIFFICULTIES),
            ("benchmark", self.benchmark, [each.name for each in BENCHMARKS]),
        ):
            if name not in known:
                raise InputError(f"there is no {what} {quote(name)}. Use one of {name_some(list(known))}")
        if self.design == "stills" and self.difficulty != "standard":
            raise InputError(f"{self.benchmark} has one difficulty. Leave {argument('difficulty')} out")
        if self.seed < 0:
            raise InputError(f"the seed is {self.seed}. Use a whole number, 0 or more")
        if self.train_questions is not None and self.train_questions < 1:
            raise InputError(f"{argument('train_questions')} must be 1 or more; got {self.train_questions}")
        counts = self.count("test"), self.count("train")
        if min(counts) < 0 or not 0 < sum(counts) <= MOST_SCENES:
            raise InputError(
                f"a build has 1 to {MOST_SCENES:,} scenes; got {counts[0]:,} and {counts[1]:,} for training"
            )

    @property
    def sizes(self) -> Preset:
        return {"plain": PRESETS, "twins": TWIN_PRESETS, "stills": STILL_PRESETS}[self.design][self.preset]

    @property
    def design(self) -> str:
        return "stills" if not self.entry.has_video else "twins" if self.twins else "plain"

    @property
    def entry(self) -> Benchmark:
        return next(each for each in BENCHMARKS if each.name == self.benchmark)

    @property
    def sampled_frames(self) -> int:
        return TWIN_DIFFICULTIES[self.difficulty].sampled_frames if self.twins else PROTOCOL_FRAMES

    def count(self, split: Split) -> int:
        if self.worlds:
            return sum(world.split == split for world in self.worlds)
        if split == "test":
            return self.sizes.scenes if self.scenes is None else self.scenes
        if self.train_scenes is None and self.train_questions:
            weights = {task.name: self.dense_weight(task) for task in self.entry.configs[0].tasks}
            share = sum(weights.get(name, 1) for name in self.tasks or weights) / sum(weights.values())
            return math.ceil(self.train_questions / (share * DENSE_QUESTIONS[self.design]))
        return self.sizes.train_scenes if self.train_scenes is None else self.train_scenes

    def dense_weight(self, task: Task) -> int:
        """A task's share of a training set of a stated size. A building has many views, but one plan."""
        return 4 if self.design == "plain" and "view" in task.images else 1

    def as_dict(self) -> dict[str, object]:
        """For the manifest, and to tell an unfinished build from another. It holds no path."""
        always = {
            "preset": self.preset,
            "seed": self.seed,
            "scenes": self.count("test"),
            "train_scenes": self.count("train"),
            "difficulty": self.difficulty,
            "generator": QUESTIONS_VERSION,
            "buildings": BUILDINGS_VERSION,
            "appearance": APPEARANCE_VERSION,
        }
        where_set = {
            "twins": self.twins,
            "sampled_frames": self.sampled_frames != PROTOCOL_FRAMES and self.sampled_frames,
            "tasks": list(self.tasks),
            "benchmark": self.benchmark != GST.name and self.benchmark,
            "train_questions": self.train_questions,
            "worlds": [world.as_dict() for world in self.worlds],
            "plugins": [plugin.as_dict() for plugin in self.plugins],
        }
        return always | {name: value for name, value in where_set.items() if value}

    def jobs(self) -> Iterator["Job"]:
        splits: tuple[Split, ...] = ("test", "train")
        return (Job(self, split, index) for split in splits for index in range(self.count(split)))


@dataclass(frozen=True)
class Job:
    """One scene. It depends on no other, and not on how many there are."""

    settings: Settings
    split: Split
    index: int
    attempt: int = 0  # A scene that cannot fill its slots is drawn again.

    @property
    def preset(self) -> Preset:
        return self.settings.sizes

    @property
    def difficulty(self) -> Difficulty:
        return DIFFICULTIES[self.settings.difficulty]

    @property
    def scene(self) -> str:
        return f"{self.split}_{self._hash(BUILDINGS_VERSION, self.index, 'scene')[:10]}"

    @property
    def sources(self) -> list[UserFile]:
        """The user's scenes on this side of the split. This job's own is at its index."""
        return [world for world in self.settings.worlds if world.split == self.split]

    @property
    def is_dense(self) -> bool:
        """Whether it belongs to a training set of a stated size, which films only the sampled frames."""
        return self.split == "train" and self.settings.train_questions is not None

    @property
    def frames_a_sample(self) -> int:
        """Of a video of twins. Long walks get fewer, and no trainer looks between the sampled frames."""
        most = self.preset.frames_a_sample if self.settings.sampled_frames == PROTOCOL_FRAMES else 2
        return most if self.split == "test" else 1

    def share(self, total: int, scenes: int) -> range:
        """Which of `total` slots, spread evenly over so many scenes, are this scene's."""
        return range(self.index * total // scenes, (self.index + 1) * total // scenes)

    def numbers(self, task: Task, unofficial_count: int = 0, twins: int = TWINS) -> range:
        """Which of the task's slots, counted over all scenes, are this scene's in a preset."""
        if self.preset.questions is not None:
            return self.share(self.preset.questions, 1)
        questions = task.official_count or unofficial_count
        return self.share(round(questions / twins) if self.settings.twins else questions, OFFICIAL_SCENES)

    def name(self, *key: object) -> str:
        """A name that tells nothing of the seed or the key."""
        return self._hash(QUESTIONS_VERSION, *key)

    def stream(self, *key: object) -> np.random.Generator:
        """This scene's own random stream for one purpose in asking."""
        return self._stream(QUESTIONS_VERSION, "scene", self.index, *key, *self._again)

    def building_stream(self, *key: object) -> np.random.Generator:
        """This scene's own random stream for one purpose in building and walking."""
        return self._stream(BUILDINGS_VERSION, "scene", self.index, *key, *self._again)

    @property
    def _again(self) -> tuple[object, ...]:
        return ("attempt", self.attempt) if self.attempt else ()

    def _stream(self, version: int, *key: object) -> np.random.Generator:
        return np.random.default_rng(int(self._hash(version, "stream", *key), 16))

    def _hash(self, version: int, *key: object) -> str:
        s = self.settings
        # Sets of other designs have other names, so that no file of predictions fits two of them.
        design = (
            ["twins"] * s.twins + [s.benchmark] * (s.benchmark != GST.name) + [w.sha256 for w in s.worlds]
        )
        content = json.dumps([version, s.seed, s.preset, s.difficulty, self.split, *key, *design])
        return hashlib.sha256(content.encode()).hexdigest()

    def stratified(self, what: str, number: int, block: int, version: int = QUESTIONS_VERSION) -> float:
        """From 0 to 1. Each `block` consecutive numbers cover that range evenly, in a random order.

        This is how answers are balanced over scenes that are built apart.
        """
        rng = self._stream(version, what, number // block)
        return float((rng.permutation(block) + rng.random(block))[number % block] / block)
