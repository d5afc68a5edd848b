"""What tells one repeated room from another: the colours of its cloth and its rug, and its pictures.

A dressing changes materials and nothing else, so that no map shows it.
"""

from dataclasses import dataclass, replace

from numpy.random import Generator

from gstkit.world.catalogue import palette
from gstkit.world.mesh import Colour, Material
from gstkit.world.model import Item, World

# Each has a plain name, and the first eight are the farthest apart.
COLOURS: dict[str, Colour] = {
    "red": (196, 36, 40),
    "blue": (40, 78, 190),
    "green": (36, 132, 58),
    "yellow": (240, 204, 44),
    "purple": (120, 52, 164),
    "orange": (240, 124, 28),
    "turquoise": (52, 196, 200),
    "black": (38, 38, 42),
    "pink": (246, 150, 190),
    "brown": (112, 70, 40),
    "lime": (166, 220, 70),
    "grey": (150, 152, 158),
}
SUBJECTS = ("landscape", "seascape", "portrait", "still life", "abstract")
_MOST_DISTINCT = 8
_UPHOLSTERED = ("bed", "bunk bed", "sofa", "armchair", "office chair", "curtains")
_CLOTH_COLOURS = {material.colour for material in palette.UPHOLSTERY}
DRESSED = (*_UPHOLSTERED, "rug", "painting")


@dataclass(frozen=True)
class Dressing:
    name: str  # Of its colour.
    seed: int  # Of its pictures.


def deal_dressings(count: int, rng: Generator) -> list[Dressing]:
    names = list(COLOURS)[: max(count, _MOST_DISTINCT)]
    return [Dressing(names[index], int(rng.integers(1000))) for index in rng.permutation(len(names))[:count]]


def dressed(item: Item, dressing: Dressing, place: int) -> Item:
    """The item in a dressing's colours. `place` counts the room's items, so that its pictures differ."""
    if item.category not in DRESSED:
        return item
    colour, variant = COLOURS[dressing.name], dressing.seed + place

    def changed(material: Material) -> Material:
        if material.pattern == "rug":
            return Material(colour, "rug", (232, 224, 204), variant=dressing.seed)
        if item.category == "painting" and material.pattern in (*SUBJECTS, "skyline"):
            return Material(colour, SUBJECTS[variant % len(SUBJECTS)], colour, variant=variant)
        if item.category == "painting":
            return Material(colour, gloss=0.3)  # Its frame.
        is_cloth = item.category in _UPHOLSTERED and material.colour in _CLOTH_COLOURS
        return Material(colour) if is_cloth else material

    parts = tuple(replace(part, material=changed(part.material)) for part in item.model.parts)
    return replace(item, model=replace(item.model, parts=parts))


def telling_parts(world: World) -> World:
    """The world with only those parts of its items that a dressing colours. A bed's frame tells nothing."""

    def told(item: Item) -> Item:
        pairs = zip(item.model.parts, dressed(item, Dressing("lime", 0), 0).model.parts, strict=True)
        parts = tuple(plain for plain, coloured in pairs if plain.material != coloured.material)
        return replace(item, model=replace(item.model, parts=parts))

    return replace(world, items=tuple(item for item in map(told, world.items) if item.model.parts))
