"""The office."""

import numpy as np

from gstkit.world.catalogue import palette as p
from gstkit.world.catalogue.joinery import drawers, legs, shadow_of
from gstkit.world.catalogue.shapes import (
    both,
    box,
    cylinder,
    frame,
    lathe,
    panel,
    rod,
    rounded,
    section,
    sheet,
    spread,
    tube,
)
from gstkit.world.catalogue.sketch import Sketch, on_floor, on_surface
from gstkit.world.mesh import Material


@on_floor
def desk(s: Sketch) -> None:
    finish, width, depth, height = (
        s.pick(p.CASEWORK),
        s.width(1.2, 1.6, least=1.0),
        s.between(0.64, 0.72),
        0.75,
    )
    under, pedestal = height - 0.035, width / 2 - 0.22
    s.add(finish, box(width, depth, 0.035).at(z=under), box(0.4, depth - 0.07, under).at(pedestal, 0.015))
    drawers(s, finish, (0.38, under - 0.06), (pedestal, 0.05 - depth / 2, 0.05), 3)
    if s.chance():
        s.add(
            finish,
            box(0.03, depth - 0.05, under).at(0.035 - width / 2),
            box(width - 0.47, 0.02, 0.35).at(-0.185, depth / 2 - 0.06, under - 0.35),
        )
    else:
        s.add(p.BLACK, frame(depth - 0.08, under, 0.035, 0.035).turned(90).at(0.06 - width / 2))
    s.top(width - 0.06, depth - 0.04, height)


@on_floor
def office_chair(s: Sketch) -> None:
    cover, back = s.pick((p.BLACK, p.CHARCOAL, p.CLOTHS[1], p.CLOTHS[4], p.CLOTHS[0])), s.between(0.44, 0.58)
    caster = lathe([(0, 0), (0.028, 0.025), (0, 0.06)], 3).at(y=0.28)
    s.add(p.BLACK, (rod((0, 0, 0.12), (0, 0.29, 0.065), 0.014, 3) + caster).around(5))
    s.add(p.CHROME, lathe([(0.028, 0.1), (0.022, 0.44)], 5))
    s.add(
        cover,
        rounded(0.48, 0.47, 0.08).at(z=0.43),
        rounded(0.45, 0.07, back, 0.075).tipped(-8).at(y=0.22, z=0.56),
    )
    s.add(p.BLACK, box(0.07, 0.025, 0.3).tipped(-8).at(y=0.245, z=0.43))
    s.add(p.BLACK, tube([(0.23, -0.08, 0.46), (0.28, -0.1, 0.66), (0.24, 0.24, 0.68)], 0.018, 3).paired())


@on_floor
def conference_table(s: Sketch) -> None:
    wood, width, depth, height = s.pick(p.WOODS), s.width(2.2, 3.2, least=1.2), s.between(1, 1.15), 0.75
    slab = lathe([(0, -0.04), (0.98, -0.04), (1, 0), (0, 0)], 24, 6).scaled(width / 2, depth / 2)
    foot = box(0.06, depth * 0.6, 0.03) + box(0.05, 0.3, height - 0.07).at(z=0.03)
    s.add(wood, slab.at(z=height))
    s.add(
        s.pick((p.CHROME, p.BLACK)), foot.at(both(width / 2 - 0.25)), box(width - 0.55, 0.04, 0.1).at(z=0.55)
    )
    places = (spread(width - 0.4, max(1, int(width / 0.75))), both(depth / 2 - 0.17), height)
    s.add(p.WHITE, sheet(0.21, 0.22).at(*places))
    s.top(width - 0.3, depth - 0.58, height)


@on_floor
def filing_cabinet(s: Sketch) -> None:
    steel, rows, width, depth = s.pick((p.GREY, p.PALE, p.CREAM)), s.pick((3, 4, 4)), 0.44, 0.58
    height = rows * 0.31 + 0.07
    s.add(steel, box(width, depth, height))
    drawers(s, steel, (width - 0.03, rows * 0.31), (0, -depth / 2, 0.05), rows)
    s.add(p.BLACK, panel(0.11, 0.05).at(y=-depth / 2 - 0.018, z=np.arange(rows) * 0.31 + 0.27))
    s.add(p.WHITE, panel(0.094, 0.036).at(y=-depth / 2 - 0.021, z=np.arange(rows) * 0.31 + 0.277))
    s.top(width - 0.02, depth - 0.02, height)


@on_floor
def photocopier(s: Sketch) -> None:
    case, width, depth = s.pick((p.WHITE, p.CREAM, p.PALE)), 0.62, 0.6
    s.add(p.BLACK, legs(width - 0.06, depth - 0.06, 0.05))
    s.add(case, box(width, depth, 0.7).at(z=0.05), box(width, depth, 0.1).at(z=0.9))
    drawers(s, case, (width - 0.02, 0.45), (0, -depth / 2, 0.06), 3)
    s.add(
        p.CHARCOAL,
        box(0.16, depth - 0.03, 0.15).at(0.22, z=0.75),
        box(0.44, 0.12, 0.15).at(-0.08, 0.225, 0.75),
    )
    s.add(
        p.CHARCOAL,
        box(width - 0.02, depth - 0.08, 0.035).at(y=0.03, z=1),
        box(0.26, 0.34, 0.015).rolled(-20).at(0.42, z=0.6),
    )
    s.add(
        case,
        rounded(0.22, 0.44, 0.09, 0.02).at(-0.18, 0.04, 1.03),
        box(0.32, 0.32, 0.015).rolled(-14).at(0.08, 0.04, 1.1),
    )
    s.add(
        p.WHITE,
        box(0.3, 0.21, 0.02).at(-0.08, -0.12, 0.75),
        box(0.27, 0.21, 0.008).rolled(-14).at(0.1, 0.04, 1.121),
    )
    console = (
        (p.CHARCOAL, box(0.42, 0.16, 0.03)),
        (p.SCREEN, sheet(0.2, 0.12).at(-0.08, z=0.03)),
        (p.PALE_KEYS, sheet(0.13, 0.12, 4, 4).at(0.12, z=0.03)),
    )
    for material, shape in console:
        s.add(material, shape.tipped(28).at(0.06, -depth / 2 - 0.05, 0.93))


@on_floor
def water_cooler(s: Sketch) -> None:
    height = s.between(0.92, 1)
    s.add(s.pick((p.WHITE, p.PALE)), rounded(0.32, 0.32, height, 0.025))
    s.add(
        p.CHARCOAL,
        panel(0.22, 0.26).at(y=-0.16, z=height - 0.36),
        box(0.22, 0.07, 0.025).at(y=-0.19, z=height - 0.385),
    )
    for x, colour in ((-0.05, p.RED), (0.05, p.BLUE)):
        s.add(colour, box(0.032, 0.045, 0.06).at(x, -0.18, height - 0.19))
    ribs = [(0.135 - 0.008 * (n % 2), 0.1 + 0.05 * n) for n in range(7)]
    s.add(
        Material((104, 170, 228), "metal", (60, 120, 200), 0.3, glow=0.2, gloss=0.9),
        lathe([(0.05, 0), (0.05, 0.035), *ribs, (0.11, 0.43), (0, 0.435)]).at(z=height),
    )


@on_floor
def vending_machine(s: Sketch) -> None:
    width, depth, height = 0.95, 0.76, 1.83
    front = -depth / 2
    s.add(s.pick((p.RED, p.BLUE, p.BLACK)), box(width, depth, height))
    s.add(
        Material((34, 36, 44), "snacks", variant=s.variant(), glow=0.75),
        panel(0.62, 1.2).at(-0.11, front, 0.52),
    )
    s.add(
        p.CHROME,
        frame(0.68, 1.26, 0.03, 0.02).at(-0.11, front - 0.01, 0.49),
        frame(0.62, 0.22, 0.02, 0.02).at(-0.11, front - 0.01, 0.16),
    )
    s.add(p.CHARCOAL, panel(0.58, 0.18).at(-0.11, front, 0.18), panel(0.17, 0.9).at(0.355, front, 0.65))
    s.add(p.PALE_KEYS, panel(0.12, 0.18, 3, 4).at(0.355, front - 0.003, 1.1))
    s.add(p.CONTROLS, panel(0.14, 0.06).at(0.355, front - 0.003, 1.4))
    s.add(p.CHROME, box(0.09, 0.02, 0.07).at(0.355, front - 0.01, (0.72, 0.95)))


@on_floor
def server_rack(s: Sketch) -> None:
    width, depth, height = 0.6, 0.8, s.between(1.75, 2)
    s.add(p.BLACK, box(width, depth, height), frame(width, height, 0.04, 0.03).at(y=-depth / 2 - 0.015))
    s.add(
        Material((62, 66, 74), "servers", variant=s.variant(), glow=0.5),
        panel(width - 0.08, height - 0.08).at(y=-depth / 2, z=0.04),
    )


@on_surface
def laptop(s: Sketch) -> None:
    case, width, depth = s.pick((p.PALE, p.GREY, p.CHARCOAL)), s.between(0.32, 0.36), 0.23
    s.add(case, box(width, depth, 0.014))
    s.add(p.DARK_KEYS, sheet(width - 0.04, 0.11, 12, 5).at(y=0.035, z=0.014))
    s.add(shadow_of(p.WHITE), sheet(0.1, 0.06).at(y=-0.07, z=0.014))
    lid = (
        (case, box(width, 0.008, 0.22)),
        (p.BLACK, panel(width - 0.006, 0.214).at(y=-0.004, z=0.003)),
        (p.SCREEN, panel(width - 0.026, 0.19).at(y=-0.007, z=0.018)),
    )
    for material, shape in lid:
        s.add(material, shape.tipped(-16).at(y=depth / 2, z=0.015))


@on_surface
def computer_monitor(s: Sketch) -> None:
    case, width = s.pick((p.BLACK, p.BLACK, p.PALE)), s.between(0.5, 0.6)
    height = width * 0.6
    s.add(
        case,
        box(width, 0.025, height).at(z=0.13),
        box(0.05, 0.025, 0.26).at(y=0.025, z=0.012),
        box(0.22, 0.16, 0.012).at(y=0.02),
    )
    s.add(p.SCREEN, panel(width - 0.026, height - 0.036).at(y=-0.0125, z=0.153))
    s.add(case, box(0.38, 0.12, 0.014).at(-0.04, -0.17), rounded(0.055, 0.09, 0.028, 0.015).at(0.21, -0.17))
    s.add(p.DARK_KEYS, sheet(0.365, 0.105, 15, 5).at(-0.04, -0.17, 0.014))


@on_surface
def telephone(s: Sketch) -> None:
    case = s.pick((p.BLACK, p.RED, p.CREAM, p.GLAZES[2]))
    s.add(case, section([(-0.1, 0), (0.09, 0), (0.08, 0.09), (0.01, 0.09), (-0.1, 0.025)], 0.16))
    s.add(p.PALE_KEYS, sheet(0.09, 0.1, 3, 4).tipped(30.6).at(y=-0.045, z=0.0575))
    handset = tube([(-0.1, 0, 0.1), (-0.06, 0, 0.122), (0.06, 0, 0.122), (0.1, 0, 0.1)], 0.016, 6)
    s.add(
        case,
        (
            handset
            + cylinder(0.036, 0.04, 0.02, 8).at(both(0.108), z=0.068)
            + box(0.012, 0.03, 0.02).at(both(0.04), z=0.09)
        ).at(y=0.045),
    )
    s.add(
        case,
        tube(
            [(-0.125, 0.045, 0.08), (-0.16, 0.02, 0.02), (-0.14, -0.05, 0.007), (-0.08, -0.04, 0.012)],
            0.006,
            4,
        ),
    )
