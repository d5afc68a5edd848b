"""A secret set is two folders side by side: NAME without the answers, and NAME-private with them."""

from pathlib import Path

from gstkit.data.folder import DatasetFolder, open_dataset
from gstkit.data.manifest import MANIFEST

_PRIVATE = "-private"


def private_half_of(public: Path) -> Path:
    return public.resolve().with_name(public.resolve().name + _PRIVATE)


def other_half(dataset: DatasetFolder) -> DatasetFolder | None:
    """If this is half of a secret set, and the other half is beside it."""
    home = dataset.path.resolve()
    if dataset.manifest.answers == "withheld":
        path, answers = private_half_of(home), "secret"
    else:
        path, answers = home.with_name(home.name.removesuffix(_PRIVATE)), "withheld"
    other = open_dataset(path) if (path / MANIFEST).is_file() else None
    return (
        other
        if other and (other.fingerprint, other.manifest.answers) == (dataset.fingerprint, answers)
        else None
    )
