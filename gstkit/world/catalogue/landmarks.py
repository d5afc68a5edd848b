"""Things that a building has only one of, and that nothing else looks like."""

from dataclasses import replace

import numpy as np

from gstkit.world.catalogue import palette as p
from gstkit.world.catalogue.joinery import legs
from gstkit.world.catalogue.shapes import (
    arc,
    ball,
    both,
    box,
    cutout,
    cylinder,
    frame,
    joined,
    lathe,
    panel,
    ring,
    rod,
    rounded,
    section,
    sheet,
    spread,
    tube,
)
from gstkit.world.catalogue.sketch import Sketch, on_floor, on_surface
from gstkit.world.mesh import Material


def _drum(
    s: Sketch, shell: Material, radius: float, depth: float, tip_deg: float, at: tuple[float, float, float]
) -> None:
    hoop = lathe([(radius, 0), (radius + 0.012, 0.01), (radius, 0.02)])
    pieces = (
        (shell, lathe([(0, -depth), (radius, -depth), (radius, 0)])),
        (p.WHITE, lathe([(radius, 0), (0, 0)])),
        (p.CHROME, hoop.at(z=(-depth, -0.02))),
    )
    for material, shape in pieces:
        s.add(material, shape.tipped(tip_deg).at(*at))


@on_floor
def drum_kit(s: Sketch) -> None:
    shell = s.pick((p.RED, p.BLUE, p.BLACK, p.CHERRY))
    _drum(s, shell, 0.28, 0.4, 90, (0, -0.35, 0.292))
    tripod = rod((0, 0, 0.22), (0, 0.19, 0.005), 0.008, 3).around(3)
    for x in both(0.17):
        _drum(s, shell, 0.14, 0.19, -18, (x, -0.1, 0.81))
    s.add(p.CHROME, rod((0, -0.15, 0.55), (0.06, -0.15, 0.72), 0.012).paired())
    for x, radius, depth in ((-0.5, 0.2, 0.36), (0.46, 0.17, 0.14)):
        _drum(s, shell, radius, depth, 0, (x, 0.16, 0.64))
        s.add(p.CHROME, (tripod + box(0.018, 0.018, 0.45 - depth).at(z=0.2)).at(x, 0.16))
    for x, height in ((-0.56, s.between(1.05, 1.2)), (0.56, s.between(0.9, 1.05))):
        s.add(p.CHROME, (tripod + box(0.016, 0.016, height - 0.16).at(z=0.2)).at(x, -0.2))
        s.add(p.BRASS, lathe([(0, 0), (0.21, 0), (0, 0.03)]).tipped(12).at(x, -0.2, height))


@on_floor
def christmas_tree(s: Sketch) -> None:
    height, radius, tiers = s.between(1.6, 1.85), s.between(0.46, 0.54), 5
    needles = Material((34, 104, 54), "carpet", (8, 48, 24), 0.9)
    s.add(p.RED, cylinder(0.14, 0.26, 0.18, 8))
    for tier in range(tiers):
        reach, z = radius * (1 - tier / (tiers + 0.8)), 0.25 + tier * (height - 0.38) / tiers
        s.add(
            needles, lathe([(0, 0), (reach, 0), (reach * 0.5, 0.24), (0, 0.42)], 9).turned(20 * tier).at(z=z)
        )
        baubles = ball(0.04, 6).at(reach * 0.85, z=z + 0.09).around(6 - tier)
        s.add((p.RED, p.YELLOW, p.PALE)[tier % 3], baubles.turned(s.between(0, 360)))
    star = arc(1, 90, 414, 9)[:, ::2] * np.tile([[0.11], [0.045]], (5, 1))
    s.add(replace(p.YELLOW, glow=0.6), cutout(star, 0.03).at(z=z + 0.45))


@on_floor
def foosball_table(s: Sketch) -> None:
    case, width, depth, pitch = s.pick((*p.WOODS, p.BLACK)), 1.35, 0.72, 0.74
    s.add(
        case,
        box(width, depth, 0.14).at(z=pitch - 0.14),
        frame(width, depth, 0.04, 0.15).tipped().at(y=depth / 2, z=pitch + 0.075),
    )
    s.add(p.BLACK, legs(width - 0.08, depth - 0.06, pitch - 0.14, 0.1, 0.8))
    s.add(p.GREEN, sheet(width - 0.08, depth - 0.08).at(z=pitch))
    player = lathe([(0.012, 0), (0.022, 0.11), (0.01, 0.125), (0.018, 0.145), (0, 0.165)], 4)
    for x, (count, team) in zip(
        spread(width - 0.14, 8), ((1, 0), (2, 0), (3, 1), (4, 0), (4, 1), (3, 0), (2, 1), (1, 1)), strict=True
    ):
        s.add(p.CHROME, box(0.014, depth + 0.2, 0.014).at(x, z=pitch + 0.1))
        s.add(p.BLACK, box(0.034, 0.11, 0.034).at(x, both(depth / 2 + 0.15)[team], pitch + 0.09))
        s.add((p.RED, p.BLUE)[team], player.at(x, spread(depth - 0.1, count), pitch + 0.015))


@on_floor
def arcade_machine(s: Sketch) -> None:
    paint, width = s.pick((p.RED, p.BLUE, p.YELLOW, p.GLAZES[2])), 0.62
    side = [
        (0.38, 0),
        (-0.28, 0),
        (-0.28, 0.8),
        (-0.44, 0.88),
        (-0.44, 0.97),
        (-0.14, 1.08),
        (-0.06, 1.5),
        (-0.28, 1.56),
        (-0.28, 1.78),
        (0.38, 1.7),
    ]
    body = [
        (0.36, 0),
        (-0.26, 0),
        (-0.26, 0.82),
        (-0.42, 0.9),
        (-0.42, 0.95),
        (-0.12, 1),
        (0, 1.53),
        (-0.26, 1.58),
        (-0.26, 1.76),
        (0.36, 1.68),
    ]
    s.add(paint, section(side, 0.025).at(both(width / 2 + 0.0125)))
    s.add(p.BLACK, section(body, width))
    s.add(
        Material((10, 10, 30), "invaders", variant=s.variant(), glow=1),
        panel(0.54, 0.44).tipped(-12.8).at(y=-0.11, z=1.05),
    )
    s.add(
        Material((250, 210, 60), "stripes", (230, 60, 120), glow=0.9),
        panel(width - 0.04, 0.15).at(y=-0.26, z=1.595),
    )
    s.add(p.RED, (box(0.012, 0.012, 0.08) + ball(0.024, 6).at(z=0.09)).at((-0.22, 0.07), -0.32, 0.96))
    s.add(p.YELLOW, cylinder(0.018, 0.02, sides=6).at((-0.13, -0.07, 0.16, 0.22), -0.32, 0.96))
    s.add(p.GREY, panel(0.24, 0.32).at(y=-0.26, z=0.35))
    s.add(p.ORANGE, panel(0.04, 0.06).at(both(0.05), -0.263, 0.56))


@on_floor
def punching_bag(s: Sketch) -> None:
    bag = lathe([(0, 0), (0.14, 0.01), (0.18, 0.06), (0.18, 0.92), (0.14, 0.97), (0, 0.98)])
    s.add(s.pick((p.RED, p.BLUE, p.LEATHERS[0])), bag.at(y=-0.2, z=0.6))
    s.add(p.BLACK, lathe([(0.184, 0), (0.184, 0.1)]).at(y=-0.2, z=(0.68, 1.4)))
    s.add(p.CHROME, rod((0.15, 0, 1.54), (0, 0, 1.95), 0.007).around(4).at(y=-0.2))
    s.add(p.CHARCOAL, tube([(0, 0.4, 0.02), (0, 0.4, 1.7), (0, 0.15, 1.96), (0, -0.24, 1.96)], 0.028, 4))
    s.add(p.CHARCOAL, tube([(0, 0.4, 0.025), (0.36, 0.1, 0.025), (0.4, -0.4, 0.025)], 0.025, 4).paired())


@on_floor
def rocking_horse(s: Sketch) -> None:
    coat, wood = s.pick((p.WHITE, p.OAK, p.CHERRY)), s.pick((p.RED, p.PINE, p.WALNUT))
    s.add(
        wood,
        tube(arc(0.9, 238, 302), 0.02, 4).at(y=both(0.15), z=0.92),
        box(0.06, 0.3, 0.02).at(both(0.3), z=0.08),
    )
    s.add(
        coat,
        tube(
            [(-0.28, 0, 0.48), (-0.18, 0, 0.48), (0.14, 0, 0.48), (0.24, 0, 0.51)], (0.06, 0.1, 0.1, 0.06), 8
        ),
    )
    s.add(
        coat,
        tube([(0.15, 0, 0.5), (0.27, 0, 0.76)], (0.085, 0.048), 6),
        tube([(0.23, 0, 0.77), (0.31, 0, 0.73), (0.42, 0, 0.64)], (0.04, 0.056, 0.032), 6),
    )
    for side in both(1):
        s.add(coat, tube([(0.15, 0.05 * side, 0.46), (0.3, 0.14 * side, 0.08)], (0.04, 0.02)).paired())
    s.add(coat, cylinder(0.018, 0.07, 0.003, 4).at(0.25, both(0.028), 0.78))
    s.add(
        p.BLACK,
        cutout([(0.07, 0.56), (0.08, 0.68), (0.2, 0.82), (0.26, 0.8), (0.16, 0.56)], 0.025),
        ball(0.011, 6).at(0.315, both(0.05), 0.745),
    )
    s.add(p.BLACK, tube([(-0.27, 0, 0.51), (-0.37, 0, 0.48), (-0.42, 0, 0.28)], (0.015, 0.035, 0.01)))
    s.add(p.RED, rounded(0.17, 0.22, 0.13, 0.04).at(-0.04, z=0.47))


@on_floor
def telescope(s: Sketch) -> None:
    barrel, pivot = s.pick((p.WHITE, p.BRASS, p.BLUE)), 1.15
    s.add(s.pick((p.BLACK, p.WALNUT)), rod((0, 0.38, 0), (0, 0.03, pivot - 0.12), 0.018).around(3))
    s.add(
        p.BLACK,
        cylinder(0.05, 0.14, 0.03, 8).at(z=pivot - 0.15),
        rod((0, 0, 0.5), (0, 0.2, 0.52), 0.008).around(3),
    )
    optics = (
        (barrel, cylinder(0.05, 0.7, 0.06).at(z=-0.32)),
        (p.BLACK, cylinder(0.072, 0.14).at(z=0.34) + cylinder(0.02, 0.14, 0.03, 8).at(z=-0.46)),
        (
            p.BLACK,
            cylinder(0.018, 0.2, sides=6).at(-0.09, z=-0.3) + box(0.04, 0.015, 0.03).at(-0.06, z=-0.22),
        ),
    )
    slope_deg = s.between(55, 70)
    for material, shape in optics:
        s.add(material, shape.rolled(slope_deg).at(z=pivot + 0.03))


@on_floor
def safe(s: Sketch) -> None:
    steel, side, height = (
        s.pick((p.CHARCOAL, p.GREY, Material((52, 84, 70), gloss=0.4))),
        0.56,
        s.between(0.68, 0.85),
    )
    front, middle = -side / 2 - 0.025, 0.05 + height / 2
    s.add(steel, legs(side - 0.04, side - 0.04, 0.06, 0.08), rounded(side, side, height, 0.02).at(z=0.05))
    s.add(p.BLACK, panel(side - 0.08, height - 0.08).at(y=-side / 2, z=0.09))
    s.add(steel, box(side - 0.11, 0.025, height - 0.11).at(y=front + 0.0125, z=0.105))
    wheel = (
        ring(0.085, 0.011, 12).at(z=0.04)
        + rod((0, 0, 0.04), (0.12, 0, 0.04), 0.008).around(5)
        + cylinder(0.025, 0.055, sides=6)
    )
    s.add(
        p.CHROME,
        wheel.tipped().at(0, front, middle - 0.08),
        cylinder(0.06, 0.012).tipped().at(0, front, middle + 0.15),
    )
    s.add(p.BLACK, cylinder(0.04, 0.035, 0.03).tipped().at(0, front, middle + 0.15))
    s.add(p.CHROME, cylinder(0.016, 0.1, sides=6).at(side / 2 - 0.05, front, (0.17, height - 0.17)))


@on_floor
def wheelchair(s: Sketch) -> None:
    tyre, spoke = 0.3, box(0.004, 0.004, 0.56).at(z=-0.28)
    s.add(p.BLACK, ring(tyre - 0.018, 0.018, 16).rolled().at(both(0.28), 0.15, tyre))
    s.add(
        p.CHROME,
        joined([spoke.tipped(36 * n) for n in range(5)]).at(both(0.28), 0.15, tyre),
        rod((-0.29, 0.15, tyre), (0.29, 0.15, tyre), 0.014),
    )
    s.add(
        p.BLACK,
        cylinder(0.07, 0.03, sides=8).rolled().at(0.22, -0.26, 0.07).paired(),
        box(0.15, 0.13, 0.015).at(both(0.12), -0.45, 0.11),
    )
    sides = (
        [(0.225, 0.18, 0.25), (0.225, 0.24, 0.88), (0.225, 0.37, 0.91)],
        [(0.225, 0.2, 0.46), (0.225, -0.3, 0.47), (0.2, -0.42, 0.12)],
        [(0.225, 0.22, 0.68), (0.225, -0.16, 0.68), (0.225, -0.21, 0.62), (0.225, -0.26, 0.08)],
    )
    s.add(s.pick((p.CHROME, p.BLUE, p.RED)), *(tube(path, 0.013, 4).paired() for path in sides))
    s.add(
        s.pick((p.BLACK, p.CLOTHS[1])),
        rounded(0.42, 0.42, 0.05, 0.02).at(y=-0.02, z=0.46),
        box(0.43, 0.02, 0.34).tipped(-5).at(y=0.205, z=0.53),
    )
    s.add(p.BLACK, box(0.05, 0.26, 0.025).at(both(0.225), 0.02, 0.69))


@on_floor
def vacuum_cleaner(s: Sketch) -> None:
    shell = s.pick((p.RED, p.BLUE, p.YELLOW))
    s.add(shell, rounded(0.3, 0.42, 0.24, 0.08).at(0.16, 0.1, 0.02))
    s.add(
        p.CHARCOAL,
        cylinder(0.095, 0.33).rolled().at(-0.005, 0.19, 0.095),
        rounded(0.16, 0.2, 0.05).at(0.16, 0.1, 0.23),
    )
    hose = [
        (0.16, -0.08, 0.17),
        (0.16, -0.2, 0.3),
        (0.14, -0.1, 0.6),
        (0.06, 0.1, 0.9),
        (-0.06, 0.16, 1.02),
        (-0.16, 0.1, 0.98),
        (-0.19, 0.04, 0.85),
    ]
    s.add(p.BLACK, tube(hose, 0.022, 6), rounded(0.29, 0.1, 0.045, 0.015).at(-0.22, -0.28))
    s.add(p.CHROME, rod(hose[-1], (-0.22, -0.27, 0.03), 0.016, 6))


@on_surface
def sewing_machine(s: Sketch) -> None:
    body = s.pick((p.WHITE, p.BLACK, p.CREAM))
    s.add(
        body,
        rounded(0.42, 0.19, 0.05, 0.012),
        rounded(0.1, 0.12, 0.22).at(0.13, z=0.03),
        rounded(0.33, 0.1, 0.075).at(0, z=0.19),
        rounded(0.07, 0.11, 0.14, 0.02).at(-0.145, z=0.135),
    )
    s.add(
        p.CHROME, box(0.007, 0.007, 0.09).at((-0.155, -0.135), z=0.05), sheet(0.09, 0.08).at(-0.145, z=0.05)
    )
    s.add(
        p.CHROME,
        cylinder(0.055, 0.025).rolled().at(0.18, z=0.21),
        cylinder(0.026, 0.015, sides=8).tipped().at(0.13, -0.06, (0.11, 0.19)),
    )
    s.add(s.pick(p.BRIGHTS), cylinder(0.016, 0.045, sides=6).at(0.08, z=0.265))


@on_surface
def chessboard(s: Sketch) -> None:
    square = 0.05
    s.add(s.pick(p.DARK_WOODS), box(9 * square, 9 * square, 0.025))
    s.add(Material((234, 220, 186), "checker", (70, 44, 28)), sheet(8 * square, 8 * square, 2, 2).at(z=0.025))
    piece, files = lathe([(0.018, 0), (0.005, 0.03), (0.012, 0.042), (0, 0.055)], 5), spread(8 * square, 8)
    for colour, side in ((p.WHITE, -1), (p.BLACK, 1)):
        s.add(colour, piece.at(files, side * 2.5 * square, 0.025))
        for x, tall in zip(files, (1.15, 1.3, 1.5, 1.8, 2, 1.5, 1.3, 1.15), strict=True):
            s.add(colour, piece.scaled(z=tall).at(x, side * 3.5 * square, 0.025))
