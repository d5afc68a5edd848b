"""Music, games and exercise."""

from gstkit.world.catalogue import palette as p
from gstkit.world.catalogue.joinery import legs
from gstkit.world.catalogue.shapes import (
    ball,
    both,
    box,
    cutout,
    cylinder,
    disc,
    frame,
    joined,
    panel,
    prism,
    ring,
    rod,
    rounded,
    section,
    sheet,
    tube,
)
from gstkit.world.catalogue.sketch import Sketch, on_floor, on_wall
from gstkit.world.mesh import Material


@on_floor
def piano(s: Sketch) -> None:
    case, width, height = s.pick((p.BLACK, *p.DARK_WOODS)), 1.48, s.between(1.15, 1.28)
    cheek = section([(-0.44, 0.62), (-0.16, 0.62), (-0.16, 0.88), (-0.26, 0.86), (-0.44, 0.76)], 0.06)
    s.add(case, box(width, 0.32, height), box(width + 0.04, 0.36, 0.03).at(z=height))
    s.add(
        case,
        box(width - 0.12, 0.27, 0.08).at(y=-0.295, z=0.63),
        box(width - 0.12, 0.08, 0.14).at(y=-0.2, z=0.71),
    )
    upright = cheek + cylinder(0.024, 0.56, 0.03, 6).at(y=-0.39, z=0.06) + box(0.06, 0.28, 0.06).at(y=-0.3)
    s.add(case, upright.at(both(width / 2 - 0.03)))
    s.add(p.WHITE, box(width - 0.12, 0.18, 0.025).at(y=-0.33, z=0.71))
    s.add(
        Material((248, 246, 238), "octave", (16, 16, 18)), sheet(width - 0.12, 0.18, 6).at(y=-0.33, z=0.735)
    )
    s.add(p.BRASS, box(0.035, 0.11, 0.018).at((-0.1, 0, 0.1), -0.21, 0.05))
    s.add(p.CREAM, box(0.2, 0.005, 0.27).tipped(-10).at(both(0.103), -0.215, 0.85))
    s.top(width, 0.32, height + 0.03)


@on_floor
def guitar(s: Sketch) -> None:
    bouts = [
        (0.07, 0),
        (0.15, 0.035),
        (0.19, 0.11),
        (0.185, 0.19),
        (0.13, 0.27),
        (0.12, 0.31),
        (0.145, 0.38),
        (0.13, 0.45),
        (0.06, 0.49),
    ]
    outline = bouts + [(-x, z) for x, z in reversed(bouts)]
    fingerboard = Material((205, 200, 185), "keys", (52, 34, 24))
    pieces = (
        (p.WALNUT, cutout(outline, 0.09) + box(0.054, 0.03, 0.46).at(y=-0.042, z=0.41)),
        (s.pick((p.PINE, p.OAK, p.GLAZES[4], p.RED)), cutout(outline, 0.005).at(y=-0.0475)),
        (
            p.WALNUT,
            box(0.078, 0.022, 0.16).at(y=-0.036, z=0.87) + box(0.15, 0.012, 0.028).at(y=-0.055, z=0.15),
        ),
        (p.BLACK, disc(0.052, 12).at(y=-0.05, z=0.345)),
        (fingerboard, panel(0.054, 0.46, 1, 12).at(y=-0.057, z=0.41)),
        (p.CHROME, box(0.12, 0.01, 0.014).at(y=-0.034, z=(0.9, 0.945, 0.99))),
        (p.CREAM, box(0.003, 0.003, 0.72).at((-0.016, 0, 0.016), -0.065, 0.16)),
    )
    for material, shape in pieces:
        s.add(material, shape.tipped(-12).at(z=0.12))
    s.add(p.BLACK, tube([(0.17, -0.14, 0.01), (0, 0.13, 0.3), (0, 0.17, 0.62)], 0.01, 4).paired())
    s.add(p.BLACK, rod((0, 0.13, 0.3), (0, 0.27, 0.01), 0.01))


@on_floor
def pool_table(s: Sketch) -> None:
    wood, width, bed = s.pick((p.OAK, *p.DARK_WOODS)), s.between(2.15, 2.4), 0.76
    depth = width * 0.55
    baize = Material(s.pick(((24, 124, 66), (20, 110, 78), (32, 98, 168))))
    s.add(
        wood,
        legs(width - 0.3, depth - 0.2, 0.55, 0.18),
        box(width - 0.06, depth - 0.06, bed - 0.55).at(z=0.55),
    )
    s.add(wood, frame(width, depth, 0.09, 0.06).tipped().at(y=depth / 2, z=bed + 0.02))
    s.add(baize, sheet(width - 0.18, depth - 0.18).at(z=bed))
    s.add(baize, frame(width - 0.18, depth - 0.18, 0.04, 0.04).tipped().at(y=depth / 2 - 0.09, z=bed + 0.02))
    s.add(
        p.BLACK,
        disc(0.065, 10)
        .tipped(-90)
        .at((0.11 - width / 2, 0, width / 2 - 0.11), both(depth / 2 - 0.1), bed + 0.05),
    )
    for n, colour in enumerate((*p.BRIGHTS, p.WHITE, p.BLACK, p.RED, p.YELLOW)):
        s.add(colour, ball(0.034, 6).at((n - 4) * 0.19, s.between(-0.35, 0.35), bed + 0.036))
    s.add(p.PINE, tube([(-0.6, -0.42, bed + 0.02), (0.8, -0.38, bed + 0.02)], (0.015, 0.007)))


@on_floor
def ping_pong_table(s: Sketch) -> None:
    width, depth, height = 2.74, 1.525, 0.76
    s.add(Material(s.pick(((28, 78, 156), (26, 108, 76)))), box(width, depth, 0.03).at(z=height - 0.03))
    lines = sheet(width - 0.06, 0.025).at(y=(0.0125 - depth / 2, 0, depth / 2 - 0.0125))
    s.add(p.WHITE, (lines + sheet(0.03, depth).at(both(width / 2 - 0.015))).at(z=height))
    trestle = legs(0.75, depth - 0.3, height - 0.03, 0.04, 1) + box(0.03, depth - 0.36, 0.03).at(
        both(0.355), z=0.25
    )
    s.add(
        p.BLACK, trestle.at(both(0.7)), box(0.025, 0.025, 0.2).at(y=both(depth / 2 + 0.0125), z=height - 0.03)
    )
    s.add(Material((200, 200, 200), "tiles", (20, 20, 20), 0.05), box(0.006, depth, 0.14).at(z=height))
    s.add(p.WHITE, box(0.01, depth, 0.02).at(z=height + 0.14))
    for x, rubber in ((-0.9, p.RED), (0.85, p.BLACK)):
        y = s.pick(both(0.35))
        s.add(rubber, cylinder(0.08, 0.015).at(x, y, height))
        s.add(p.PINE, box(0.11, 0.03, 0.022).at(x + 0.125, y, height))


@on_floor
def treadmill(s: Sketch) -> None:
    steel = s.pick((p.GREY, p.PALE, p.CHARCOAL))
    s.add(steel, rounded(0.74, 1.7, 0.15), tube([(0.36, 0.66, 0.08), (0.36, 0.5, 1.15)], 0.035, 4).paired())
    s.add(p.BLACK, sheet(0.52, 1.32).at(y=-0.14, z=0.15), rounded(0.68, 0.36, 0.24, 0.06).at(y=0.68, z=0.01))
    s.add(p.BLACK, tube([(0.36, 0.53, 1.05), (0.36, 0.05, 1), (0.36, -0.03, 0.93)], 0.026).paired())
    console = ((p.CHARCOAL, rounded(0.76, 0.08, 0.34)), (p.CONTROLS, panel(0.66, 0.22).at(y=-0.04, z=0.06)))
    for material, shape in console:
        s.add(material, shape.tipped(-35).at(y=0.46, z=1.08))


@on_floor
def bicycle(s: Sketch) -> None:
    wheel = 0.33
    rear, front, crank = (-0.52, 0, wheel), (0.54, 0, wheel), (-0.1, 0, 0.28)
    seat, head = (-0.25, 0, 0.78), (0.36, 0, 0.82)
    spoke = box(0.004, 0.004, 2 * wheel - 0.06).at(z=0.03 - wheel)
    s.add(p.BLACK, ring(wheel - 0.022, 0.022, 20).tipped().at((rear[0], front[0]), z=wheel))
    s.add(p.CHROME, joined([spoke.rolled(30 * n) for n in range(6)]).at((rear[0], front[0]), z=wheel))
    bars = ((rear, crank), (rear, seat), (crank, seat), (seat, head), (crank, (0.39, 0, 0.73)), (head, front))
    s.add(s.pick((p.RED, p.BLUE, p.GREEN, p.ORANGE)), *(rod(start, end, 0.018, 5) for start, end in bars))
    s.add(p.CHROME, rod(seat, (-0.29, 0, 0.92), 0.012), rod(head, (0.32, 0, 0.99), 0.013))
    s.add(
        p.CHROME, cylinder(0.09, 0.01).tipped().at(-0.1, -0.03, 0.28), rod(crank, (-0.2, -0.16, 0.01), 0.008)
    )
    s.add(p.BLACK, tube([(0.22, -0.26, 1), (0.33, -0.13, 0.99), (0.33, 0.13, 0.99), (0.22, 0.26, 1)], 0.015))
    s.add(
        p.BLACK,
        prism([(-0.13, -0.08), (0, -0.04), (0.14, 0), (0, 0.04), (-0.13, 0.08)], 0.045).at(-0.28, z=0.91),
    )
    s.add(p.BLACK, tube([crank, (-0.02, -0.06, 0.16), (-0.02, -0.16, 0.16)], 0.014, 4))


@on_wall
def dartboard(s: Sketch) -> None:
    s.add(p.BLACK, cylinder(0.23, 0.04, sides=20).tipped())
    s.add(Material((22, 22, 25), "dartboard"), disc(0.225).at(y=-0.04))
    for _ in range(2):
        dart = tube([(0, -0.04, 0), (0, -0.12, 0.01), (0, -0.16, 0.015)], (0.003, 0.004, 0.016), 4)
        s.add(s.pick(p.BRIGHTS), dart.at(s.between(-0.12, 0.12), z=s.between(-0.12, 0.12)))
