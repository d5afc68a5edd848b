"""The laundry, the store room and the corridor."""

from gstkit.world.catalogue import palette as p
from gstkit.world.catalogue.shapes import (
    ball,
    both,
    box,
    cylinder,
    disc,
    lathe,
    panel,
    prism,
    ring,
    rod,
    rounded,
    sheet,
    spread,
    tube,
)
from gstkit.world.catalogue.sketch import Sketch, on_floor, on_wall
from gstkit.world.mesh import Material


@on_floor
def washing_machine(s: Sketch) -> None:
    side, height = 0.6, 0.85
    s.add(s.pick((p.WHITE, p.WHITE, p.PALE)), rounded(side, side - 0.04, height, 0.015))
    door = lathe([(0.22, 0), (0.21, 0.035), (0.165, 0.04), (0.15, 0.015)], 18)
    s.add(
        s.pick((p.CHROME, p.GREY)),
        door.tipped().at(y=-0.28, z=0.42),
        cylinder(0.038, 0.025).tipped().at(-0.02, -0.28, 0.765),
    )
    s.add(p.DARK_GLASS, disc(0.155, 18).at(y=-0.293, z=0.42))
    s.add(p.CONTROLS, panel(0.22, 0.07).at(0.155, -0.28, 0.73))
    s.add(p.GREY, panel(0.56, 0.006).at(y=-0.28, z=(0.1, 0.69)), panel(0.16, 0.06).at(-0.18, -0.28, 0.735))
    s.top(side - 0.05, side - 0.09, height)


@on_floor
def ironing_board(s: Sketch) -> None:
    height, edge = 0.86, [(-0.62, 0.15), (-0.58, 0.18), (0.2, 0.18), (0.45, 0.13), (0.62, 0.04)]
    cover = Material(s.pick(p.GLAZES).colour, s.pick(("stripes", "plaid")), (235, 235, 235), 0.3)
    s.add(cover, prism(edge + [(x, -y) for x, y in reversed(edge)], 0.03).at(z=height))
    for way, y in ((1, 0.03), (-1, 0.06)):
        s.add(p.CHROME, rod((0.42 * way, 0, 0.015), (-0.33 * way, 0, height), 0.012).at(y=both(y)))
        s.add(p.CHROME, rod((0.42 * way, -0.2, 0.015), (0.42 * way, 0.2, 0.015), 0.015))
    sole = [(-0.11, -0.055), (0.03, -0.05), (0.13, 0), (0.03, 0.05), (-0.11, 0.055)]
    s.add(p.WHITE, prism(sole, 0.05).at(-0.38, z=height + 0.03))
    s.add(
        p.BLUE,
        tube([(-0.09, 0, 0), (-0.08, 0, 0.07), (0.03, 0, 0.065), (0.07, 0, 0)], 0.016).at(
            -0.38, z=height + 0.07
        ),
    )


@on_floor
def trash_can(s: Sketch) -> None:
    radius, height = s.between(0.14, 0.18), s.between(0.42, 0.6)
    if s.chance():
        s.add(
            p.STEEL,
            lathe([(radius, 0.03), (radius, height), (radius * 0.7, height + 0.045), (0, height + 0.06)]),
        )
        s.add(
            p.BLACK,
            cylinder(radius + 0.005, 0.03, sides=12).at(z=(0, height - 0.025)),
            box(0.09, 0.07, 0.015).at(y=-radius - 0.02, z=0.02),
        )
    else:
        s.add(s.pick((p.GREY, p.GREEN, p.BLUE)), lathe([(0, 0), (radius * 0.78, 0), (radius, height - 0.07)]))
        s.add(
            p.BLACK,
            lathe(
                [
                    (radius - 0.004, height - 0.08),
                    (radius + 0.012, height - 0.07),
                    (radius + 0.01, height),
                    (radius - 0.01, height),
                    (radius - 0.025, height - 0.12),
                    (0, height - 0.12),
                ]
            ),
        )
        s.add(
            p.WHITE,
            (
                ball(0.05, 6).at(0.06, z=height - 0.07) + ball(0.045, 6).at(-0.04, both(0.05), height - 0.08)
            ).faceted(),
        )


@on_floor
def cardboard_box(s: Sketch) -> None:
    width, depth, height = s.between(0.42, 0.6), s.between(0.36, 0.45), s.between(0.32, 0.45)
    card, tape = Material((190, 148, 100)), Material((150, 108, 64), gloss=0.4)
    s.add(Material(card.colour, "carton", tape.colour), panel(width, height).at(y=-depth / 2).around(2))
    if s.chance():
        s.add(card, box(width, depth, height))
        s.add(tape, sheet(width * 0.12, depth).at(z=height))
    else:
        s.add(
            card,
            lathe([(0, 0), (0.5, 0), (0.5, 1), (0.49, 1), (0.49, 0.05), (0, 0.05)], 4).scaled(
                width, depth, height
            ),
        )
        s.add(card, box(0.005, depth, 0.17).rolled(35).at(width / 2, z=height).paired())
        s.add(card, box(width, 0.005, 0.15).tipped(40).at(y=-depth / 2, z=height).around(2))


@on_floor
def standing_fan(s: Sketch) -> None:
    body, hub, radius = s.pick((p.WHITE, p.BLACK, p.PALE)), s.between(1.0, 1.15), 0.22
    s.add(body, lathe([(0, 0), (0.2, 0), (0.19, 0.025), (0.03, 0.06), (0.022, hub - 0.04)]).at(y=0.08))
    blade = prism([(0, 0), (0.08, -0.06), (0.17, -0.07), (0.195, 0), (0.16, 0.06)], 0.004).tipped(14)
    wire = tube([(0.03, 0, 0.075), (radius * 0.75, 0, 0.06), (radius, 0, 0)], 0.003, 3)
    head = (
        (
            body,
            cylinder(0.055, 0.16, 0.07).at(z=-0.17)
            + cylinder(0.045, 0.09).at(z=-0.005)
            + ring(radius, 0.009, 18),
        ),
        (s.pick((p.GLAZES[0], p.GREY)), blade.around(s.pick((3, 4))).at(z=0.02)),
        (p.GREY, wire.around(16)),
    )
    for material, shape in head:
        s.add(material, shape.tipped().at(y=-0.03, z=hub))


@on_floor
def ladder(s: Sketch) -> None:
    """A stepladder, standing open."""
    metal, steps = s.pick((p.CHROME, p.PINE, p.YELLOW)), s.pick((4, 5))
    height, splay = 0.28 * (steps + 1), 0.38
    s.add(metal, tube([(0.25, -splay, 0), (0.18, -0.04, height)], 0.024, 4).paired().around(2))
    for step in range(1, steps + 1):
        share = step / (steps + 1)
        width, y = 0.5 - 0.14 * share, splay - (splay - 0.04) * share
        s.add(
            metal,
            box(width, 0.09, 0.025).at(y=-y, z=share * height),
            box(width, 0.02, 0.025).at(y=y, z=share * height),
        )
    s.add(s.pick((p.RED, p.BLUE, p.BLACK)), box(0.43, 0.19, 0.05).at(z=height - 0.02))


@on_floor
def traffic_cone(s: Sketch) -> None:
    height = s.between(0.5, 0.7)
    s.add(s.pick((p.ORANGE, p.BLACK)), rounded(0.36, 0.36, 0.03, 0.012))
    for n, (low, high) in enumerate(((0, 0.3), (0.3, 0.45), (0.45, 0.6), (0.6, 0.78), (0.78, 1))):
        band = [(0.135 - 0.11 * share, 0.03 + share * height) for share in (low, high)]
        s.add(p.WHITE if n % 2 else p.ORANGE, lathe(band + [(0, 0.03 + height)] * (high == 1)))


@on_floor
def coat_rack(s: Sketch) -> None:
    finish, height = s.pick((*p.WOODS, p.BLACK)), s.between(1.7, 1.8)
    s.add(finish, cylinder(0.022, height - 0.15, sides=6).at(z=0.15), ball(0.035, 6).at(z=height))
    s.add(finish, tube([(0, 0, 0.32), (0.13, 0, 0.12), (0.26, 0, 0.015)], 0.017, 4).around(4).turned(45))
    hook = tube([(0, 0, 0), (0.11, 0, 0.02), (0.17, 0, 0.12)], 0.012, 4)
    s.add(finish, hook.around(4).at(z=height - 0.2), hook.around(4).turned(45).at(z=height - 0.5))
    body = lathe([(0, 0), (0.19, 0), (0.16, 0.5), (0.16, 0.72), (0.05, 0.82), (0, 0.86)], 8).scaled(y=0.42)
    sleeves = tube([(0.12, 0, 0.73), (0.195, -0.02, 0.55), (0.2, -0.04, 0.16)], 0.045).paired()
    s.add(s.pick(p.CLOTHS), (body + sleeves).at(y=-0.13, z=height - 1).turned(s.pick(both(55))))
    hat = lathe([(0, 0), (0.15, 0), (0.085, 0.02), (0.075, 0.1), (0, 0.11)], 10)
    s.add(s.pick(p.LEATHERS), hat.tipped(-35).at(y=0.13, z=height - 0.13))


@on_wall
def fire_extinguisher(s: Sketch) -> None:
    radius, height = 0.075, s.between(0.38, 0.46)
    s.add(
        p.RED,
        lathe(
            [
                (0, 0),
                (radius, 0),
                (radius, height - 0.06),
                (0.055, height - 0.02),
                (0.02, height),
                (0, height),
            ]
        ),
    )
    s.add(p.WHITE, lathe([(radius + 0.003, 0.13), (radius + 0.003, 0.26)]))
    s.add(
        p.CHROME,
        cylinder(0.018, 0.06, sides=6).at(z=height),
        cylinder(0.02, 0.02, sides=8).tipped().at(y=-0.012, z=height + 0.03),
    )
    s.add(
        p.BLACK,
        rod((-0.02, 0, height + 0.06), (0.11, 0, height + 0.11), 0.009),
        rod((0, 0, height + 0.045), (0.11, 0, height + 0.035), 0.009),
    )
    hose = [
        (0, 0, height + 0.03),
        (-0.08, 0, height + 0.02),
        (-0.11, 0, height - 0.08),
        (-0.105, 0, 0.2),
        (-0.105, 0, 0.1),
    ]
    s.add(p.BLACK, tube(hose, (0.011, 0.011, 0.011, 0.012, 0.024)), box(0.05, 0.02, 0.2).at(y=radius, z=0.15))


@on_wall
def radiator(s: Sketch) -> None:
    width, height = s.width(0.7, 1.0, least=0.4), s.between(0.52, 0.62)
    fin = lathe([(0, 0), (0.024, 0.025), (0.024, height - 0.025), (0, height)], 6).scaled(y=2.4)
    s.add(s.pick((p.WHITE, p.CREAM, p.PALE)), fin.at(spread(width - 0.1, round(width / 0.08))))
    s.add(p.GREY, rod((-width / 2, 0, 0), (width / 2 - 0.03, 0, 0), 0.017).at(z=(0.07, height - 0.07)))
    s.add(p.WHITE, cylinder(0.026, 0.06, sides=6).rolled().at(width / 2 - 0.06, z=height - 0.07))


@on_wall
def exit_sign(s: Sketch) -> None:
    ground, letters = s.pick((((20, 140, 70), (255, 255, 255)), ((245, 245, 240), (215, 25, 25))))
    s.add(p.PALE, box(0.38, 0.05, 0.2))
    s.add(Material(ground, "exit sign", letters, glow=0.9), panel(0.36, 0.18).at(y=-0.025, z=0.01))
