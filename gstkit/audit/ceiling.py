"""The most that can be scored without looking, from a folder's rows alone."""

from collections.abc import Iterator

from gstkit.data import DatasetFolder
from gstkit.data.context import ScoreContext
from gstkit.scoring.twins import Ceiling

MOST_FOR_A_TASK = 50  # What a pair of twins allows.


def ceilings_of(dataset: DatasetFolder) -> dict[str, Ceiling]:
    """Of each test config that has twins."""
    tested = (name for name, record in dataset.manifest.configs.items() if record.split == "test")
    return {name: ceiling for name in tested if (ceiling := ScoreContext(dataset, name).ceiling)}


def ceiling_problems(dataset: DatasetFolder, ceilings: dict[str, Ceiling]) -> Iterator[str]:
    """What a set of twins states must be what its rows give.

    A subset may have lost twins, and states nothing.
    """
    for config, stated in (dataset.manifest.origin.get("blind_ceiling") or {}).items():
        found = ceilings.get(config)
        if found is None or abs(found.average - stated["average"]) > 1e-6:
            given = f"{found.average:.2f}" if found else "none"
            yield (
                f"the manifest gives {config} a blind ceiling of {stated['average']:.2f}, "
                f"and the rows give {given}"
            )
        for task, most in found.tasks.items() if found else ():
            if most > MOST_FOR_A_TASK + 1e-6:
                yield f"{task} has a blind ceiling of {most:.1f}; the limit is {MOST_FOR_A_TASK}"
