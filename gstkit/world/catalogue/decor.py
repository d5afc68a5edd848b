"""What makes one room differ from the next."""

from dataclasses import replace

import numpy as np

from gstkit.world.catalogue import palette as p
from gstkit.world.catalogue.joinery import shadow_of
from gstkit.world.catalogue.shapes import (
    both,
    box,
    cylinder,
    disc,
    frame,
    lathe,
    leaf,
    panel,
    rod,
    sheet,
    spread,
)
from gstkit.world.catalogue.sketch import Sketch, on_floor, on_surface, on_wall
from gstkit.world.mesh import Material

_HEIGHT_FOR_WIDTH = {
    "landscape": 0.7,
    "seascape": 0.7,
    "skyline": 0.65,
    "abstract": 0.85,
    "still life": 1.15,
    "portrait": 1.25,
}


@on_floor
def potted_plant(s: Sketch) -> None:
    radius, rim = s.between(0.15, 0.19), s.between(0.28, 0.38)
    s.add(
        s.pick((*p.GLAZES[:3], p.WHITE, p.CHARCOAL)),
        lathe(
            [(0, 0), (radius * 0.72, 0), (radius, rim), (radius - 0.02, rim), (radius - 0.025, rim - 0.04)],
            10,
        ),
    )
    s.add(shadow_of(p.OAK), disc(radius - 0.02, 10).tipped(-90).at(z=rim - 0.04))
    golden_angle, start = 137.5, s.between(0, 360)
    if s.chance():
        for n in range(18):
            blade = leaf(s.between(0.55, 0.9) - 0.012 * n, 0.1, 0.08 + 0.02 * n).tipped(2 + 0.5 * n)
            s.add(p.LEAVES[n % 2], blade.at(y=-0.03, z=rim - 0.05).turned(start + golden_angle * n))
    else:
        trunk = s.between(0.65, 0.95)
        s.add(p.WALNUT, cylinder(0.016, trunk, 0.008, 5).at(z=rim - 0.05))
        for n in range(22):
            blade = leaf(s.between(0.26, 0.33), 0.16, 0.3).tipped(62 - 2.3 * n)
            s.add(
                p.LEAVES[n % 2],
                blade.at(z=rim - 0.06 + trunk * (0.3 + n / 30)).turned(start + golden_angle * n),
            )


@on_floor
def rug(s: Sketch) -> None:
    width, ground = s.width(1.8, 2.6, least=0.5), s.pick(p.CLOTHS).colour
    depth = width * s.between(0.62, 0.7)
    s.add(p.CREAM, box(width, depth, 0.008))
    figures = s.pick(((228, 214, 184), (228, 214, 184), (40, 48, 78)))
    s.add(Material(ground, "rug", figures, variant=s.variant()), sheet(width - 0.08, depth).at(z=0.008))


@on_surface
def vase(s: Sketch) -> None:
    height, belly = s.between(0.24, 0.32), s.between(0.07, 0.095)
    curve = (
        (0, 0),
        (0.55, 0),
        (0.95, 0.25),
        (1, 0.45),
        (0.7, 0.68),
        (0.38, 0.82),
        (0.55, 1),
        (0.45, 1),
        (0, 0.85),
    )
    s.add(s.pick(p.GLAZES), lathe([(belly * radius, height * z) for radius, z in curve]))
    petals = s.pick((p.RED, p.YELLOW, p.WHITE, Material((236, 130, 170))))
    tulip = lathe([(0, 0), (0.022, 0.012), (0.024, 0.05), (0, 0.035)], 5)
    for n in range(s.pick((0, 4, 5))):
        length, lean = s.between(0.15, 0.22), s.between(8, 24)
        for material, shape in (
            (p.LEAVES[1], box(0.006, 0.006, length)),
            (petals, tulip.at(z=length - 0.005)),
        ):
            s.add(material, shape.tipped(lean).turned(80 * n).at(z=height * 0.86))


@on_surface
def books(s: Sketch) -> None:
    z = 0.0
    for n in range(s.pick((3, 4, 5))):
        width, depth, thickness, turn = (
            0.25 - 0.012 * n,
            0.18 - 0.006 * n,
            s.between(0.03, 0.045),
            s.between(-18, 18),
        )
        cover = box(width, depth, 0.004).at(z=(0, thickness - 0.004)) + box(
            width, 0.005, thickness - 0.008
        ).at(y=s.pick(both(depth / 2 - 0.0025)), z=0.004)
        s.add(s.pick(p.GLAZES), cover.turned(turn).at(z=z))
        s.add(p.LINEN, box(width - 0.012, depth - 0.01, thickness - 0.008).turned(turn).at(z=z + 0.004))
        z += thickness


@on_wall
def painting(s: Sketch) -> None:
    subject, width, bar = s.pick(tuple(_HEIGHT_FOR_WIDTH)), s.width(0.6, 1.05, least=0.3), 0.045
    height = min(0.95, width * _HEIGHT_FOR_WIDTH[subject])
    art = Material(s.pick(p.CLOTHS).colour, subject, s.pick(p.GLAZES).colour, variant=s.variant())
    backing = box(width - 2 * bar, 0.015, height - 2 * bar).at(y=0.008, z=bar)
    s.add(s.pick((p.BRASS, p.BLACK, *p.WOODS)), frame(width, height, bar, 0.035), backing)
    s.add(art, panel(width - 2 * bar, height - 2 * bar).at(z=bar))


@on_wall
def wall_clock(s: Sketch) -> None:
    radius = s.between(0.16, 0.22)
    case = [(0, 0), (radius, 0), (radius, 0.04), (radius - 0.02, 0.04), (radius - 0.02, 0.025), (0, 0.025)]
    s.add(s.pick((p.BLACK, p.RED, p.CHROME, *p.WOODS)), lathe(case, 20).tipped())
    s.add(
        Material((248, 246, 240), "clock", (20, 20, 22), variant=s.pick(range(12))),
        disc(radius - 0.02).at(y=-0.025),
    )


@on_wall
def curtains(s: Sketch) -> None:
    """A pair, drawn back to each side of a window."""
    cloth, width, drop = s.pick(p.CLOTHS), s.width(1.6, 2.1, least=0.8), 1.75
    gathered, pleats = min(0.42, width * 0.22), 5
    pleat = lathe([(0, 0), (0.85, 0), (0.55, 0.38), (0.95, 0.7), (1.1, 1), (0, 1)], 5).scaled(
        gathered / pleats * 0.55, 0.04, drop
    )
    drape = pleat.at(spread(gathered, pleats) - gathered / 2)
    tie = np.interp(drape.vertices[:, 2] / drop, (0, 0.38, 0.7, 1), (0.72, 0.45, 0.88, 1))
    drape = replace(drape, vertices=drape.vertices * np.column_stack([tie, np.ones((len(tie), 2))]))
    s.add(cloth, drape.at(width / 2 - 0.05).paired())
    s.add(s.pick(p.METALS), rod((-width / 2, 0, drop + 0.01), (width / 2, 0, drop + 0.01), 0.014))
