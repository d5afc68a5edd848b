"""Which letter the right option gets."""

from collections.abc import Sequence
from typing import TypeVar

from gstkit.generate.family import Slot
from gstkit.scoring.strict import LETTERS

Option = TypeVar("Option")


def arranged(right: Option, wrong: Sequence[Option], slot: Slot) -> tuple[list[Option], str]:
    """The options in their order, and the right one's letter."""
    place = int(slot.quantile * len(LETTERS))
    options = [wrong[index] for index in slot.rng.permutation(len(wrong))]
    options.insert(place, right)
    return options, LETTERS[place]
