"""A set whose answers nobody can look up or make again: a private folder, and a public one without them."""

import secrets
from dataclasses import replace
from pathlib import Path

from gstkit.data import DatasetFolder, open_dataset
from gstkit.data.halves import private_half_of, write_public_half
from gstkit.data.manifest import MANIFEST
from gstkit.data.writing import WORK, check_replaceable, drafting
from gstkit.files import write_atomically
from gstkit.generate.assembly import fill
from gstkit.generate.settings import Settings

SEED_BITS = 128
# Named one by one, so that nothing added to a manifest later becomes public by default.
_PUBLIC_ORIGIN = (
    "preset",
    "scenes",
    "train_scenes",
    "difficulty",
    "generator",
    "frames",
    "shortfalls",
    "twins",
    "sampled_frames",
    "blind_ceiling",
    "own_tasks",
    "benchmark",
)


def build_secret(settings: Settings, out: Path, workers: int | None = None) -> DatasetFolder:
    """Write the public folder `out` and its private half, and return the private one.

    The seed of `settings` is not used. A secret set is always of twins: plain rows give each other away.
    """
    settings = replace(settings, twins=True, secret=True)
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
    origin = dataset.manifest.origin
    write_public_half(dataset, out, {key: origin[key] for key in _PUBLIC_ORIGIN if key in origin})
    return dataset


def _is_finished(private: Path, wanted: dict[str, object]) -> bool:
    """Whether an earlier attempt got as far as the private half."""
    if not (private / MANIFEST).exists():
        return False
    manifest = open_dataset(private).manifest
    made = manifest.origin | {"seed": "secret"}
    return manifest.answers == "secret" and wanted.items() <= made.items()
