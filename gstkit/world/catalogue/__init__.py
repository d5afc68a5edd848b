"""Every kind of object that furnishes a building, modelled at true size and varied by a generator."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType

import numpy as np

from gstkit.errors import InputError, name_some, quote
from gstkit.world.catalogue import (
    bathroom,
    bedroom,
    decor,
    dining,
    kitchen,
    leisure,
    lighting,
    living,
    office,
    school,
    utility,
)
from gstkit.world.catalogue.lookalikes import lookalikes_of
from gstkit.world.catalogue.sketch import Design, Model, Mount, Sketch

__all__ = ["CATEGORIES", "Category", "Model", "make_model"]

RECOGNITION_FILE = Path(__file__).with_name("recognition.csv")  # Written by benchmarks/recognition.py.
NAMEABLE_TOP_1 = (
    0.5  # A named target is one that SigLIP names rightly, of all categories, more often than not.
)
WIDTH_RANGE_M = (0.1, 30.0)  # Outside this, a width is in the wrong unit.


@dataclass(frozen=True)
class Category:
    name: str
    mount: Mount
    lookalikes: frozenset[str]  # The categories that a viewer could take for this one.
    nameable: bool  # Whether a question may call for it by name.


def _recognised() -> set[str]:
    with RECOGNITION_FILE.open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file)
        return {row["category"] for row in rows if int(row["top_1"]) > NAMEABLE_TOP_1 * int(row["views"])}


_GROUPS = (living, leisure, bedroom, dining, kitchen, bathroom, utility, office, school, decor, lighting)
_DESIGNS = {
    design.name: design for group in _GROUPS for design in vars(group).values() if isinstance(design, Design)
}
_NAMEABLE = _recognised()

CATEGORIES: Mapping[str, Category] = MappingProxyType(
    {
        name: Category(name, design.mount, lookalikes_of(name), name in _NAMEABLE)
        for name, design in _DESIGNS.items()
    }
)


def make_model(category: str, rng: np.random.Generator, width_m: float | None = None) -> Model:
    """One object of a category. Things that are made to measure take `width_m`; the others ignore it."""
    if category not in _DESIGNS:
        raise InputError(
            f"The catalogue has no category {quote(category)}. "
            f"Use one of {name_some(sorted(_DESIGNS), len(_DESIGNS))}."
        )
    least, most = WIDTH_RANGE_M
    if width_m is not None and not least <= width_m <= most:
        raise InputError(f"A {category} cannot be {width_m} m wide. Give a width from {least} to {most} m.")
    sketch = Sketch(rng, None if width_m is None else float(width_m))
    _DESIGNS[category].draw(sketch)
    return sketch.model()
