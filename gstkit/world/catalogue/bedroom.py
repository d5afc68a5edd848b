"""The bedroom and the nursery."""

import numpy as np

from gstkit.world.catalogue import palette as p
from gstkit.world.catalogue.joinery import doors, drawers, legs
from gstkit.world.catalogue.shapes import (
    arc,
    ball,
    both,
    box,
    cutout,
    cylinder,
    frame,
    pillow,
    rounded,
    spread,
    tube,
)
from gstkit.world.catalogue.sketch import Sketch, on_floor, on_surface
from gstkit.world.mesh import Material


def _bedding(s: Sketch, width: float, length: float, z: float, overhang: float) -> None:
    cloth = s.pick(p.CLOTHS)
    quilt = s.pick((cloth, Material(cloth.colour, s.pick(("plaid", "stripes")), (232, 228, 218), 0.7)))
    pillows, covered = 2 if width > 1.2 else 1, length - 0.55
    s.add(p.LINEN, rounded(width, length, 0.2, 0.05).at(z=z))
    s.add(
        quilt, rounded(width + overhang, covered, 0.23, 0.06).at(y=(covered - length) / 2 - 0.01, z=z + 0.01)
    )
    s.add(p.LINEN, rounded(width + overhang + 0.014, 0.24, 0.2, 0.06).at(y=length / 2 - 0.63, z=z + 0.055))
    s.add(
        p.LINEN, pillow(0.64, 0.42, 0.16).tipped(18).at(spread(width, pillows), length / 2 - 0.22, z + 0.22)
    )


@on_floor
def bed(s: Sketch) -> None:
    wood, width, length = s.pick(p.WOODS), s.width(1.45, 1.8, least=0.9) - 0.08, 2.0
    head, style = s.between(0.95, 1.15), s.pick(("padded", "boards", "rails"))
    s.add(wood, legs(width, length, 0.14, 0.07), box(width + 0.04, length + 0.04, 0.18).at(z=0.14))
    if style == "padded":
        pads = rounded((width + 0.08) / 4, 0.09, head, 0.035).at(spread(width + 0.08, 4), length / 2 + 0.05)
        s.add(s.pick(p.UPHOLSTERY), pads)
    else:
        for y, height in ((length / 2 + 0.04, head), (-length / 2 - 0.04, 0.66)):
            rails = frame(width + 0.08, height, 0.06, 0.04) + box(0.04, 0.02, height - 0.12).at(
                spread(width, 8), z=0.06
            )
            s.add(wood, (rails if style == "rails" else box(width + 0.08, 0.04, height)).at(y=y))
    _bedding(s, width, length, 0.31, 0.06)


@on_floor
def bunk_bed(s: Sketch) -> None:
    """Its long side is its front, where the ladder is."""
    finish, length, depth, decks = s.pick(p.CASEWORK), 2.0, 0.95, (0.22, 1.18)
    s.add(
        finish,
        box(0.06, 0.06, 1.7).at(both(length / 2), both(depth / 2)),
        box(length, depth, 0.12).at(z=decks),
    )
    s.add(finish, box(0.03, depth - 0.06, 0.07).at(both(length / 2), z=(0.55, 0.72, 1.44, 1.6)))
    s.add(finish, box(length - 0.06, 0.03, 0.06).at(y=depth / 2, z=(1.46, 1.61)))
    s.add(finish, box(1.42, 0.03, 0.06).at(-0.26, -depth / 2, (1.46, 1.61)))
    ladder = box(0.045, 0.04, 1.68).at(both(0.2)) + box(0.355, 0.03, 0.04).at(z=np.arange(1, 5) * 0.29)
    s.add(finish, ladder.at(0.67, -depth / 2 - 0.025))
    for z in decks:
        s.add(
            p.LINEN,
            rounded(length - 0.08, depth - 0.08, 0.14).at(z=z + 0.11),
            pillow(0.38, 0.58, 0.13).at(-0.72, z=z + 0.24),
        )
        s.add(s.pick(p.CLOTHS), rounded(1.45, depth - 0.04, 0.16, 0.04).at(0.245, z=z + 0.115))


@on_floor
def crib(s: Sketch) -> None:
    finish, length, depth, height = s.pick((p.WHITE, p.PINE, p.OAK)), 1.3, 0.7, s.between(0.88, 0.96)
    s.add(finish, box(0.05, 0.05, height + 0.04).at(both(length / 2), both(depth / 2)))
    s.add(finish, box(length - 0.05, 0.03, 0.05).at(y=both(depth / 2), z=(0.22, height - 0.05)))
    s.add(finish, box(0.025, depth - 0.05, height - 0.22).at(both(length / 2), z=0.22))
    s.add(finish, box(0.025, 0.016, height - 0.32).at(spread(length - 0.08, 12), both(depth / 2), 0.27))
    s.add(p.LINEN, rounded(length - 0.04, depth - 0.05, 0.12).at(z=0.28))
    s.add(
        Material(s.pick(((160, 200, 230), (240, 180, 195), (245, 225, 140)))),
        rounded(0.75, depth - 0.04, 0.1).at(0.22, z=0.32),
    )


def _chest(s: Sketch, width: float, depth: float, height: float, rows: int, columns: int) -> None:
    finish, feet = s.pick(p.CASEWORK), s.between(0.07, 0.14)
    body = height - feet - 0.025
    s.add(finish, legs(width - 0.06, depth - 0.08, feet), box(width - 0.03, depth - 0.04, body).at(z=feet))
    s.add(finish, box(width, depth, 0.025).at(y=-0.02, z=height - 0.025))
    drawers(s, finish, (width - 0.07, body - 0.03), (0, 0.02 - depth / 2, feet + 0.02), rows, columns)
    s.top(width - 0.02, depth - 0.02, height, y=-0.02)


@on_floor
def nightstand(s: Sketch) -> None:
    _chest(s, s.between(0.42, 0.5), 0.39, s.between(0.5, 0.58), 2, 1)


@on_floor
def dresser(s: Sketch) -> None:
    width = s.width(1.0, 1.45, least=0.7)
    _chest(s, width, 0.47, s.between(0.82, 1), s.pick((3, 4)), max(1, round(width / 0.65)))


@on_floor
def wardrobe(s: Sketch) -> None:
    finish, width, depth, height = (
        s.pick(p.CASEWORK),
        s.width(1.0, 1.5, least=0.7),
        0.56,
        s.between(1.9, 2.05),
    )
    count = max(2, round(width / 0.52))
    s.add(
        finish,
        legs(width - 0.08, depth - 0.04, 0.07, 0.07),
        box(width - 0.05, depth, height - 0.07).at(z=0.07),
    )
    s.add(finish, box(width, depth + 0.04, 0.05).at(y=-0.02, z=height))
    drawers(s, finish, (width - 0.1, 0.26), (0, -depth / 2, 0.1), 1, count)
    doors(s, finish, (width - 0.1, height - 0.4), (0, -depth / 2, 0.37), count, 0.42)


@on_floor
def suitcase(s: Sketch) -> None:
    shell, width, depth, height = s.pick(p.GLAZES), s.between(0.4, 0.48), 0.25, s.between(0.56, 0.66)
    s.add(shell, rounded(width, depth, height, 0.045).at(z=0.05))
    s.add(shell, box(0.022, depth + 0.02, height - 0.14).at(spread(width - 0.1, 5), z=0.12))
    s.add(p.BLACK, rounded(width + 0.008, 0.02, height + 0.008, 0.045).at(z=0.046))
    s.add(
        p.BLACK,
        cylinder(0.03, 0.03, sides=8).rolled().at(-0.015).at(both(width / 2 - 0.06), both(0.08), 0.03),
    )
    s.add(p.CHROME, box(0.016, 0.016, 0.36).at(both(0.08), 0.07, height + 0.03))
    s.add(
        p.BLACK,
        box(0.2, 0.028, 0.03).at(y=0.07, z=height + 0.39),
        tube(arc(0.06, steps=3), 0.01, 4).at(y=-0.04, z=height + 0.04),
    )


@on_surface
def teddy_bear(s: Sketch) -> None:
    fur = Material(s.pick(((176, 122, 70), (140, 92, 56), (208, 166, 112))), "carpet", repeat_m=0.2)
    limb = ball(0.038).scaled(y=1.9)
    s.add(fur, ball(0.09, 10).scaled(1, 0.85, 1.15).at(z=0.103), ball(0.076, 10).at(z=0.255))
    s.add(
        fur,
        ball(0.03, 6).scaled(y=0.6).at(both(0.06), z=0.32),
        limb.turned(25).at(0.07, -0.08, 0.038).paired(),
    )
    s.add(fur, limb.scaled(0.8, 0.9, 0.8).tipped(30).turned(45).at(0.095, -0.035, 0.145).paired())
    s.add(
        p.CREAM,
        ball(0.033, 6).at(0, -0.062, 0.238),
        ball(0.026, 6).scaled(y=0.5).at(both(0.098), -0.14, 0.042),
    )
    s.add(p.BLACK, ball(0.01, 6).at(both(0.029), -0.067, 0.275), ball(0.012, 6).at(0, -0.092, 0.248))
    s.add(p.RED, cutout([(0, 0), (0.045, -0.02), (0.045, 0.02)], 0.02).at(y=-0.066, z=0.183).paired())
