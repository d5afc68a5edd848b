"""The one table of tasks, and the configs that group them."""

from collections.abc import Iterable
from dataclasses import dataclass

from gstkit.errors import InputError, name_some, quote


@dataclass(frozen=True)
class Task:
    name: str
    title: str
    competency: str
    kind: str  # Of its answer: a key of `gstkit.scoring.KINDS`.
    video: str | None  # exploration, annotated or clip
    images: tuple[str, ...]
    official_count: int | None = None  # Inferred from the granularity of the published scores.


@dataclass(frozen=True)
class Config:
    name: str
    split: str
    tasks: tuple[Task, ...]
    how_to_make: str


OBJECT, SELF, STRUCTURE = "object_localization", "self_localization", "scene_structure"
LOCAL_VIDEO, LOCAL_IMAGE = "local_video", "local_image"
_VIEW, _MAP = ("view",), ("medium map",)

# fmt: off
GLOBAL_TASKS = (
    Task("Object_Localization_Egocentric_Direction_visual", "Direction (visual)",
         OBJECT, "angle", "annotated", _VIEW, 224),
    Task("Object_Localization_Egocentric_Distance_visual", "Distance (visual)",
         OBJECT, "distance", "annotated", _VIEW, 230),
    Task("Object_Localization_Global_Position_visual", "Position (visual)",
         OBJECT, "point", "annotated", _MAP, 339),
    Task("Object_Localization_Egocentric_Direction_semantic", "Direction (semantic)",
         OBJECT, "angle", "exploration", _VIEW, 208),
    Task("Object_Localization_Egocentric_Distance_semantic", "Distance (semantic)",
         OBJECT, "distance", "exploration", _VIEW, 226),
    Task("Object_Localization_Global_Position_semantic", "Position (semantic)",
         OBJECT, "point", "exploration", _MAP, 229),
    Task("Self_Localization_Global_Position", "Own position",
         SELF, "point", "exploration", _VIEW + _MAP, 258),
    Task("Self_Localization_Global_Orientation", "Own orientation",
         SELF, "angle", "exploration", _VIEW + _MAP, 223),
    Task("Global_Structure_Understanding_Topdown_Selection_Easy", "Top-down (easy)",
         STRUCTURE, "choice", "exploration", ("easy map",) * 4, 216),
    Task("Global_Structure_Understanding_Topdown_Selection_Medium", "Top-down (medium)",
         STRUCTURE, "choice", "exploration", _MAP * 4, 220),
    Task("Global_Structure_Understanding_Topdown_Selection_Hard", "Top-down (hard)",
         STRUCTURE, "choice", "exploration", ("hard map",) * 4, 178),
    Task("Global_Structure_Understanding_Trajectory_Selection", "Trajectory",
         STRUCTURE, "choice", "clip", ("route map",) * 4, 211),
)
# The official code has one name for both variants. Ours differ, so that no score can mix them.
LOCAL_TASKS = (
    Task("semantic_target_direction_seen", "Direction (Local-Video)",
         LOCAL_VIDEO, "angle", "exploration", _VIEW),
    Task("semantic_target_distance_seen", "Distance (Local-Video)",
         LOCAL_VIDEO, "distance", "exploration", _VIEW),
    Task("semantic_target_direction_seen_image", "Direction (Local-Image)",
         LOCAL_IMAGE, "angle", None, _VIEW),
    Task("semantic_target_distance_seen_image", "Distance (Local-Image)",
         LOCAL_IMAGE, "distance", None, _VIEW),
)
# fmt: on

# Each Global task, with its Local-Video and Local-Image counterparts.
LOCAL_SETS = tuple(zip(GLOBAL_TASKS[3:5], LOCAL_TASKS[:2], LOCAL_TASKS[2:], strict=True))

BENCH = Config("GST-Bench", "test", GLOBAL_TASKS, "`gst-bench import` or `gst-bench build`")
LOCAL = Config(
    "GST-Bench-Local",
    "test",
    LOCAL_TASKS,
    "`gst-bench build`, or `gst-bench import` from a release that has the Local tasks",
)
TRAIN = Config("GST-Train", "train", GLOBAL_TASKS, "`gst-bench build`")

CONFIGS = {config.name: config for config in (BENCH, LOCAL, TRAIN)}
TASKS = {task.name: task for config in CONFIGS.values() for task in config.tasks}

_SPELLINGS = {name.lower(): task for name, task in TASKS.items()} | {
    "global_structure_understanding_trajection_selection": GLOBAL_TASKS[-1]
}


def find_task(name: object) -> Task | None:
    """The task of this name, in any letter case and in either of the release's spellings."""
    return _SPELLINGS.get(name.strip().lower()) if isinstance(name, str) else None


def task_named(name: object) -> Task:
    task = find_task(name)
    if task is None:
        raise InputError(f"unknown task {quote(name)}. The tasks are {name_some(list(TASKS), len(TASKS))}")
    return task


def config_of(tasks: Iterable[Task]) -> Config:
    """The evaluation config that holds all of these tasks."""
    wanted = set(tasks)
    for config in CONFIGS.values():
        if wanted <= set(config.tasks):
            return config
    raise InputError(
        "these tasks belong to different configs, whose scores have no common average: "
        f"{name_some(sorted(task.name for task in wanted), len(TASKS))}. Score each config by itself"
    )
