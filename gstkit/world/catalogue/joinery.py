"""Pieces that many objects share: legs, doors, drawers, handles and taps."""

from gstkit.world.catalogue.palette import METALS
from gstkit.world.catalogue.shapes import Shape, arc, both, box, lathe, panel, spread, tube
from gstkit.world.catalogue.sketch import Sketch
from gstkit.world.mesh import Material

FRONT_M = 0.018  # The thickness of a door or of a drawer's front.
REVEAL_M = 0.012  # The dark gap between two fronts: wide enough to show from across a room.


def legs(width: float, depth: float, height: float, thickness: float = 0.05, taper: float = 0.65) -> Shape:
    """Four square legs just inside a rectangle. Their tops are open, so something must rest on them."""
    half = thickness / 2
    leg = lathe([(0, 0), (half * taper, 0), (half, height)], 4)
    return leg.at(both(width / 2 - half), both(depth / 2 - half))


def shadow_of(finish: Material) -> Material:
    red, green, blue = (channel // 3 for channel in finish.colour)
    return Material((red, green, blue))


def drawers(
    s: Sketch,
    finish: Material,
    size: tuple[float, float],
    at: tuple[float, float, float],
    rows: int,
    columns: int = 1,
) -> None:
    """Drawers that fill a (width, height) of a front, whose bottom centre is `at`."""
    width, height = size[0] / columns, size[1] / rows
    front = box(width - REVEAL_M, FRONT_M, height - REVEAL_M).at(y=-FRONT_M / 2, z=REVEAL_M / 2)
    pull = box(min(0.14, width / 3), 0.022, 0.02).at(y=-FRONT_M - 0.011, z=height * 0.55)
    xs, zs = spread(size[0], columns), [row * height for row in range(rows)]
    s.add(shadow_of(finish), panel(size[0] - REVEAL_M, size[1] - REVEAL_M).at(z=REVEAL_M / 2).at(*at))
    s.add(finish, front.at(xs, 0, zs).at(*at))
    s.add(s.pick(METALS), pull.at(xs, 0, zs).at(*at))


def doors(
    s: Sketch,
    finish: Material,
    size: tuple[float, float],
    at: tuple[float, float, float],
    count: int,
    grip: float,
) -> None:
    """Panelled doors that fill a front as `drawers` do, with handles `grip` of the way up."""
    width, height = size[0] / count, size[1]
    xs, length = spread(size[0], count), min(0.24, height / 5)
    face = panel(width - REVEAL_M, height - REVEAL_M).at(xs, -0.003, REVEAL_M / 2)
    grips = [x + (width / 2 - 0.045) * (-1) ** n for n, x in enumerate(xs)]
    s.add(shadow_of(finish), panel(size[0] - REVEAL_M, height - REVEAL_M).at(z=REVEAL_M / 2).at(*at))
    s.add(Material(finish.colour, "door", gloss=finish.gloss), face.at(*at))
    s.add(s.pick(METALS), box(0.018, 0.03, length).at(grips, -0.015, grip * height - length / 2).at(*at))


def tap(height: float, reach: float) -> Shape:
    """A swan neck that reaches to the front, between two handles."""
    bend = arc(reach / 2, 0, 190, 5) + (-reach / 2, 0, height - reach / 2)  # noqa: RUF005
    knob = lathe([(0.016, 0), (0.016, 0.04), (0.032, 0.05), (0.03, 0.065), (0, 0.07)], 6)
    return tube([(0, 0, 0), *bend], 0.015).turned(90) + knob.at(both(0.1))
