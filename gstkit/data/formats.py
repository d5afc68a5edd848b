"""JSON files of our own, which name their format and its version."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from gstkit.errors import InputError

T = TypeVar("T")


@dataclass(frozen=True)
class StoredFormat:
    name: str
    version: int
    what: str  # What messages call such a file.
    remedy: str  # For a damaged one.

    def text(self, fields: Mapping[str, Any]) -> str:
        return json.dumps({"format": self.name, "format_version": self.version, **fields}, indent=2) + "\n"

    def read(self, path: Path, build: Callable[..., T]) -> T:
        """`build` takes the file's fields by name. A newer version is refused."""
        try:
            fields = json.loads(path.read_bytes())
            if fields.pop("format", None) != self.name:
                raise ValueError("it was not written by gst-bench")
            if (version := fields.pop("format_version")) <= self.version:
                return build(**fields)
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
            raise InputError(f"{path} is not {self.what} ({error}). {self.remedy}") from None
        raise InputError(
            f"{path} has format version {version}; this release reads {self.version}. Upgrade gst-bench"
        )
