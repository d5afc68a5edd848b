"""Sampled frames, kept on disk for every run, export and notebook of this user. The least used go first.

GST_CACHE names the folder, and GST_CACHE_MB its limit. A limit of 0 turns it off.
"""

import hashlib
import io
import os
import threading
import zipfile
from contextlib import suppress
from pathlib import Path

from gstkit.errors import InputError, quote

USUAL_MB = 8192  # Holds a full set's frames, which take about 3 MB a video.
_VERSION = 1  # Raise it when the same video would give other bytes.
_TIDY_AFTER = 0.05  # Of the limit, written since the folder was last measured.

_lock = threading.Lock()
_written_since_tidying: dict[Path, float] = {}


def read(*key: object) -> list[tuple[int, bytes]] | None:
    """Each frame's index and JPEG. A damaged entry counts as absent."""
    with suppress(OSError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile):
        if _limit_bytes():
            with zipfile.ZipFile(_path(key)) as entry:
                frames = [(int(name.partition("-")[2]), entry.read(name)) for name in entry.namelist()]
            os.utime(_path(key))
            return frames
    return None


def write(frames: list[tuple[int, bytes]], *key: object) -> None:
    """A cache that cannot be written, as on a full or read-only disk, only costs time."""
    limit, path, packed = _limit_bytes(), _path(key), io.BytesIO()
    if not limit:
        return
    with zipfile.ZipFile(packed, "w") as entry:
        for place, (index, content) in enumerate(frames):
            entry.writestr(f"{place}-{index}", content)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        scratch = path.with_name(f"{path.stem}-{os.getpid()}-{threading.get_ident()}.zip")
        scratch.write_bytes(packed.getbuffer())
        scratch.replace(path)
        with _lock:
            written = _written_since_tidying.get(path.parent, limit) + packed.tell()
            _written_since_tidying[path.parent] = 0 if written > _TIDY_AFTER * limit else written
            if written > _TIDY_AFTER * limit:
                _tidy(path.parent, (1 - _TIDY_AFTER) * limit)


def _tidy(folder: Path, most_bytes: float) -> None:
    entries = sorted(((path.stat(), path) for path in folder.glob("*.zip")), key=lambda e: -e[0].st_mtime_ns)
    for status, path in entries:
        if (most_bytes := most_bytes - status.st_size) < 0:
            path.unlink(missing_ok=True)


def _path(key: tuple[object, ...]) -> Path:
    home = os.environ.get("GST_CACHE") or Path(
        os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "gst-bench"
    )
    return Path(
        home, "sampled-frames", hashlib.sha256(repr((_VERSION, *key)).encode()).hexdigest()[:32] + ".zip"
    )


def _limit_bytes() -> float:
    stated = os.environ.get("GST_CACHE_MB") or str(USUAL_MB)
    if not stated.replace(".", "", 1).isdecimal():
        raise InputError(f"GST_CACHE_MB is {quote(stated)}. Give a number of megabytes, or 0 for no cache")
    return float(stated) * 2**20
