"""The kitchen. Fitted units match each other when their generators start alike."""

import math
from dataclasses import replace

from gstkit.world.catalogue import palette as p
from gstkit.world.catalogue.joinery import doors, drawers, legs, tap
from gstkit.world.catalogue.shapes import (
    Shape,
    arc,
    ball,
    both,
    box,
    cutout,
    cylinder,
    disc,
    frame,
    lathe,
    panel,
    rounded,
    sheet,
    spread,
    tube,
)
from gstkit.world.catalogue.sketch import Sketch, on_floor, on_surface, on_wall
from gstkit.world.mesh import Material

WORKTOP_M, UNIT_DEPTH_M, UNIT_WIDTH_M = 0.9, 0.6, 0.6
PLINTH_M, SLAB_M = 0.1, 0.04
FRONT_Y = 0.04 - UNIT_DEPTH_M / 2  # Handles stay under the worktop.

_PAINTS = (p.WHITE, p.CREAM, p.OAK, p.CHERRY, Material((132, 156, 138)), Material((62, 84, 116)))
_WORKTOPS = (
    Material((232, 230, 226), "marble", (140, 140, 146), gloss=0.5),
    Material((58, 58, 62), "terrazzo", (130, 128, 126), 0.4, gloss=0.5),
    p.PINE,
)


def _carcass(s: Sketch, finish: Material, width: float, height: float = WORKTOP_M - SLAB_M) -> None:
    s.add(p.CHARCOAL, box(width, UNIT_DEPTH_M - 0.1, PLINTH_M).at(y=0.05))
    s.add(finish, box(width, UNIT_DEPTH_M - 0.04, height - PLINTH_M).at(y=0.02, z=PLINTH_M))


def _bays(width: float) -> int:
    return max(1, round(width / 0.5))


@on_floor
def kitchen_counter(s: Sketch) -> None:
    paint, worktop, width = s.pick(_PAINTS), s.pick(_WORKTOPS), s.width(1.2, 2.0, least=0.3)
    _carcass(s, paint, width)
    s.add(worktop, box(width, UNIT_DEPTH_M, SLAB_M).at(z=WORKTOP_M - SLAB_M), _upstand(width))
    doors(s, paint, (width, 0.58), (0, FRONT_Y, PLINTH_M), _bays(width), 0.8)
    drawers(s, paint, (width, 0.17), (0, FRONT_Y, PLINTH_M + 0.58), 1, _bays(width))
    if width > 0.75:
        _kitchenware(s, s.pick(both(width / 2 - 0.13)))
    s.top(width - 0.04, 0.44, WORKTOP_M, y=-0.07)


def _upstand(width: float) -> Shape:
    return box(width, 0.02, 0.08).at(y=UNIT_DEPTH_M / 2 - 0.01, z=WORKTOP_M)


def _kitchenware(s: Sketch, x: float) -> None:
    """A chopping board and spoons at `x` and jars opposite, along the back of a worktop."""
    y, jars = 0.215, spread(0.24, 2) - x
    spoon = tube(
        [(0, 0, 0.05), (0.025, 0, 0.21), (0.03, 0, 0.24), (0.035, 0, 0.28)], (0.005, 0.005, 0.022, 0.01), 4
    )
    board = box(0.24, 0.015, 0.2) + box(0.05, 0.015, 0.07).at(z=0.2)
    s.add(p.OAK, board.at(x - math.copysign(0.2, x), 0.27, WORKTOP_M), spoon.around(3).at(x, y, WORKTOP_M))
    s.add(s.pick((p.WHITE, *p.GLAZES)), cylinder(0.05, 0.14, sides=8).at((x, *jars), y, WORKTOP_M))
    s.add(p.OAK, cylinder(0.054, 0.02, sides=8).at(jars, y, WORKTOP_M + 0.14))


@on_floor
def kitchen_sink(s: Sketch) -> None:
    paint, worktop, width = s.pick(_PAINTS), s.pick(_WORKTOPS), s.width(0.8, 1.0)
    bowl_width, bowl_depth, under = 0.62, 0.4, WORKTOP_M - 0.19
    _carcass(s, paint, width, under)
    doors(s, paint, (width, 0.58), (0, FRONT_Y, PLINTH_M), 2, 0.8)
    s.add(
        paint, frame(width, UNIT_DEPTH_M - 0.04, 0.02, 0.15).tipped().at(y=UNIT_DEPTH_M / 2, z=under + 0.075)
    )
    beside = (width - bowl_width) / 2
    slab = box(beside, UNIT_DEPTH_M, SLAB_M).at(both((width - beside) / 2)) + box(bowl_width, 0.1, SLAB_M).at(
        y=both(0.25)
    )
    s.add(worktop, slab.at(z=WORKTOP_M - SLAB_M), _upstand(width))
    bowl = lathe([(1.08, 0), (1.08, 0.006), (0.97, 0.006), (0.88, -0.16), (0, -0.16)], 4)
    s.add(p.STEEL, bowl.scaled(bowl_width / 2, bowl_depth / 2).at(z=WORKTOP_M))
    s.add(p.BLACK, disc(0.035, 8).tipped(-90).at(y=0.05, z=WORKTOP_M - 0.16))
    s.add(p.CHROME, tap(0.33, 0.2).at(y=0.245, z=WORKTOP_M))


@on_wall
def wall_cabinet(s: Sketch) -> None:
    paint, width, depth, height = s.pick(_PAINTS), s.width(0.9, 1.6, least=0.3), 0.32, 0.68
    s.add(paint, box(width, depth, height), box(width, depth + 0.03, 0.03).at(y=-0.015, z=height))
    doors(s, paint, (width, height), (0, -depth / 2, 0), _bays(width), 0.2)


def _bar_handle(width: float) -> Shape:
    return box(width, 0.018, 0.022).at(y=-0.031) + box(0.02, 0.022, 0.016).at(
        both(width / 2 - 0.03), -0.011, 0.003
    )


@on_floor
def stove(s: Sketch) -> None:
    finish = s.pick(p.APPLIANCES)
    _carcass(s, finish, UNIT_WIDTH_M, WORKTOP_M - 0.015)
    s.add(
        p.BLACK,
        box(UNIT_WIDTH_M, 0.5, 0.015).at(y=-0.01, z=WORKTOP_M - 0.015),
        panel(0.56, 0.008).at(y=FRONT_Y, z=(0.24, 0.76)),
    )
    s.add(finish, box(UNIT_WIDTH_M, 0.06, 0.16).at(y=0.27, z=WORKTOP_M - 0.015))
    s.add(p.CONTROLS, panel(0.4, 0.09).at(y=0.24, z=WORKTOP_M + 0.03))
    s.add(
        Material((30, 30, 32), "burner", (170, 170, 174)),
        disc(0.1, 14).tipped(-90).at(both(0.145), (-0.13, 0.11), WORKTOP_M),
    )
    s.add(p.DARK_GLASS, panel(0.46, 0.34).at(y=FRONT_Y, z=0.31))
    s.add(p.CHROME, _bar_handle(0.5).at(y=FRONT_Y, z=0.7))
    s.add(p.BLACK, cylinder(0.022, 0.03, sides=6).tipped().at(spread(0.54, 5), FRONT_Y, 0.825))


@on_floor
def dishwasher(s: Sketch) -> None:
    finish = s.pick(p.APPLIANCES)
    _carcass(s, finish, UNIT_WIDTH_M, WORKTOP_M - 0.03)
    s.add(p.PALE, box(UNIT_WIDTH_M, UNIT_DEPTH_M, 0.03).at(z=WORKTOP_M - 0.03))
    s.add(p.CONTROLS, panel(0.58, 0.11).at(y=FRONT_Y, z=0.745))
    s.add(p.CHROME, _bar_handle(0.5).at(y=FRONT_Y, z=0.68))
    s.top(0.56, 0.56, WORKTOP_M)


@on_floor
def refrigerator(s: Sketch) -> None:
    finish, width, depth, height = s.pick(p.APPLIANCES), s.between(0.66, 0.8), 0.6, s.between(1.7, 1.85)
    split, front = s.pick((0.62, height - 0.55)), -depth / 2 - 0.06
    s.add(finish, box(width, depth, height - 0.04).at(z=0.04))
    s.add(p.BLACK, box(width - 0.03, depth, height - 0.03).at(y=-0.02))
    s.add(finish, rounded(width, 0.055, split - 0.07, 0.015).at(y=front + 0.0275, z=0.06))
    s.add(finish, rounded(width, 0.055, height - split - 0.01, 0.015).at(y=front + 0.0275, z=split + 0.01))
    s.add(p.GREY, _bar_handle(0.36).rolled().at(0.06 - width / 2, front, (split - 0.24, split + 0.24)))
    if split < 1:
        s.add(p.DARK_GLASS, panel(0.2, 0.3).at(0.08, front, 1.05))
    for n in range(3):
        s.add(
            s.pick((*p.BRIGHTS, p.CREAM)), panel(0.06, 0.08).at(0.11 * n - 0.05, front, s.between(1.4, 1.56))
        )


@on_surface
def microwave(s: Sketch) -> None:
    width, depth, height = s.between(0.46, 0.52), 0.34, 0.28
    s.add(s.pick(p.APPLIANCES), box(width, depth, height).at(z=0.012))
    s.add(
        p.BLACK,
        legs(width - 0.04, depth - 0.04, 0.012, 0.03),
        panel(width - 0.15, 0.24).at(-0.06, -depth / 2, 0.032),
    )
    s.add(
        replace(p.DARK_GLASS, colour=(92, 96, 100)),
        panel(width - 0.23, 0.16).at(-0.07, -depth / 2 - 0.003, 0.072),
    )
    s.add(p.CHROME, box(0.016, 0.03, 0.22).at(width / 2 - 0.135, -depth / 2 - 0.015, 0.042))
    s.add(p.PALE_KEYS, panel(0.085, 0.15, 3, 5).at(width / 2 - 0.06, -depth / 2, 0.05))
    s.add(p.CONTROLS, panel(0.085, 0.045).at(width / 2 - 0.06, -depth / 2, 0.22))


@on_surface
def toaster(s: Sketch) -> None:
    s.add(s.pick((p.STEEL, p.STEEL, p.RED, p.CREAM)), rounded(0.28, 0.17, 0.175, 0.028).at(z=0.012))
    s.add(p.BLACK, rounded(0.285, 0.175, 0.03, 0.012), sheet(0.2, 0.032).at(y=both(0.032), z=0.187))
    s.add(p.BLACK, box(0.035, 0.045, 0.016).at(0.155, z=0.125), box(0.006, 0.012, 0.1).at(0.14, z=0.05))
    s.add(p.BLACK, cylinder(0.02, 0.012, sides=8).tipped().at(0.06, -0.085, 0.07))
    toast = [
        (-0.055, 0),
        (0.055, 0),
        (0.055, 0.035),
        (0.064, 0.05),
        (0.04, 0.068),
        (-0.04, 0.068),
        (-0.064, 0.05),
        (-0.055, 0.035),
    ]
    s.add(
        Material((214, 160, 88), "concrete", (150, 88, 36), 0.15),
        cutout(toast, 0.014).at(y=both(0.032), z=0.18),
    )


@on_surface
def kettle(s: Sketch) -> None:
    body = s.pick((p.STEEL, p.RED, p.GLAZES[2], p.GLAZES[0]))
    s.add(body, lathe([(0, 0), (0.1, 0), (0.105, 0.04), (0.09, 0.1), (0.055, 0.14), (0, 0.152)]))
    s.add(body, tube([(0.08, 0, 0.05), (0.135, 0, 0.09), (0.165, 0, 0.145)], (0.026, 0.018, 0.011), 6))
    s.add(p.BLACK, tube(arc(0.08, -25, 205, 8), 0.011).at(z=0.155), ball(0.016, 6).at(z=0.162))


@on_surface
def coffee_machine(s: Sketch) -> None:
    case = s.pick((p.BLACK, p.STEEL, p.RED))
    s.add(
        case,
        rounded(0.22, 0.28, 0.035, 0.012),
        box(0.2, 0.09, 0.23).at(y=0.085, z=0.03),
        rounded(0.22, 0.27, 0.1, 0.02).at(z=0.25),
    )
    s.add(p.CONTROLS, panel(0.17, 0.05).at(y=-0.135, z=0.275))
    s.add(
        Material((62, 36, 22), gloss=0.9), lathe([(0.06, 0.035), (0.078, 0.07), (0.075, 0.115)]).at(y=-0.05)
    )
    s.add(p.GLASS, lathe([(0.075, 0.115), (0.055, 0.17)]).at(y=-0.05))
    s.add(
        p.BLACK,
        cylinder(0.057, 0.022).at(y=-0.05, z=0.168),
        cylinder(0.035, 0.045, 0.07).at(y=-0.05, z=0.205),
    )
    s.add(
        p.BLACK, tube([(0.05, 0, 0.18), (0.125, 0, 0.17), (0.12, 0, 0.08)], 0.01, 4).turned(-30).at(y=-0.05)
    )


@on_surface
def cooking_pot(s: Sketch) -> None:
    metal, radius, height = (
        s.pick((p.STEEL, p.STEEL, p.RED, p.GLAZES[0])),
        s.between(0.11, 0.13),
        s.between(0.13, 0.18),
    )
    lid = [
        (radius + 0.007, height),
        (radius + 0.007, height + 0.007),
        (radius * 0.6, height + 0.028),
        (0, height + 0.034),
    ]
    s.add(metal, lathe([(0, 0), (radius - 0.01, 0), (radius, 0.02), (radius, height), *lid], 14))
    s.add(
        p.BLACK, tube(arc(0.045, -90, 90, 4), 0.008, 4).tipped().at(radius - 0.01, z=height - 0.03).paired()
    )
    s.add(p.BLACK, cylinder(0.01, 0.03, 0.024, 8).at(z=height + 0.03))


@on_surface
def fruit_bowl(s: Sketch) -> None:
    s.add(
        s.pick((p.PORCELAIN, p.OAK, p.GLAZES[0])),
        lathe([(0, 0), (0.06, 0), (0.125, 0.035), (0.155, 0.085), (0.145, 0.085), (0.11, 0.04), (0, 0.02)]),
    )
    fruits, start = (p.RED, p.ORANGE, Material((140, 186, 60), gloss=0.4)), s.between(0, 360)
    for n in range(5):
        s.add(fruits[n % 3], ball(0.043).at(0.078, z=0.09).turned(start + 72 * n))
    s.add(p.RED, ball(0.04).at(0.02, -0.03, 0.14))
    banana = tube(arc(0.11, 215, 325, 4), (0.005, 0.017, 0.02, 0.017, 0.005)).tipped(-35)
    s.add(p.YELLOW, banana.at(y=(0.08, 0.115), z=0.235))
