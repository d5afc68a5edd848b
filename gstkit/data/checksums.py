"""Whether a file is still the one that was written.

A shard's hash is in the manifest, and a picture's or a video's is in its name. Those of the other files
that we write, such as the card and the worlds, are in SHA256SUMS, which `sha256sum -c` reads too.
"""

import hashlib
import re
import time
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path

from gstkit.files import write_atomically

CHECKSUMS = "SHA256SUMS"
_LINE = re.compile(r"^([0-9a-f]{64}) [ *](.+)$", re.M)
# The coarsest file clock in use. Until a file is this old, it could change again and keep its time stamps.
_CLOCK_TICK_S = 2


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def current_sha256(path: Path) -> str:
    """As `sha256_of`, but a file that has not changed since the last call is not read again."""
    status = path.stat()
    if time.time() - status.st_ctime < _CLOCK_TICK_S:
        return sha256_of(path)
    state = (status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return _remembered_sha256(path, state)


@lru_cache(2**16)
def _remembered_sha256(path: Path, _state: tuple[int, ...]) -> str:
    return sha256_of(path)


def write_checksums(
    folder: Path, relatives: Iterable[str], elsewhere: Mapping[str, str] | None = None
) -> None:
    """`elsewhere` has the hashes of files that belong to the folder, and are not on this machine."""
    hashes = {**(elsewhere or {}), **{relative: sha256_of(folder / relative) for relative in relatives}}
    lines = (f"{hashes[relative]}  {relative}\n" for relative in sorted(hashes))
    write_atomically(folder / CHECKSUMS, "".join(lines))


def read_checksums(folder: Path) -> dict[str, str]:
    """Each listed path with its hash. A folder from the first release lists none."""
    path = folder / CHECKSUMS
    text = path.read_text("utf-8", errors="replace") if path.is_file() else ""
    return {relative: sha256 for sha256, relative in _LINE.findall(text)}
