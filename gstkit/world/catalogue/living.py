"""The living room."""

import numpy as np

from gstkit.world.catalogue import palette as p
from gstkit.world.catalogue.joinery import doors, legs, shadow_of
from gstkit.world.catalogue.shapes import (
    arc,
    both,
    box,
    cutout,
    cylinder,
    disc,
    frame,
    lathe,
    panel,
    pillow,
    rod,
    rounded,
    spread,
    tube,
)
from gstkit.world.catalogue.sketch import Sketch, on_floor, on_surface
from gstkit.world.mesh import Material


def _upholstered(s: Sketch, width: float, seats: int) -> None:
    cover, depth, arm = s.pick(p.UPHOLSTERY), s.between(0.84, 0.94), s.between(0.14, 0.2)
    feet, back = s.between(0.07, 0.14), s.between(0.8, 0.88) + (0.1 if seats == 1 else 0)
    inside, arm_x = width - 2 * arm, both((width - arm) / 2)
    seat = inside / seats
    s.add(s.pick(p.WOODS), legs(width - 0.12, depth - 0.14, feet + 0.01, 0.06))
    s.add(
        cover,
        box(inside + 0.08, depth - 0.1, 0.3 - feet).at(z=feet + 0.005),
        rounded(inside + 0.1, 0.18, back - feet - 0.09, 0.05).at(y=depth / 2 - 0.085, z=feet + 0.01),
        rounded(arm, depth - 0.02, 0.6 - feet, 0.04).at(arm_x, z=feet),
        rounded(seat, depth - 0.2, 0.17, 0.045).at(spread(inside, seats), -0.1, 0.3),
        rounded(seat, 0.19, back - 0.42, 0.07).tipped(-12).at(spread(inside, seats), depth / 2 - 0.29, 0.44),
    )
    if s.chance():
        s.add(cover, cylinder(arm * 0.6, depth - 0.04).tipped().at(arm_x, depth / 2 - 0.04, 0.57))
    if seats > 1:
        cushion = pillow(0.4, 0.38, 0.14).tipped(62).turned(-25).at(inside / 2 - 0.21, 0.03, 0.61)
        s.add(s.pick((*p.CLOTHS, p.LINEN)), cushion.paired())


@on_floor
def sofa(s: Sketch) -> None:
    width = s.width(1.7, 2.25, least=1.3)
    _upholstered(s, width, max(2, round(width / 0.76)))


@on_floor
def armchair(s: Sketch) -> None:
    _upholstered(s, s.between(0.8, 0.92), 1)


@on_floor
def coffee_table(s: Sketch) -> None:
    wood, width = s.pick(p.WOODS), s.width(0.95, 1.2)
    depth, height = s.between(0.54, 0.62), s.between(0.38, 0.44)
    if s.chance(0.35):
        slab = lathe([(0, -0.035), (0.96, -0.035), (1, 0), (0, 0)], 20, 3).scaled(width / 2, depth / 2)
        leg = tube([(width / 2 - 0.12, 0.2, 0), (width / 2 - 0.22, 0.15, height - 0.02)], (0.012, 0.024))
        s.add(wood, slab.at(z=height), leg.paired().around(2))
        s.top(width * 0.76, depth * 0.76, height)
    else:
        s.add(
            wood,
            box(width, depth, 0.04).at(z=height - 0.04),
            box(width - 0.12, depth - 0.12, 0.02).at(z=0.12),
        )
        s.add(s.pick((wood, p.BLACK)), legs(width - 0.06, depth - 0.06, height - 0.04))
        s.top(width - 0.06, depth - 0.06, height)


@on_floor
def side_table(s: Sketch) -> None:
    wood, width, height = s.pick(p.CASEWORK), s.between(0.44, 0.52), s.between(0.52, 0.6)
    if s.chance():
        s.add(wood, cylinder(width / 2 + 0.02, 0.03, sides=16).at(z=height - 0.03))
        s.add(s.pick(p.WOODS), tube([(0, 0.22, 0), (0, 0.11, height - 0.02)], (0.012, 0.02)).around(3))
        s.top(width * 0.74, width * 0.74, height)
    else:
        s.add(
            wood,
            box(width, width, 0.035).at(z=height - 0.035),
            box(width - 0.07, width - 0.07, 0.02).at(z=0.16),
        )
        s.add(wood, legs(width - 0.03, width - 0.03, height - 0.035, 0.04))
        s.top(width - 0.03, width - 0.03, height)


@on_floor
def tv_stand(s: Sketch) -> None:
    finish, width, depth, feet, body = s.pick(p.CASEWORK), s.width(1.35, 1.75), 0.42, 0.12, 0.34
    bay = width * 0.3
    s.add(p.BLACK, legs(width - 0.14, depth - 0.08, feet, 0.04))
    s.add(finish, box(width, depth, 0.025).at(z=(feet, feet + body + 0.025)))
    s.add(finish, box(bay, depth - 0.04, body).at(both((width - bay) / 2 - 0.005), z=feet + 0.025))
    s.add(finish, box(width - 2 * bay - 0.01, depth - 0.1, 0.02).at(y=-0.01, z=feet + 0.19))
    s.add(shadow_of(finish), box(width - 2 * bay - 0.01, 0.02, body).at(y=0.17, z=feet + 0.025))
    for x in both((width - bay) / 2 - 0.005):
        doors(s, finish, (bay, body), (x, 0.02 - depth / 2, feet + 0.025), 1, 0.6)
    shelves = (feet + 0.025, feet + 0.21)
    s.add(p.BLACK, box(0.38, 0.28, 0.085).at(y=-0.02, z=shelves))
    s.add(p.CONTROLS, panel(0.36, 0.08).at(y=-0.16, z=shelves))
    s.top(width - 0.02, depth - 0.02, feet + body + 0.05)


@on_floor
def bookshelf(s: Sketch) -> None:
    finish, width, depth, pitch = s.pick(p.CASEWORK), s.width(0.8, 1.2, least=0.5), 0.32, 0.34
    shelves, inside = s.pick((4, 5, 5, 6)), width - 0.06
    spines = Material((40, 30, 24), "books", variant=s.pick(range(3)))
    s.add(finish, frame(width, shelves * pitch + 0.03, 0.03, depth))
    s.add(finish, box(inside, 0.015, shelves * pitch - 0.03).at(y=depth / 2 - 0.01, z=0.03))
    s.add(finish, box(inside, depth - 0.03, 0.03).at(y=-0.005, z=np.arange(1, shelves) * pitch))
    for shelf in range(shelves):
        run = inside * s.pick((0.995, 0.995, 0.8, 0.62))
        place = (s.pick(both((inside - run) / 2 - 0.002)), 0, shelf * pitch + 0.03)
        s.add(shadow_of(p.OAK), box(run, 0.23, 0.26).at(*place))
        s.add(spines, panel(run, 0.26, run / 0.85, 0.25, s.pick(range(4)) / 4).at(y=-0.115).at(*place))


@on_floor
def fireplace(s: Sketch) -> None:
    width, height, opening, depth = s.between(1.3, 1.55), s.between(1.05, 1.2), 0.78, 0.36
    brick = Material((160, 78, 58), "brick", (205, 196, 184))
    stone = Material((226, 220, 208), "marble", (150, 146, 140))
    masonry, pier = s.pick((brick, brick, stone)), (width - opening) / 2
    s.add(p.CHARCOAL, box(width + 0.1, depth + 0.2, 0.05).at(y=-0.1))
    s.add(masonry, box(pier, depth, 0.7).at(both((opening + pier) / 2), z=0.05))
    s.add(masonry, box(width, depth, height - 0.75).at(z=0.75))
    s.add(s.pick(p.CASEWORK), box(width + 0.14, depth + 0.07, 0.07).at(y=-0.035, z=height))
    s.add(p.BLACK, box(opening, 0.16, 0.7).at(y=0.09, z=0.05))
    s.add(
        Material((255, 140, 30), "fire", variant=s.pick(range(4)), glow=1),
        panel(opening, 0.68).at(y=0.01, z=0.06),
    )
    s.add(
        p.WALNUT,
        rod((-0.28, -0.15, 0.1), (0.26, -0.11, 0.1), 0.05, 6),
        rod((-0.2, -0.05, 0.13), (0.24, -0.1, 0.2), 0.04, 6),
    )
    s.top(width, depth, height + 0.07, y=-0.03)


@on_floor
def grandfather_clock(s: Sketch) -> None:
    wood, waist = s.pick((p.OAK, *p.DARK_WOODS)), s.between(0.85, 0.98)
    hood = 0.5 + waist
    crown = [(-0.28, 0), (0.28, 0), (0.28, 0.05), *arc(0.21, 25, 155)[:, ::2] - (0, 0.035), (-0.28, 0.05)]
    s.add(
        wood, box(0.54, 0.34, 0.08), box(0.48, 0.3, 0.38).at(z=0.08), box(0.52, 0.33, 0.04).at(z=(0.46, hood))
    )
    s.add(wood, box(0.37, 0.25, waist).at(z=0.5), box(0.47, 0.3, 0.42).at(z=hood + 0.04))
    s.add(wood, cutout(crown, 0.34).at(z=hood + 0.46))
    s.add(Material(wood.colour, "door"), panel(0.42, 0.33).at(y=-0.15, z=0.1))
    s.add(p.DARK_GLASS, panel(0.27, waist - 0.12).at(y=-0.125, z=0.56))
    s.add(
        p.BRASS,
        box(0.016, 0.01, waist - 0.25).at(y=-0.131, z=0.68),
        cylinder(0.085, 0.02, sides=12).tipped().at(0, -0.125, 0.7),
    )
    s.add(
        p.BRASS,
        cylinder(0.024, 0.22, sides=6).at(both(0.08), -0.13, hood - 0.42),
        disc(0.195).at(0, -0.15, hood + 0.25),
    )
    s.add(
        Material((244, 236, 214), "clock", (24, 22, 20), variant=s.variant()),
        disc(0.17).at(0, -0.154, hood + 0.25),
    )


@on_floor
def aquarium(s: Sketch) -> None:
    finish, width, depth, stand, tank = (
        s.pick((*p.WOODS, p.CHARCOAL)),
        s.between(0.95, 1.25),
        0.42,
        0.72,
        0.54,
    )
    s.add(finish, box(width, depth, stand))
    doors(s, finish, (width - 0.04, stand - 0.08), (0, -depth / 2, 0.05), 2, 0.75)
    s.add(
        p.BLACK, box(width - 0.02, depth - 0.02, tank).at(z=stand), box(width, depth, 0.06).at(z=stand + tank)
    )
    front = panel(width - 0.04, tank - 0.03).at(y=0.01 - depth / 2)
    end = panel(depth - 0.04, tank - 0.03, 0.4).turned(90).at(width / 2 - 0.01)
    water = Material((40, 130, 190), "fish", variant=s.variant(), glow=0.8)
    s.add(water, (front + end).around(2).at(z=stand + 0.03))


@on_surface
def television(s: Sketch) -> None:
    width = s.between(0.95, 1.22)
    height = width * 9 / 16
    s.add(
        p.BLACK,
        box(width, 0.04, height).at(z=0.08),
        box(0.1, 0.03, 0.2).at(y=0.025, z=0.015),
        box(0.48, 0.22, 0.015),
    )
    picture = Material((90, 140, 200), "landscape", variant=s.variant(), glow=0.85)
    s.add(s.pick((picture, p.DARK_GLASS)), panel(width - 0.04, height - 0.05).at(y=-0.02, z=0.11))
