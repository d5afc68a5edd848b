"""Read a dataset folder, without `datasets`."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from gstkit.data.checksums import current_sha256, read_checksums
from gstkit.data.fingerprints import FINGERPRINT_COLUMNS, Fingerprint, combined_fingerprint
from gstkit.data.frames import PROTOCOL_FRAMES
from gstkit.data.manifest import CARD, MANIFEST, Manifest, read_manifest
from gstkit.data.media import hash_in_name
from gstkit.data.predictions import Predictions
from gstkit.data.rows import Question
from gstkit.errors import InputError, name_some, quote
from gstkit.registry import Benchmark
from gstkit.scoring import KINDS, Grade, Options, grade_all
from gstkit.scoring.options import options_of
from gstkit.tasks import CONFIGS

_MEND = "Fetch, import or build the folder again"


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
    def sampled_frames(self) -> int:
        """How many frames of each video a model is shown: the published 64, unless the set states another."""
        return self.manifest.origin.get("sampled_frames") or PROTOCOL_FRAMES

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
        """The file behind a row's `video` or one of its `images`, checked against its hash."""
        if leaves_folder(relative):
            raise InputError(f"{self.path}: the path {quote(relative)} leaves the dataset folder")
        path = self.path / relative
        if not path.is_file():
            raise InputError(
                f"{self.path} has no file {quote(relative)}. The row is from another dataset, "
                "or the folder is incomplete"
            )
        expected = hash_in_name(relative) or self._checksums.get(relative)
        if expected and not current_sha256(path).startswith(expected):
            raise self._changed(relative)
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
        return self.grade_replies(self.replies(predictions, config), config, strict=strict)

    def grade_replies(
        self, replies: Sequence[str | None], config: str | None = None, *, strict: bool = False
    ) -> list[Grade]:
        """`grade`, of replies that are in row order already."""
        if self.manifest.answers == "withheld":
            raise InputError(
                f"{self.path} is the public half of a secret set and has no answers. Use the private half"
            )
        config = self.config_name(config)
        rows = self.columns(["task", "scene", "answer"], config)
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

    @cached_property
    def _checksums(self) -> dict[str, str]:
        """The hashes of the shards and worlds. The card is the user's to edit."""
        hashes = {
            relative: sha256 for relative, sha256 in read_checksums(self.path).items() if relative != CARD
        }
        for record in self.manifest.configs.values():
            hashes |= record.files
        return hashes

    @cached_property
    def _checked_configs(self) -> set[str]:
        return set()

    def _changed(self, relative: str) -> InputError:
        return InputError(
            f"{self.path}: {relative} has changed since the folder was written, so this is no longer the "
            f"dataset with fingerprint {self.fingerprint}. {_MEND}"
        )

    def _batches(self, config: str | None, names: Sequence[str] | None) -> Iterator[pa.RecordBatch]:
        config = self.config_name(config)
        if config not in self._checked_configs:
            self._check_rows(config)
            self._checked_configs.add(config)
        for shard in self._shards(config):
            # Not `read_table`, which imports pandas and doubles the time that a score takes.
            yield from shard.iter_batches(4096, columns=names, use_threads=False)

    def _shards(self, config: str) -> Iterator[pq.ParquetFile]:
        for relative, sha256 in self.manifest.configs[config].files.items():
            content = self.locate(relative).read_bytes()
            if hashlib.sha256(content).hexdigest() != sha256:  # These very bytes are what is parsed.
                raise self._changed(relative)
            try:
                yield pq.ParquetFile(pa.BufferReader(content))
            except (pa.ArrowException, OSError) as error:
                raise InputError(f"{self.path / relative} is damaged ({error}). {_MEND}") from None

    def _check_rows(self, config: str) -> None:
        """A manifest that was edited to fit other rows must not lend them its fingerprint."""
        record = self.manifest.configs[config]
        # A public half has its private half's fingerprint, and no score rests on a training set.
        recomputable = record.split == "test" and self.manifest.answers != "withheld"
        found, rows = Fingerprint(), 0
        for shard in self._shards(config):
            rows += shard.metadata.num_rows
            if recomputable:
                for question in _as_fingerprinted(shard, self.path):
                    found.add(question)
        if (
            rows != sum(record.tasks.values())
            or (recomputable and found.text() != record.fingerprint)
            or combined_fingerprint(self.manifest.configs) != self.fingerprint
        ):
            raise InputError(
                f"{self.path}: the rows of {config} are not those that {MANIFEST} counts and gives the "
                f"fingerprint {self.fingerprint}. {_MEND}"
            )


def _as_fingerprinted(shard: pq.ParquetFile, folder: Path) -> Iterator[Question]:
    """A shard's questions without their ground truth, which is most of the cost of reading them."""
    names = [name for name in FINGERPRINT_COLUMNS if name in shard.schema_arrow.names]
    try:
        for batch in shard.iter_batches(4096, columns=names, use_threads=False):
            yield from (Question.from_row(row | {"source": ""}) for row in batch.to_pylist())
    except (pa.ArrowException, OSError, KeyError, TypeError) as error:
        raise InputError(f"{folder} has a shard that holds no questions ({error}). {_MEND}") from None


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
