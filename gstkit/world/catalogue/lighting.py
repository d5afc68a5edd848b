"""Lamps, and what else hangs from a ceiling."""

from gstkit.world.catalogue import palette as p
from gstkit.world.catalogue.shapes import Shape, ball, box, cylinder, lathe, prism, rod
from gstkit.world.catalogue.sketch import Sketch, on_ceiling, on_floor, on_surface
from gstkit.world.mesh import Material

_SHADES = tuple(Material(colour, glow=0.6) for colour in ((252, 236, 196), (250, 244, 228), (240, 206, 150)))


def _shade(bottom: float, top: float, height: float) -> Shape:
    return lathe([(bottom, 0), (top, height), (top - 0.006, height), (bottom - 0.006, 0), (bottom, 0)], 14)


@on_floor
def floor_lamp(s: Sketch) -> None:
    metal, height = s.pick(p.METALS), s.between(1.25, 1.4)
    if s.chance(0.65):
        s.add(
            metal,
            lathe(
                [(0, 0), (0.15, 0), (0.15, 0.02), (0.015, 0.04), (0.013, height + 0.1), (0, height + 0.1)], 10
            ),
        )
    else:
        s.add(s.pick(p.WOODS), rod((0, 0.22, 0), (0, 0.01, height + 0.1), 0.013).around(3))
    s.add(s.pick(_SHADES), _shade(0.21, s.between(0.12, 0.2), 0.28).at(z=height))


@on_surface
def table_lamp(s: Sketch) -> None:
    belly = s.between(0.04, 0.08)
    body = [
        (0, 0),
        (0.06, 0),
        (0.04, 0.025),
        (belly, 0.1),
        (belly * 0.7, 0.17),
        (0.012, 0.22),
        (0.012, 0.33),
        (0, 0.33),
    ]
    s.add(s.pick((*p.GLAZES, p.BRASS)), lathe(body, 10))
    s.add(s.pick(_SHADES), _shade(0.14, s.between(0.07, 0.11), 0.19).at(z=0.27))


@on_ceiling
def ceiling_light(s: Sketch) -> None:
    radius = s.between(0.18, 0.24)
    s.add(p.LAMPLIGHT, lathe([(0, 0), (radius * 0.6, 0.02), (radius * 0.92, 0.07)], 14))
    s.add(s.pick((p.CHROME, p.BRASS, p.GREY)), cylinder(radius, 0.025, sides=14).at(z=0.07))


@on_ceiling
def pendant_lamp(s: Sketch) -> None:
    radius, drop = s.between(0.16, 0.22), s.between(0.5, 0.62)
    dome = [
        (0, 0.06),
        (radius - 0.01, 0.03),
        (radius, 0.03),
        (radius * 0.85, 0.12),
        (radius * 0.45, 0.19),
        (0.025, 0.22),
        (0.025, 0.26),
        (0, 0.26),
    ]
    s.add(s.pick((p.BLACK, p.BRASS, *p.GLAZES)), lathe(dome))
    s.add(p.LAMPLIGHT, ball(0.05, 6).at(z=0.045))
    s.add(p.BLACK, box(0.01, 0.01, drop - 0.28).at(z=0.26), cylinder(0.05, 0.02, sides=8).at(z=drop - 0.02))


@on_ceiling
def ceiling_fan(s: Sketch) -> None:
    motor = [(0, 0.07), (0.1, 0.07), (0.115, 0.16), (0.018, 0.2), (0.018, 0.32), (0.07, 0.37), (0, 0.37)]
    blade = prism(
        [(0.09, -0.02), (0.22, -0.06), (0.56, -0.075), (0.6, 0), (0.56, 0.075), (0.22, 0.06), (0.09, 0.02)],
        0.008,
    )
    s.add(s.pick(p.METALS), lathe(motor, 10))
    s.add(s.pick(p.WOODS), blade.tipped(12).around(s.pick((4, 5))).at(z=0.13))
    s.add(p.LAMPLIGHT, lathe([(0, 0), (0.06, 0.02), (0.085, 0.07)], 10))
