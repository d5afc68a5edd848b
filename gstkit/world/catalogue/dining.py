"""Tables and seats, at home and in a restaurant."""

from dataclasses import replace

import numpy as np

from gstkit.world.catalogue import palette as p
from gstkit.world.catalogue.joinery import legs
from gstkit.world.catalogue.shapes import (
    Shape,
    both,
    box,
    cylinder,
    disc,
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

TABLE_HEIGHT_M = 0.75


@on_floor
def dining_table(s: Sketch) -> None:
    wood, width, depth = s.pick(p.WOODS), s.width(1.4, 1.9, least=0.7), s.between(0.85, 0.95)
    apron = box(width - 0.14, depth - 0.14, 0.06).at(z=TABLE_HEIGHT_M - 0.1)
    s.add(wood, box(width, depth, 0.04).at(z=TABLE_HEIGHT_M - 0.04), apron)
    s.add(
        s.pick((wood, wood, p.WHITE, p.BLACK)), legs(width - 0.1, depth - 0.1, TABLE_HEIGHT_M - 0.04, 0.075)
    )
    places = (spread(width - 0.1, max(1, int(width / 0.62))), both(depth / 2 - 0.135), TABLE_HEIGHT_M)
    s.add(s.pick(p.CLOTHS), sheet(0.38, 0.24).at(*places))
    s.add(p.PORCELAIN, lathe([(0.07, 0), (0.105, 0.02), (0.07, 0.01), (0, 0.01)], 10).at(*places))
    s.top(width - 0.1, depth - 0.52, TABLE_HEIGHT_M)


@on_floor
def round_table(s: Sketch) -> None:
    finish, radius = s.pick(p.CASEWORK), s.between(0.42, 0.52)
    s.add(finish, cylinder(radius, 0.035, sides=20).at(z=TABLE_HEIGHT_M - 0.035))
    pedestal = [(0, 0), (0.26, 0), (0.26, 0.02), (0.05, 0.07), (0.04, 0.6), (0.1, TABLE_HEIGHT_M - 0.03)]
    s.add(s.pick((finish, p.BLACK)), lathe(pedestal))
    s.top(radius * 1.35, radius * 1.35, TABLE_HEIGHT_M)


@on_floor
def chair(s: Sketch) -> None:
    wood, width, depth, seat, back = s.pick(p.CASEWORK), 0.43, 0.42, 0.42, s.between(0.42, 0.52)
    s.add(wood, legs(width, depth, seat, 0.04), box(width + 0.01, depth + 0.01, 0.035).at(z=seat))
    rest = box(0.036, 0.03, back).at(both(width / 2 - 0.02)) + box(width - 0.076, 0.022, 0.08).at(
        z=back - 0.085
    )
    style = s.pick(("slats", "rungs", "padded"))
    if style == "slats":
        rest += box(0.035, 0.014, back - 0.085).at(spread(width - 0.1, 3))
    elif style == "rungs":
        rest += box(width - 0.076, 0.018, 0.05).at(z=(back * 0.25, back * 0.54))
    else:
        cover = s.pick(p.UPHOLSTERY)
        s.add(cover, rounded(width - 0.02, depth - 0.05, 0.05, 0.02).at(y=-0.02, z=seat + 0.02))
        s.add(
            cover,
            rounded(width - 0.06, 0.05, back * 0.6, 0.02)
            .at(z=back * 0.38)
            .tipped(-7)
            .at(y=0.18, z=seat + 0.03),
        )
    s.add(wood, rest.tipped(-7).at(y=depth / 2 - 0.02, z=seat + 0.03))


@on_floor
def stool(s: Sketch) -> None:
    base, height = s.pick((*p.WOODS, p.BLACK, p.CHROME)), s.between(0.66, 0.74)
    s.add(base, rod((0.16, 0.16, 0), (0.09, 0.09, height - 0.03), 0.016).around(4))
    s.add(base, box(0.27, 0.02, 0.02).at(y=0.138, z=0.23).around(4))
    seat = lathe([(0, 0), (0.175, 0), (0.18, 0.035), (0.15, 0.055), (0, 0.06)])
    s.add(s.pick((*p.LEATHERS, *p.WOODS)), seat.at(z=height - 0.05))


@on_floor
def bench(s: Sketch) -> None:
    wood, width = s.pick(p.WOODS), s.width(1.2, 1.6, least=0.8)
    s.add(wood, box(width, 0.11, 0.03).at(y=(-0.13, 0, 0.13), z=0.42))
    s.add(wood, box(width, 0.025, 0.1).at(z=(0.12, 0.27)).tipped(-10).at(y=0.18, z=0.45))
    side = tube([(0, 0.24, 0), (0, 0.2, 0.42), (0, 0.275, 0.8)], 0.02, 4) + box(0.03, 0.38, 0.03).at(z=0.39)
    arm = tube([(0, -0.18, 0), (0, -0.18, 0.6), (0, -0.13, 0.64), (0, 0.24, 0.64)], 0.018, 4)
    s.add(s.pick((p.BLACK, wood)), (side + arm).at(both(width / 2 - 0.06)))


@on_floor
def booth(s: Sketch) -> None:
    """Two benches and the table between them, open to the front."""
    cover, wood, depth = s.pick((p.LEATHERS[1], p.GLAZES[2], p.RED)), s.pick(p.WOODS), 1.15
    s.add(wood, (box(0.44, depth - 0.02, 0.32).at(0.66) + box(0.05, depth, 0.92).at(0.905)).paired())
    flute, flutes = rounded(0.13, depth / 5, 0.56, 0.04).rolled(6).at(0.76, z=0.44), spread(depth - 0.02, 5)
    s.add(
        cover, (rounded(0.48, depth - 0.01, 0.15, 0.045).at(0.63, z=0.31) + flute.at(y=flutes[::2])).paired()
    )
    s.add(s.pick((cover, p.CREAM)), flute.at(0.004, flutes[1::2], -0.004).paired())
    s.add(s.pick((wood, p.WHITE)), box(0.7, depth - 0.08, 0.04).at(y=0.03, z=TABLE_HEIGHT_M - 0.04))
    s.add(p.CHROME, lathe([(0, 0), (0.22, 0), (0.04, 0.04), (0.04, TABLE_HEIGHT_M - 0.04)], 10))
    s.add(p.CHROME, box(0.1, 0.08, 0.13).at(y=0.5, z=TABLE_HEIGHT_M))
    for x, sauce in ((-0.11, p.RED), (0.11, p.YELLOW)):
        s.add(sauce, lathe([(0.028, 0), (0.028, 0.14), (0, 0.2)], 6).at(x, 0.5, TABLE_HEIGHT_M))
    s.top(0.6, depth - 0.3, TABLE_HEIGHT_M, y=-0.03)


@on_floor
def bar_counter(s: Sketch) -> None:
    wood, width, height = s.pick(p.WOODS), s.width(2.0, 3.0, least=1.2), 1.08
    s.add(Material(wood.colour, "panels", repeat_m=0.6), box(width - 0.08, 0.48, height - 0.05))
    s.add(s.pick((*p.DARK_WOODS, p.BLACK)), rounded(width, 0.66, 0.05, 0.012).at(y=-0.06, z=height - 0.05))
    s.add(p.BRASS, rod((0.06 - width / 2, -0.35, 0.2), (width / 2 - 0.06, -0.35, 0.2), 0.022, 6))
    s.add(p.BRASS, box(0.025, 0.11, 0.025).at(spread(width, 3), -0.295, 0.185))
    pumps = spread(0.36, 3) + width / 2 - 0.3
    s.add(p.CHROME, tube([(0, 0.2, 0), (0, 0.2, 0.24), (0, 0.12, 0.24)], 0.02).at(pumps, z=height))
    s.add(p.BLACK, cylinder(0.012, 0.13, 0.02, 5).at(pumps, 0.15, height + 0.25))
    for n in range(4):
        s.add(s.pick((*_BOTTLE_GLASS, p.BRASS)), _bottle(6).at(0.15 + 0.12 * n - width / 2, 0.2, height))
    s.top(width - 0.1, 0.44, height, y=-0.14)


_BOTTLE_GLASS = (Material((28, 70, 38), gloss=0.8), Material((62, 18, 26), gloss=0.8))


def _bottle(sides: int) -> Shape:
    return lathe([(0, 0), (0.038, 0), (0.038, 0.18), (0.015, 0.23), (0.014, 0.31), (0, 0.31)], sides)


@on_surface
def wine_bottle(s: Sketch) -> None:
    s.add(s.pick(_BOTTLE_GLASS), _bottle(10))
    s.add(p.CREAM, cylinder(0.0405, 0.09).at(z=0.05))
    s.add(s.pick((p.RED, p.BRASS)), cylinder(0.017, 0.055).at(z=0.26), cylinder(0.043, 0.015).at(z=0.085))


@on_floor
def wine_rack(s: Sketch) -> None:
    wood, columns, rows, pitch = s.pick(p.WOODS), 5, s.pick((5, 6)), 0.17
    width = columns * 0.13
    s.add(wood, frame(width + 0.06, rows * pitch + 0.06, 0.03, 0.3))
    s.add(wood, box(width, 0.28, 0.02).at(z=np.arange(1, rows) * pitch + 0.01))
    bottle = lathe([(0, 0), (0.042, 0), (0.042, 0.22), (0.015, 0.28)], 6).tipped()
    foil = lathe([(0.016, 0.275), (0.016, 0.35), (0, 0.35)], 4).tipped()
    for row in range(rows):
        filled = [x for n, x in enumerate(spread(width, columns)) if n == row % columns or s.chance(0.7)]
        s.add(s.pick(_BOTTLE_GLASS), bottle.at(filled, 0.12, row * pitch + 0.072))
        s.add(s.pick((p.RED, p.BRASS)), foil.at(filled, 0.12, row * pitch + 0.072))
    s.top(width, 0.28, rows * pitch + 0.06)


@on_floor
def barrel(s: Sketch) -> None:
    height, belly = s.between(0.82, 0.92), s.between(0.3, 0.33)

    def stave(share: float, proud: float = 0) -> tuple[float, float]:
        return belly - 0.26 * (share - 0.5) ** 2 + proud, share * height

    lid = belly - 0.09
    profile = [
        (0, 0),
        *(stave(n / 6) for n in range(7)),
        (lid, height),
        (lid, height - 0.03),
        (0, height - 0.03),
    ]
    s.add(Material(s.pick((p.OAK, p.CHERRY)).colour, "panels", repeat_m=0.35), lathe(profile, 14))
    s.add(
        p.CHARCOAL,
        *(lathe([stave(share, 0.005), stave(share + 0.05, 0.005)], 14) for share in (0.04, 0.26, 0.69, 0.91)),
    )
    s.top(lid * 1.35, lid * 1.35, height - 0.03)


@on_surface
def cash_register(s: Sketch) -> None:
    case = s.pick((p.CHARCOAL, p.CREAM, p.PALE))
    s.add(
        case,
        box(0.38, 0.38, 0.1),
        section([(-0.15, 0.1), (0.17, 0.1), (0.17, 0.23), (0.07, 0.23), (-0.15, 0.125)], 0.35),
    )
    s.add(p.GREY, box(0.35, 0.01, 0.065).at(y=-0.193, z=0.018))
    s.add(
        p.BLACK,
        disc(0.012, 8).at(0, -0.198, 0.05),
        box(0.03, 0.03, 0.06).at(0.06, 0.13, 0.23),
        box(0.2, 0.04, 0.085).at(0.06, 0.13, 0.29),
    )
    keypads = ((p.PALE_KEYS, 0.16, 4, 0), (replace(p.PALE_KEYS, accent=(220, 90, 60)), 0.08, 2, 0.125))
    for keys, width, columns, x in keypads:
        s.add(keys, sheet(width, 0.2, columns, 5).tipped(25.5).at(x, -0.04, 0.1775))
    s.add(p.CONTROLS, panel(0.18, 0.07).at(0.06, 0.11, 0.297))
    s.add(p.WHITE, box(0.065, 0.004, 0.1).tipped(-20).at(-0.115, 0.1, 0.225))
