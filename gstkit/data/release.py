"""A published release, read and checked, and its import into a dataset folder."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from gstkit.data.folder import DatasetFolder, leaves_folder, open_dataset
from gstkit.data.frames import count_frames, read_image
from gstkit.data.media import store_file
from gstkit.data.rows import Question
from gstkit.data.writing import drafting, finish
from gstkit.errors import InputError, quote
from gstkit.tasks import TASKS


@dataclass(frozen=True)
class Broken:
    uid: str | None
    place: str
    causes: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.place}{f' ({quote(self.uid)})' if self.uid else ''}: {'; '.join(self.causes)}"


@dataclass(frozen=True)
class Release:
    folder: Path
    configs: Mapping[str, Sequence[Question]]  # Their media are still paths within `folder`.
    broken: tuple[Broken, ...]


def _file(folder: Path, relative: str) -> Path:
    return folder / relative.replace("\\", "/")


def media_problem(folder: Path, relative: str, video: bool) -> str | None:
    """Why a release's picture or video cannot be used, if it cannot."""
    path = _file(folder, relative)
    if (
        "\0" in relative
        or leaves_folder(relative)
        or not _within(Path(os.path.realpath(path)), folder.resolve())
    ):
        return f"{quote(relative)} leaves the release's folder"
    if not os.path.isfile(path):  # noqa: PTH113  (Path.is_file raises on a name that is too long)
        return f"{quote(relative)} is missing"
    try:
        count_frames(path) if video else read_image(path)
    except InputError as error:
        return str(error).replace(str(path), quote(relative), 1)
    return None


def _within(target: Path, folder: Path) -> bool:
    # A snapshot in the Hub's cache is all links into that cache's `blobs`.
    if (
        folder.parent.name == "snapshots"
        and target.is_relative_to(folder.parents[2])
        and "blobs" in target.parts
    ):
        return True
    return target.is_relative_to(folder)


def import_release(
    release: Release, out: Path, origin: Mapping[str, Any], skip_broken: bool
) -> DatasetFolder:
    problems = "".join(f"\n  {problem}" for problem in release.broken)
    if release.broken and not skip_broken:
        raise InputError(
            f"{release.folder} has broken records, so nothing was written:{problems}\n"
            "Mend them, or pass --skip-broken to import the rest."
        )
    if not release.configs:
        raise InputError(f"every record of {release.folder} is broken, so nothing was written:{problems}")
    paths = sorted({path for questions in release.configs.values() for q in questions for path in q.media})
    order = {name: place for place, name in enumerate(TASKS)}
    sources = {q.source for questions in release.configs.values() for q in questions}
    source = "official" if sources == {"official"} else "generated"
    with drafting(out) as draft:
        progress = tqdm(paths, desc="Copying", unit=" files", disable=None, leave=False)
        stored = {path: store_file(draft, _file(release.folder, path)) for path in progress}
        configs = {
            name: [
                replace(q, video=q.video and stored[q.video], images=tuple(stored[path] for path in q.images))
                for q in sorted(questions, key=lambda q: order[q.task])
            ]
            for name, questions in release.configs.items()
        }
        finish(draft, configs, source=source, origin=origin, left_out=map(asdict, release.broken))
    return open_dataset(out)
