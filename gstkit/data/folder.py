"""Read a dataset folder, without `datasets`."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from gstkit.data.manifest import MANIFEST, Manifest, read_manifest
from gstkit.data.predictions import Predictions
from gstkit.data.rows import Question
from gstkit.errors import InputError, name_some, quote
from gstkit.registry import Benchmark
from gstkit.scoring import KINDS, Grade, Options, grade_all
from gstkit.scoring.options import options_of
from gstkit.tasks import CONFIGS


@dataclass(frozen=True)
class DatasetFolder:
    """Wherever a method takes a config, None means the folder's first."""

    path: Path
    manifest: Manifest

    @property
    def fingerprint(self) -> str:
        return self.manifest.fingerprint

    @property
    def benchmark(self) -> Benchmark:
        return self.manifest.benchmark

    @property
    def caveats(self) -> tuple[str, ...]:
        """What to say beside any score on this folder."""
        notes = []
        if self.manifest.source == "generated":
            notes.append("This is a generated set, so its scores cannot be compared with published ones.")
        if self.manifest.verified:
            notes.append("This is a verified subset, so its scores are not scores on the whole set.")
        if self.manifest.left_out:
            count = len(self.manifest.left_out)
            notes.append(f"Records of the release that are not in this folder, nor scored: {count:,}.")
        held, published = sum(self.manifest.configs[self.config_name()].tasks.values()), self.benchmark.size
        if published and held != published and not notes:
            notes.append(f"This folder has {held:,} questions, and the published set has {published:,}.")
        return tuple(notes)

    def check_exportable(self, to: str) -> None:
        if not self.benchmark.exportable:
            raise InputError(
                f"{self.path} holds {self.benchmark.name}, whose prompts and answer rules {to} cannot carry. "
                "Use `gst-bench run`, or `load_dataset` with the metric"
            )

    def config_name(self, config: str | None = None) -> str:
        """The config's own spelling, or an error that says how to make it."""
        present = list(self.manifest.configs)
        if config is None:
            return present[0]
        name = next((name for name in CONFIGS if name.lower() == config.lower()), None)
        if name is None:
            raise InputError(f"unknown config {quote(config)}. {self.path} has {name_some(present)}")
        if name not in present:
            raise InputError(
                f"{self.path} has no {name}, only {name_some(present)}. Make it with "
                f"{CONFIGS[name].how_to_make}"
            )
        return name

    def locate(self, relative: str) -> Path:
        """The file behind a row's `video` or one of its `images`."""
        if leaves_folder(relative):
            raise InputError(f"{self.path}: the path {quote(relative)} leaves the dataset folder")
        path = self.path / relative
        if not path.is_file():
            raise InputError(
                f"{self.path} has no file {quote(relative)}. The row is from another dataset, "
                "or the folder is incomplete"
            )
        return path

    def columns(self, names: Sequence[str], config: str | None = None) -> dict[str, list[Any]]:
        batches = list(self._batches(config, names))
        return {name: [value for batch in batches for value in batch[name].to_pylist()] for name in names}

    def questions(self, config: str | None = None) -> Iterator[Question]:
        for batch in self._batches(config, None):
            yield from map(Question.from_row, batch.to_pylist())

    def config_for(self, predictions: Predictions) -> str:
        """The first config that these predictions belong to."""
        for name in self.manifest.configs:
            if not predictions.replies.keys().isdisjoint(self.columns(["uid"], name)["uid"]):
                return name
        return self.config_name()

    def grade(
        self, predictions: Predictions, config: str | None = None, *, strict: bool = False
    ) -> list[Grade]:
        """One grade for each question of the config, in row order."""
        if self.manifest.answers == "withheld":
            raise InputError(
                f"{self.path} is the public half of a secret set and has no answers. Use the private half"
            )
        config = self.config_name(config)
        rows = self.columns(["uid", "task", "scene", "answer"], config)
        replies = self.replies(predictions, config)
        options = self._options(config)
        return grade_all(rows["task"], rows["answer"], replies, rows["scene"], strict=strict, options=options)

    def replies(self, predictions: Predictions, config: str | None = None) -> list[str | None]:
        """The reply to each question of the config, in row order. Unknown uids are an error."""
        config = self.config_name(config)
        rows = self.columns(["uid", "task"], config)
        left_out = {record["uid"] for record in self.manifest.left_out}
        name = f"{config} in {self.path}"
        replies = predictions.match(rows["uid"], rows["task"], name, self.fingerprint, left_out)
        if predictions.quotes_questions:
            predictions.check_questions(rows["uid"], self.columns(["texts"], config)["texts"], name)
        return replies

    def _options(self, config: str) -> list[Options | None] | None:
        if not any(KINDS[task.kind].has_options for task in CONFIGS[config].tasks):
            return None  # And the folder may have no such columns.
        return list(map(options_of, *self.columns(["options", "multi_select"], config).values()))

    def _batches(self, config: str | None, names: Sequence[str] | None) -> Iterator[pa.RecordBatch]:
        for relative in self.manifest.configs[self.config_name(config)].files:
            path = self.locate(relative)
            try:
                # Not `read_table`, which imports pandas and doubles the time that a score takes.
                with pq.ParquetFile(path) as shard:
                    yield from shard.iter_batches(4096, columns=names, use_threads=False)
            except (pa.ArrowException, OSError) as error:
                raise InputError(f"{path} is damaged ({error}). Import or build the folder again") from None


def open_dataset(folder: str | PathLike[str] = "gst-bench") -> DatasetFolder:
    return DatasetFolder(Path(folder), read_manifest(Path(folder)))


def datasets_in(parent: Path) -> list[DatasetFolder]:
    """Other tools write a manifest.json too, and their folders are passed over."""
    found = []
    for path in sorted(parent.glob(f"[!.]*/{MANIFEST}")):
        with suppress(InputError, OSError):
            found.append(open_dataset(path.parent))
    return found


def leaves_folder(relative: str) -> bool:
    """Whether a path, on any system, could point outside the folder that it is relative to."""
    return bool(PureWindowsPath(relative).anchor) or ".." in PurePosixPath(relative.replace("\\", "/")).parts
