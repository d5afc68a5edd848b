"""Atomic writes: a reader sees the old file or the new one, never a part."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which becomes `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{secrets.token_hex(6)}.partial{path.suffix}")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_atomically(path: Path, content: str | bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content.encode() if isinstance(content, str) else content)


def link_or_copy(source: Path, path: Path) -> None:
    """For files that never change, such as media. A file that is already at `path` stays."""
    if not path.exists():
        with replacing(path) as scratch:
            try:
                os.link(source, scratch)
            except OSError:  # Another file system, or one without hard links.
                shutil.copyfile(source, scratch)
