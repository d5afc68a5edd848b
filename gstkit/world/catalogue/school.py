"""The classroom."""

from gstkit.world.catalogue import palette as p
from gstkit.world.catalogue.joinery import legs
from gstkit.world.catalogue.shapes import (
    arc,
    ball,
    both,
    box,
    cylinder,
    frame,
    lathe,
    panel,
    rod,
    rounded,
    tube,
)
from gstkit.world.catalogue.sketch import Sketch, on_floor, on_surface, on_wall
from gstkit.world.mesh import Material


@on_floor
def school_desk(s: Sketch) -> None:
    width, depth, height = 0.66, 0.48, 0.73
    steel = s.pick((p.GREY, p.BLACK, p.BLUE))
    s.add(s.pick((p.PINE, p.OAK)), rounded(width, depth, 0.026, 0.008).at(z=height - 0.026))
    s.add(
        steel,
        legs(width - 0.05, depth - 0.05, height - 0.026, 0.028, 1),
        box(0.02, depth - 0.1, 0.02).at(both(width / 2 - 0.039), z=0.16),
    )
    s.add(p.CHARCOAL, frame(width - 0.11, 0.13, 0.012, depth - 0.1).at(z=height - 0.156))
    s.top(width - 0.04, depth - 0.04, height)


@on_floor
def lockers(s: Sketch) -> None:
    paint = s.pick(((58, 104, 170), (170, 56, 50), (140, 148, 156), (70, 134, 104), (218, 176, 62)))
    width, depth, height = s.width(1.2, 1.8, least=0.6), 0.45, 1.75
    s.add(p.CHARCOAL, box(width, depth - 0.04, 0.08).at(y=0.02))
    s.add(Material(paint, gloss=0.3), box(width, depth, height).at(z=0.08))
    s.add(
        Material(paint, "locker", gloss=0.3),
        panel(width, height, round(width / 0.33), s.pick((1, 2))).at(y=-depth / 2, z=0.08),
    )


@on_floor
def easel(s: Sketch) -> None:
    wood, height = s.pick((p.PINE, p.OAK)), 1.65
    art = Material((70, 110, 160), s.pick(("landscape", "still life", "abstract")), variant=s.variant())
    stand = tube([(0.32, 0, 0), (0.05, 0, height)], 0.018, 4).paired() + box(0.66, 0.08, 0.03).at(
        y=-0.04, z=0.72
    )
    pieces = (
        (
            wood,
            stand
            + box(0.04, 0.025, 1.35).at(z=0.38)
            + box(0.52, 0.022, 0.04).at(z=0.36)
            + box(0.14, 0.06, 0.03).at(y=-0.03, z=1.25),
        ),
        (p.LINEN, box(0.6, 0.025, 0.5).at(y=-0.033, z=0.75)),
        (art, panel(0.56, 0.46).at(y=-0.0455, z=0.77)),
    )
    for material, shape in pieces:
        s.add(material, shape.tipped(-10))
    s.add(wood, rod((0, 0.28, 1.52), (0, 0.66, 0.005), 0.018))


def _board(s: Sketch, rim: Material, writing: Material, pens: tuple[Material, ...]) -> None:
    width, height = s.width(1.6, 2.4, least=0.8), 1.1
    s.add(
        rim, frame(width, height, 0.035, 0.03), box(width - 0.07, 0.015, height - 0.07).at(y=0.005, z=0.035)
    )
    s.add(rim, box(width * 0.7, 0.06, 0.015).at(y=-0.045, z=0.005))
    s.add(writing, panel(width - 0.07, height - 0.07).at(y=-0.0025, z=0.035))
    for n, pen in enumerate(pens):
        s.add(pen, box(0.11, 0.02, 0.02).at(0.15 * n - 0.2, -0.05, 0.02))


@on_wall
def whiteboard(s: Sketch) -> None:
    _board(
        s,
        p.CHROME,
        Material((248, 249, 250), "scribbles", (30, 60, 150), variant=s.variant(), gloss=0.5),
        (p.RED, p.BLUE, p.BLACK),
    )


@on_wall
def chalkboard(s: Sketch) -> None:
    slate = s.pick(((36, 72, 54), (40, 44, 46)))
    _board(
        s,
        s.pick(p.WOODS),
        Material(slate, "scribbles", (236, 236, 228), variant=s.variant()),
        (p.WHITE, p.YELLOW),
    )


def _atlas(s: Sketch) -> Material:
    return Material(
        s.pick(((120, 180, 222), (70, 140, 204))), "world map", (150, 186, 104), variant=s.pick(range(4))
    )


@on_wall
def world_map(s: Sketch) -> None:
    width = s.between(1.15, 1.5)
    height = width * 0.56
    s.add(p.WHITE, box(width, 0.01, height))
    s.add(s.pick(p.WOODS), box(width + 0.05, 0.025, 0.025).at(z=(-0.025, height)))
    s.add(_atlas(s), panel(width - 0.05, height - 0.05).at(y=-0.005, z=0.025))


@on_surface
def globe(s: Sketch) -> None:
    radius, metal = s.between(0.13, 0.16), s.pick(p.METALS)
    centre = radius + 0.11
    s.add(_atlas(s), ball(radius, 16).wrapped().turned(s.between(0, 360)).rolled(23).at(z=centre))
    s.add(
        metal,
        tube(arc(radius + 0.016, -95, 95, 8), 0.008, 4).rolled(23).at(z=centre),
        cylinder(0.012, 0.07, sides=6).at(z=0.03),
    )
    s.add(metal, rod((0, 0, -radius - 0.02), (0, 0, radius + 0.03), 0.006).rolled(23).at(z=centre))
    s.add(s.pick(p.WOODS), lathe([(0, 0), (0.095, 0), (0.09, 0.016), (0.02, 0.04), (0, 0.04)]))


@on_surface
def microscope(s: Sketch) -> None:
    """Side on, which is how it is known."""
    body = s.pick((p.WHITE, p.CREAM))
    s.add(
        body,
        rounded(0.21, 0.14, 0.035, 0.012),
        tube([(0.07, 0, 0.03), (0.09, 0, 0.13), (0.07, 0, 0.22), (-0.02, 0, 0.26)], 0.024, 6),
    )
    s.add(
        body,
        cylinder(0.028, 0.07, sides=8).at(-0.03, z=0.22),
        rod((-0.03, 0, 0.28), (0.005, 0, 0.34), 0.017, 6),
    )
    s.add(
        p.BLACK,
        box(0.135, 0.12, 0.012).at(-0.015, z=0.115),
        rod((0.003, 0, 0.337), (0.028, 0, 0.38), 0.014, 6),
    )
    s.add(
        p.BLACK,
        cylinder(0.026, 0.1, sides=8).tipped().at(0.085, 0.05, 0.09),
        cylinder(0.022, 0.025, sides=8).at(-0.03, z=0.035),
        cylinder(0.036, 0.016, sides=8).at(-0.03, z=0.204),
    )
    s.add(p.CHROME, rod((0.015, 0, 0.21), (0.034, 0, 0.15), 0.009, 5).around(3).at(-0.03))
