"""The dataset builder, and one call for a row's frames, images or prompt.

`datasets` no longer runs loading scripts, so this module writes a script-free folder instead:

    import gst_bench
    from datasets import load_dataset

    gst_bench.import_release("qwerirwq/GST-Bench")
    row = load_dataset("gst-bench", split="test")[0]
    gst_bench.messages(row)
"""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from PIL.Image import Image

from gstkit.data import DatasetFolder, Question, hub, open_dataset, read_frames, release
from gstkit.data.frames import PROTOCOL_FRAMES, chat_messages, read_image
from gstkit.data.manifest import MANIFEST
from gstkit.errors import InputError
from gstkit.registry import BENCHMARKS
from gstkit.tasks import benchmark_of

__all__ = ["build", "frames", "images", "import_release", "messages"]

_Folder = str | PathLike[str]
_DEFAULT_FOLDER = "gst-bench"


def import_release(
    source: _Folder = "qwerirwq/GST-Bench",
    out: _Folder = _DEFAULT_FOLDER,
    *,
    revision: str | None = None,
    skip_broken: bool = False,
) -> DatasetFolder:
    """Write a published release, a folder or a Hub id, as a dataset folder with `gst_metric/` beside it.

    Its files show which benchmark it is.
    """
    # Before a download of gigabytes, as far as that can be known.
    release.check_target(Path(out), next((each for each in BENCHMARKS if each.hub_id == source), None))
    if isinstance(source, str) and hub.is_hub_id(source):
        folder = hub.download(source, revision)
        origin = {"release": source, "revision": folder.name}
    else:
        folder = Path(source)
        if not folder.is_dir():
            raise InputError(f"{source} is neither a folder nor a Hub id (owner/name)")
        if revision:
            raise InputError(f"{source} is a folder, and only a Hub id has revisions")
        origin = {"release": folder.resolve().name}
    benchmark = release.recognise(folder)
    release.check_target(Path(out), benchmark)
    return release.import_release(release.read_release(benchmark, folder), Path(out), origin, skip_broken)


def build(
    out: _Folder = _DEFAULT_FOLDER,
    *,
    preset: str = "quick",
    difficulty: str = "standard",
    seed: int | None = None,
    secret: bool = False,
    scenes: int | None = None,
    train_scenes: int | None = None,
    workers: int | None = None,
    ray: str | None = None,
    twins: bool = False,
    worlds: Sequence[_Folder] | None = None,
    tasks: Sequence[str] | None = None,
    benchmark: str | None = None,
    train_questions: int | None = None,
) -> DatasetFolder:
    """Generate a dataset folder, with `gst_metric/` beside it. The arguments are `gst-bench build`'s flags.

    With `secret`, `out` has no answers, and the folder returned is its private half. Workers are processes,
    so a script must call this under `if __name__ == "__main__":`. `ray` is the address of a cluster to
    run the scenes on. `out` may be an fsspec URL; the folder returned then fetches files as they are used.
    """
    arguments = dict(locals())
    from gstkit.generate.building import build_dataset

    return build_dataset(**arguments)


def frames(
    row: Mapping[str, Any], data: _Folder = _DEFAULT_FOLDER, count: int = PROTOCOL_FRAMES
) -> list[Image]:
    """The frames of a row's video that the protocol samples; none for a row without a video.

    `data` is the folder or Hub id that the row was loaded from.
    """
    return read_frames(_locate(row["video"], data), count) if row["video"] else []


def images(row: Mapping[str, Any], data: _Folder = _DEFAULT_FOLDER) -> list[Image]:
    """A row's pictures, such as its current view and maps, in the prompt's order."""
    return [read_image(_locate(path, data)) for path in row["images"]]


def messages(
    row: Mapping[str, Any], data: _Folder = _DEFAULT_FOLDER, count: int = PROTOCOL_FRAMES
) -> list[dict[str, Any]]:
    """A row's prompt for `processor.apply_chat_template`, with the video as `count` images."""
    asking = benchmark_of(row["task"]).asking
    parts: list[tuple[str, Any]] = []
    for kind, value in Question.from_row(row).prompt():
        if kind == "video":
            parts += [("image", frame) for frame in frames(row, data, count)]
        elif kind == "image":
            image = read_image(_locate(value, data))
            if asking.jpeg:
                image.thumbnail((asking.jpeg[0],) * 2)
            parts.append((kind, image))
        else:
            parts.append((kind, value))
    return chat_messages(parts, asking.system)


def _locate(relative: str, data: _Folder) -> Path:
    if isinstance(data, str) and hub.is_hub_id(data):
        data = hub.download(data, files=[MANIFEST, relative])
    return open_dataset(data).locate(relative)
