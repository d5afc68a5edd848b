"""A dataset folder's pictures and videos are named for their content.

So each is stored once, a name gives nothing away, and a row can never pick up another dataset's file.
"""

import hashlib
import shutil
from pathlib import Path

from gstkit.files import replacing, write_atomically

MEDIA = "media"


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def media_name(sha256: str, suffix: str) -> str:
    # Subfolders keep each under the Hub's limit of 10,000 files up to 2.5 million in all.
    return f"{MEDIA}/{sha256[:2]}/{sha256[:24]}{suffix.lower()}"


def store_file(folder: Path, source: Path) -> str:
    """Copy a file into a folder's media, unless it is there, and return its name."""
    name = media_name(sha256_of(source), source.suffix)
    if not (folder / name).exists():
        with replacing(folder / name) as scratch:
            shutil.copyfile(source, scratch)
    return name


def store_bytes(folder: Path, content: bytes, suffix: str) -> str:
    name = media_name(hashlib.sha256(content).hexdigest(), suffix)
    if not (folder / name).exists():
        write_atomically(folder / name, content)
    return name
