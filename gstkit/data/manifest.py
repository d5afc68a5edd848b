"""What a dataset folder says about itself."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from gstkit.data.formats import StoredFormat
from gstkit.errors import InputError, name_some
from gstkit.registry import Benchmark
from gstkit.tasks import CONFIGS, benchmark_of

MANIFEST = "manifest.json"
_FORMAT = StoredFormat("gst-bench-dataset", 1, "a dataset manifest", "Import or build the folder again")


@dataclass(frozen=True)
class ConfigRecord:
    split: str
    fingerprint: str
    files: dict[str, str]  # Parquet path -> SHA-256, in row order.
    tasks: dict[str, int]  # Task -> questions.
    scenes: int


@dataclass(frozen=True)
class Manifest:
    source: str  # official or generated
    # Of the evaluation questions, their media and their answers. A public folder has its private one's.
    fingerprint: str
    configs: dict[str, ConfigRecord]
    # included; withheld (the public half of a secret set); secret (its private half)
    answers: str = "included"
    origin: dict[str, Any] = field(default_factory=dict)  # The release, or the generator's settings.
    left_out: list[dict[str, Any]] = field(default_factory=list)  # uid, place and causes
    # Of a subset that people have checked: its parent's fingerprint, and counts of reviewers and verdicts.
    verified: dict[str, Any] | None = None

    @property
    def benchmark(self) -> Benchmark:
        return benchmark_of(next(iter(self.configs)))

    def as_json(self) -> str:
        return _FORMAT.text(asdict(self))


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        found = f"{folder} has no {MANIFEST}" if folder.is_dir() else f"there is no folder {folder}"
        raise InputError(
            f"{found}. Make a dataset folder with `gst-bench import` or `gst-bench build`, "
            "or name one with --data"
        )
    manifest = _FORMAT.read(path, _manifest)
    if unknown := [name for name in manifest.configs if name not in CONFIGS]:
        raise InputError(f"{path} has {name_some(unknown)}, which this release lacks. Upgrade gst-bench")
    return manifest


def _manifest(configs: dict[str, Any], **fields: Any) -> Manifest:
    if not configs:
        raise ValueError("it has no configs")
    return Manifest(configs={name: ConfigRecord(**record) for name, record in configs.items()}, **fields)
