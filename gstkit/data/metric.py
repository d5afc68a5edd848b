"""The copy of the metric beside a dataset folder, where `evaluate.load("gst_metric")` looks for it."""

import os
from pathlib import Path

from gstkit.bundled import bundled
from gstkit.data.checksums import read_checksums, sha256_of, write_checksums
from gstkit.errors import InputError
from gstkit.files import write_atomically

METRIC = "gst_metric"
_SCRIPT = f"{METRIC}.py"
_FILES = ("README.md", _SCRIPT)


def parent_of(dataset: Path) -> Path:
    """Where a dataset folder's metric belongs: beside the name that the user gave, even if it is a link."""
    return Path(os.path.abspath(dataset)).parent  # noqa: PTH100  (`resolve` would follow the link)


def install_metric(parent: Path) -> Path:
    """Write the metric's folder into `parent`, and return it. One that the user made or edited is refused."""
    folder = parent / METRIC
    ours = (folder / _SCRIPT).is_file() and b"gstkit" in (folder / _SCRIPT).read_bytes()
    if folder.exists() and not ours and (folder.is_file() or _holds_anothers_files(folder)):
        raise InputError(f"{folder} is not our metric, so it is left alone")
    for name, sha256 in read_checksums(folder).items():
        if name in _FILES and (folder / name).is_file() and sha256_of(folder / name) != sha256:
            raise InputError(f"{folder / name} has been edited, so the metric is left alone")
    for name in _FILES:
        write_atomically(folder / name, bundled(f"metrics/{METRIC}/{name}").read_bytes())
    write_checksums(folder, _FILES)
    return folder


def _holds_anothers_files(folder: Path) -> bool:
    return any(folder.iterdir()) and _SCRIPT not in read_checksums(folder)
