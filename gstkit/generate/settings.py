"""What to build: presets, difficulties, and the list of scene jobs that follows from them."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Literal

import numpy as np

from gstkit.errors import InputError, name_some, quote
from gstkit.tasks import Task

# Raise this when the same settings would give other questions, so that no build resumes across the change.
GENERATOR_VERSION = 1
MOST_SCENES = 100_000
OFFICIAL_SCENES = 50

Split = Literal["test", "train"]


@dataclass(frozen=True)
class Preset:
    scenes: int
    train_scenes: int
    routes: int  # In a test scene. A training scene has one, which buys more buildings for the time.
    questions: int | None  # For each task and scene. None: at the official set's rate.
    size_share: float  # How much of the difficulty's range of sizes is used.
    buildings: int  # Of the scene's kind and size, among which its distractors are drawn.


PRESETS = {
    "quick": Preset(scenes=4, train_scenes=2, routes=1, questions=2, size_share=0.135, buildings=5),
    "full": Preset(
        scenes=OFFICIAL_SCENES, train_scenes=30, routes=4, questions=None, size_share=1, buildings=10
    ),
}


@dataclass(frozen=True)
class Difficulty:
    size: tuple[float, float]  # Where in its kind's range a building's area lies, from 0 to 1.
    detours: int  # Returns to places already seen, which lengthen a route.
    rooms_between: (
        int  # The fewest doorways between viewer and target, where no Local set needs a line of sight.
    )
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
class Settings:
    """The same settings give the same questions. None takes the preset's number of scenes."""

    preset: str = "quick"
    seed: int = 0
    scenes: int | None = None
    train_scenes: int | None = None
    difficulty: str = "standard"

    def __post_init__(self) -> None:
        for what, name, known in (
            ("preset", self.preset, PRESETS),
            ("difficulty", self.difficulty, DIFFICULTIES),
        ):
            if name not in known:
                raise InputError(f"there is no {what} {quote(name)}. Use one of {name_some(list(known))}")
        if self.seed < 0:
            raise InputError(f"the seed is {self.seed}. Use a whole number, 0 or more")
        counts = self.count("test"), self.count("train")
        if min(counts) < 0 or not 0 < sum(counts) <= MOST_SCENES:
            raise InputError(
                f"a build has 1 to {MOST_SCENES:,} scenes; got {counts[0]:,} and {counts[1]:,} for training"
            )

    def count(self, split: Split) -> int:
        preset = PRESETS[self.preset]
        asked, usual = (
            (self.scenes, preset.scenes) if split == "test" else (self.train_scenes, preset.train_scenes)
        )
        return usual if asked is None else asked

    def as_dict(self) -> dict[str, object]:
        counts = {"scenes": self.count("test"), "train_scenes": self.count("train")}
        return asdict(self) | counts | {"generator": GENERATOR_VERSION}

    def jobs(self) -> Iterator["Job"]:
        splits: tuple[Split, ...] = ("test", "train")
        return (Job(self, split, index) for split in splits for index in range(self.count(split)))


@dataclass(frozen=True)
class Job:
    """One scene. It depends on no other, and not on how many there are."""

    settings: Settings
    split: Split
    index: int

    @property
    def preset(self) -> Preset:
        return PRESETS[self.settings.preset]

    @property
    def difficulty(self) -> Difficulty:
        return DIFFICULTIES[self.settings.difficulty]

    @property
    def scene(self) -> str:
        return f"{self.split}_{self.name(self.index, 'scene')[:10]}"

    def numbers(self, task: Task) -> range:
        """Which of the task's questions, counted over all scenes, are this scene's."""
        if self.preset.questions is not None:
            return range(self.index * self.preset.questions, (self.index + 1) * self.preset.questions)
        total = task.official_count or 0
        return range(self.index * total // OFFICIAL_SCENES, (self.index + 1) * total // OFFICIAL_SCENES)

    def name(self, *key: object) -> str:
        """A name that tells nothing of the seed or the key."""
        s = self.settings
        content = json.dumps([GENERATOR_VERSION, s.seed, s.preset, s.difficulty, self.split, *key])
        return hashlib.sha256(content.encode()).hexdigest()

    def shared_stream(self, *key: object) -> np.random.Generator:
        """A random stream that is the same in every scene of the split."""
        return np.random.default_rng(int(self.name("stream", *key), 16))

    def stream(self, *key: object) -> np.random.Generator:
        """This scene's own random stream for one purpose."""
        return self.shared_stream("scene", self.index, *key)

    def stratified(self, what: str, number: int, block: int) -> float:
        """From 0 to 1. Each `block` consecutive numbers cover that range evenly, in a random order.

        This is how answers are balanced over scenes that are built apart.
        """
        rng = self.shared_stream(what, number // block)
        return float((rng.permutation(block) + rng.random(block))[number % block] / block)
