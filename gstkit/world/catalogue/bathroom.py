"""The bathroom."""

from dataclasses import replace

from gstkit.world.catalogue import palette as p
from gstkit.world.catalogue.joinery import doors, legs, tap
from gstkit.world.catalogue.shapes import both, box, cylinder, disc, frame, lathe, panel, rounded, tube
from gstkit.world.catalogue.sketch import Sketch, on_floor, on_wall
from gstkit.world.mesh import Material

_WATER = Material((176, 210, 222), gloss=0.9)


@on_floor
def toilet(s: Sketch) -> None:
    bowl = [
        (0, 0),
        (0.125, 0),
        (0.105, 0.16),
        (0.17, 0.3),
        (0.185, 0.39),
        (0.135, 0.39),
        (0.07, 0.27),
        (0, 0.27),
    ]
    seat = [(0.125, 0.392), (0.19, 0.392), (0.185, 0.415), (0.135, 0.42), (0.125, 0.392)]
    s.add(p.PORCELAIN, lathe(bowl, 14).scaled(y=1.28).at(y=-0.12), rounded(0.24, 0.3, 0.39).at(y=0.17))
    s.add(
        p.PORCELAIN,
        rounded(0.4, 0.18, 0.38).at(y=0.24, z=0.385),
        rounded(0.42, 0.2, 0.04, 0.012).at(y=0.24, z=0.755),
    )
    lid = s.pick((p.WHITE, p.WHITE, p.OAK))
    s.add(lid, lathe(seat, 14).scaled(y=1.28).at(y=-0.12))
    s.add(lid, cylinder(0.175, 0.018, sides=14).scaled(y=1.2).tipped(86).at(y=0.14, z=0.62))
    s.add(_WATER, disc(0.088, 14).tipped(-90).scaled(y=1.28).at(y=-0.12, z=0.3))
    s.add(p.CHROME, cylinder(0.025, 0.01, sides=8).at(y=0.24, z=0.795))


@on_floor
def bathtub(s: Sketch) -> None:
    length, depth, height = s.between(1.55, 1.72), 0.75, 0.58
    inside = [(1, height - 0.03), (1, height), (0.88, height), (0.8, 0.3), (0.68, 0.19), (0, 0.18)]
    if s.chance():
        outside, squareness = [(0, 0.1), (0.68, 0.1), (0.85, 0.24), (0.93, height - 0.04)], 3
        s.add(s.pick(p.METALS), legs(length * 0.62, depth * 0.56, 0.16, 0.08, 0.5))
    else:
        outside, squareness = [(0, 0), (0.96, 0), (0.97, height - 0.03)], 6
    s.add(p.PORCELAIN, lathe(outside + inside, 20, squareness).scaled(length / 2, depth / 2))
    s.add(_WATER, lathe([(0.84, 0.4), (0, 0.4)], 20, squareness).scaled(length / 2, depth / 2))
    s.add(p.CHROME, tap(0.2, 0.18).turned(-90).at(length / 2 - 0.05, z=height))


@on_floor
def shower(s: Sketch) -> None:
    """A tiled stall. Nothing is drawn transparent, so its clear panes are bare frames."""
    side, tray, wall, edge = 0.9, 0.1, 1.95, 0.435
    glaze = s.pick(((150, 196, 206), (206, 212, 214), (176, 192, 170)))
    s.add(p.PORCELAIN, lathe([(0, 0), (0.45, 0), (0.45, tray), (0.4, tray), (0.38, 0.05), (0, 0.05)], 4))
    s.add(p.CHARCOAL, disc(0.05, 8).tipped(-90).at(z=0.05))
    s.add(Material(glaze, "tiles", (240, 240, 238), 0.6, gloss=0.5), box(side, 0.03, wall).at(y=edge, z=tray))
    pane = frame(side - 0.06, wall, 0.025, 0.025).turned(90).at(both(edge))
    s.add(p.CHROME, (pane + frame(side, wall, 0.03, 0.03).at(y=-edge)).at(z=tray))
    s.add(p.GLASS, panel(0.28, wall - 0.06).around(2).at(-0.28, -edge, tray + 0.03))
    s.add(p.CHROME, box(0.02, 0.02, wall - 0.06).at(-0.13, -edge, tray + 0.03))
    riser = tube([(0, 0.39, 1), (0, 0.39, 1.85), (0, 0.3, 1.95), (0, 0.1, 1.9)], 0.015)
    rose = cylinder(0.12, 0.05, 0.03).tipped(-25).at(y=0.08, z=1.85)
    hose = [(0.08, 0.38, 1), (0.12, 0.37, 0.7), (0.2, 0.37, 0.72), (0.22, 0.39, 1.45), (0.22, 0.33, 1.55)]
    handset = tube(hose, (0.009, 0.009, 0.009, 0.012, 0.04))
    s.add(s.pick(p.METALS), (riser + rose + handset + box(0.26, 0.06, 0.05).at(y=0.39, z=1)).at(0.1))


@on_floor
def bathroom_sink(s: Sketch) -> None:
    rim = 0.85
    basin = [
        (0, -0.16),
        (0.6, -0.16),
        (0.93, -0.07),
        (1, 0),
        (0.84, 0),
        (0.7, -0.08),
        (0.4, -0.115),
        (0, -0.12),
    ]
    s.add(
        p.PORCELAIN,
        lathe(basin, 16, 3).scaled(0.28, 0.2).at(y=-0.03, z=rim),
        rounded(0.46, 0.12, 0.1, 0.02).at(y=0.18, z=rim - 0.095),
    )
    if s.chance():
        s.add(
            p.PORCELAIN, lathe([(0, 0), (0.13, 0), (0.085, 0.1), (0.08, 0.55), (0.11, rim - 0.15)]).at(y=0.03)
        )
    else:
        finish = s.pick(p.WOODS)
        s.add(finish, legs(0.54, 0.4, 0.12), box(0.58, 0.46, rim - 0.25).at(y=0.01, z=0.12))
        doors(s, finish, (0.56, rim - 0.28), (0, -0.22, 0.13), 2, 0.75)
    s.add(p.CHROME, tap(0.17, 0.13).at(y=0.18, z=rim))
    s.add(p.CHARCOAL, disc(0.022, 8).tipped(-90).at(z=rim - 0.116))


@on_wall
def towel(s: Sketch) -> None:
    cloth, drop = s.pick(p.CLOTHS[1:]), s.between(0.55, 0.68)
    terry = Material(cloth.colour, "carpet", repeat_m=0.3)
    s.add(p.CHROME, tube([(-0.3, 0.07, 0), (-0.29, 0, 0), (0.29, 0, 0), (0.3, 0.07, 0)], 0.011))
    s.add(
        terry,
        rounded(0.42, 0.04, drop, 0.018).at(y=0.005, z=0.02 - drop),
        rounded(0.4, 0.05, drop * 0.78, 0.02).at(0.018, -0.012, 0.026 - drop * 0.78),
    )
    s.add(p.LINEN, panel(0.36, 0.022).at(0.018, -0.037, (0.08 - drop * 0.78, 0.125 - drop * 0.78)))


@on_wall
def mirror(s: Sketch) -> None:
    rim, width = s.pick((p.BRASS, p.BLACK, *p.WOODS)), s.between(0.5, 0.65)
    glass = replace(p.GLASS, colour=(206, 218, 224), accent=(140, 152, 160))
    if s.chance():
        stretch = s.pick((1, 1.35))
        s.add(
            rim,
            lathe(
                [
                    (0, 0),
                    (width / 2, 0),
                    (width / 2, 0.03),
                    (width / 2 - 0.03, 0.03),
                    (width / 2 - 0.035, 0.012),
                    (0, 0.012),
                ],
                20,
            )
            .tipped()
            .scaled(z=stretch),
        )
        s.add(glass, disc(width / 2 - 0.033).at(y=-0.012).scaled(z=stretch))
    else:
        s.add(rim, frame(width, 0.85, 0.04, 0.035), box(width - 0.08, 0.02, 0.77).at(y=0.005, z=0.04))
        s.add(glass, panel(width - 0.08, 0.77).at(y=-0.005, z=0.04))
