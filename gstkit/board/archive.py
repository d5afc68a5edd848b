"""A board's lasting copy in a Hub dataset repository. Files are added, and never changed."""

import gzip
import json
import secrets
import zlib
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from gstkit.board.entries import Submission, now
from gstkit.board.notes import TABLES, Note
from gstkit.errors import InputError

FORMAT_VERSION = 1
_SUFFIX = ".json.gz"
_DOWNLOADS_AT_ONCE = 8
_KINDS = {table: kind for kind, table in TABLES.items()}


class Archive:
    def __init__(self, repo_id: str, fingerprint: str) -> None:
        self.repo_id = repo_id
        self._fingerprint = fingerprint
        self._read: set[str] = set()

    def add_submission(self, submission: Submission, replies: Mapping[str, str]) -> None:
        self._add(f"entries/{submission.id}", {"submission": asdict(submission), "replies": replies})

    def add_notes(self, notes: Sequence[Note]) -> None:
        name = f"notes/{now()[:10]}/{secrets.token_hex(8)}"
        self._add(name, {"notes": [[TABLES[type(note)], asdict(note)] for note in notes]})

    def news(self) -> Iterator[tuple[Submission, dict[str, str]] | list[Note]]:
        """Each submission with its replies, and each batch of notes, that no earlier call gave."""
        from huggingface_hub import HfApi

        api, folder = HfApi(), f"{self._fingerprint}/"
        try:
            names = api.list_repo_files(self.repo_id, repo_type="dataset")
            names = [n for n in names if n.startswith(folder) and n.endswith(_SUFFIX) and n not in self._read]
            with ThreadPoolExecutor(_DOWNLOADS_AT_ONCE) as pool:
                paths = list(pool.map(partial(api.hf_hub_download, self.repo_id, repo_type="dataset"), names))
        except Exception as error:  # The Hub's client lets its HTTP library's own errors through.
            raise InputError(
                f"the board's archive, the Hub dataset {self.repo_id}, cannot be read ({cause_of(error)}). "
                "Check that it exists, and that HF_TOKEN may read and write it"
            ) from error
        for name, path in zip(names, paths, strict=True):
            yield self._parse(Path(str(path)), f"{name} in {self.repo_id}")
            self._read.add(name)

    def _parse(self, path: Path, place: str) -> tuple[Submission, dict[str, str]] | list[Note]:
        try:
            content = json.loads(gzip.decompress(path.read_bytes()))
            if (version := content["format_version"]) <= FORMAT_VERSION:
                if "notes" in content:
                    return [_KINDS[table](**fields) for table, fields in content["notes"]]
                return Submission.from_dict(content["submission"]), content["replies"]
        except (OSError, EOFError, zlib.error, ValueError, KeyError, TypeError) as error:
            raise InputError(
                f"{place} is damaged ({error}). Restore it from the repository's history"
            ) from None
        raise InputError(
            f"{place} has format version {version}; this release reads {FORMAT_VERSION}. Upgrade gst-bench"
        )

    def _add(self, name: str, content: Mapping[str, Any]) -> None:
        from huggingface_hub import HfApi

        packed = gzip.compress(json.dumps({"format_version": FORMAT_VERSION, **content}).encode(), 6, mtime=0)
        try:
            HfApi().upload_file(
                path_or_fileobj=packed,
                path_in_repo=f"{self._fingerprint}/{name}{_SUFFIX}",
                repo_id=self.repo_id,
                repo_type="dataset",
                commit_message=f"Add {name}",
            )
        except Exception as error:
            raise InputError(
                f"this was not saved: writing to the Hub dataset {self.repo_id} failed ({cause_of(error)}). "
                "Try again later"
            ) from error


def cause_of(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__
