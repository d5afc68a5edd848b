"""A set whose answers nobody can look up or make again: a private folder, and a public one without them."""

import secrets
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from gstkit.data import DatasetFolder, Question, open_dataset
from gstkit.data.halves import private_half_of
from gstkit.data.manifest import MANIFEST
from gstkit.data.writing import WORK, check_replaceable, drafting, finish
from gstkit.files import link_or_copy, write_atomically
from gstkit.generate.assembly import fill
from gstkit.generate.settings import Settings

SEED_BITS = 128
# Named one by one, so that nothing added to a manifest later becomes public by default.
_PUBLIC_ORIGIN = ("preset", "scenes", "train_scenes", "difficulty", "generator", "frames", "shortfalls")


def build_secret(settings: Settings, out: Path, workers: int | None = None) -> DatasetFolder:
    """Write the public folder `out` and its private half, and return the private one. Ignores the seed."""
    private = private_half_of(out)
    check_replaceable(out)
    wanted = settings.as_dict() | {"seed": "secret"}
    if not _is_finished(private, wanted):
        with drafting(private, wanted) as draft:
            draft.chmod(0o700)
            seed_file = draft / WORK / "seed"
            if not seed_file.exists():
                write_atomically(seed_file, str(secrets.randbits(SEED_BITS)))
            fill(draft, replace(settings, seed=int(seed_file.read_text())), workers, answers="secret")
    dataset = open_dataset(private)
    _write_public(dataset, out)
    return dataset


def _is_finished(private: Path, wanted: dict[str, object]) -> bool:
    """Whether an earlier attempt got as far as the private half."""
    if not (private / MANIFEST).exists():
        return False
    manifest = open_dataset(private).manifest
    made = manifest.origin | {"seed": "secret"}
    return manifest.answers == "secret" and wanted.items() <= made.items()


def _write_public(private: DatasetFolder, out: Path) -> None:
    manifest = private.manifest
    with drafting(out, {"public half of": manifest.fingerprint}) as draft:

        def questions(config: str) -> Iterator[Question]:
            for question in private.questions(config):
                for relative in question.media:
                    link_or_copy(private.locate(relative), draft / relative)
                if manifest.configs[config].split == "train":
                    yield replace(question, truth=None)
                else:
                    # The link would tell which Global targets are near, and not ahead.
                    yield replace(question, answer=None, truth=None, factors=None, global_uid=None)

        configs = {config: questions(config) for config in manifest.configs}
        origin = {key: manifest.origin[key] for key in _PUBLIC_ORIGIN}
        finish(
            draft, configs, source="generated", origin=origin, answers="withheld", fingerprints_of=manifest
        )
