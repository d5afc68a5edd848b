"""Patterns that are shown once across a surface: views, art, boards and signs."""

import math

import numpy as np

from gstkit.render.textures.paint import (
    BLACK,
    BLUE,
    BRIGHTS,
    GREEN,
    RED,
    WHITE,
    YELLOW,
    Drawing,
    Pixels,
    Rng,
    blend,
    by_name,
    grid,
    noise,
    one_of,
    shaded,
)
from gstkit.world.mesh import Colour

SKY, HAZE, LEAF = (125, 175, 232), (232, 240, 248), (72, 122, 58)

# Coasts as longitude and latitude in turn, to the nearest few degrees.
CONTINENTS = (
    "-167 66 -156 71 -125 70 -95 70 -84 68 -94 59 -81 52 -77 62 -65 59 -56 52 -70 43 -81 31 -80 25 -85 30 "
    "-97 28 -96 19 -88 21 -83 11 -77 8 -85 10 -105 19 -117 32 -124 41 -124 49 -140 60 -163 56",
    "-77 8 -72 12 -52 5 -35 -6 -40 -22 -48 -27 -58 -38 -66 -45 -68 -55 -75 -50 -70 -19 -81 -5",
    "-70 78 -35 83 -19 79 -23 70 -43 60 -53 66 -57 75",
    "-17 15 -16 24 -6 35 10 37 19 31 32 31 43 12 51 11 39 -5 40 -15 33 -27 20 -35 12 -17 13 -7 9 4 -8 5",
    "-9 37 -9 43 -1 44 -4 48 9 54 22 55 22 64 14 56 5 60 24 71 42 67 70 71 103 77 140 72 178 68 177 63 "
    "157 52 158 61 138 55 140 48 127 36 119 39 121 28 107 20 108 11 101 12 103 2 92 22 78 8 70 23 50 29 "
    "59 22 44 13 34 30 36 37 23 38 13 45 16 38 8 44 -2 37",
    "114 -22 131 -12 139 -17 142 -11 153 -27 148 -38 132 -32 115 -34",
    "96 5 106 -6 120 -9 104 -7",
    "109 1 117 7 116 -4",
    "131 -1 150 -9 139 -8",
    "130 32 141 36 143 44 138 37",
    "-5 50 1 51 -4 59",
    "44 -25 50 -13 47 -25 44 -17",
)


def _sky(rng: Rng, high: Colour = SKY, low: Colour = HAZE) -> Drawing:
    _, v = grid()
    return Drawing(blend(high, low, 1.4 * v + 0.35 * noise(rng, 4, 9)))


def _ridge(drawing: Drawing, rng: Rng, colour: Colour, level: float, roughness: float) -> None:
    crest = np.column_stack([np.linspace(0, 1, 9), level + rng.uniform(-roughness, roughness, 9)])
    drawing.polygon(colour, [*crest, (1, 1), (0, 1)])


def _tree(drawing: Drawing, rng: Rng, x: float, y: float, size: float) -> None:
    """A dark crown, dappled with leaves that are lighter towards its top."""
    drawing.rect((84, 68, 54), x - size / 14, y - size, size / 7, size)
    drawing.oval(shaded(LEAF, 0.7), x, y - 1.55 * size, size * 0.8)
    for turn, reach, light in rng.random((60, 3)).tolist():
        dx, dy = reach**0.5 * math.cos(math.tau * turn), reach**0.5 * math.sin(math.tau * turn)
        leaves = shaded(LEAF, 0.85 + 0.45 * light - 0.25 * dy)
        drawing.oval(leaves, x + 0.85 * dx * size, y + (0.85 * dy - 1.6) * size, size * 0.17)


def _towers(drawing: Drawing, rng: Rng, wall: Colour, windows: Colour, ground: float, tallest: float) -> None:
    x = rng.uniform(-0.05, 0)
    while x < 1:
        bays, top = rng.integers(2, 5), ground - tallest * rng.uniform(0.3, 1)
        drawing.rect(shaded(wall, rng.uniform(0.85, 1.1)), x, top, bays * 0.03 + 0.012, ground - top)
        for y in np.arange(top + 0.02, ground - 0.02, 0.045).tolist():
            for bay in range(bays):
                drawing.rect(windows, x + 0.012 + bay * 0.03, y, 0.012, 0.018)
        x += bays * 0.03 + rng.uniform(0.015, 0.07)


def outdoors(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    drawing = _sky(rng)
    _ridge(drawing, rng, (172, 194, 200), 0.56, 0.03)
    _ridge(drawing, rng, (140, 170, 110), 0.72, 0.005)
    if rng.random() < 0.4:
        _towers(drawing, rng, (196, 196, 198), (126, 146, 168), 0.74, 0.45)
    else:
        for x in np.arange(3) / 3 + rng.uniform(0, 0.1, 3):
            eaves = rng.uniform(0.52, 0.62)
            drawing.rect(one_of(rng, (WHITE, (226, 208, 180), (190, 130, 105))), x, eaves, 0.2, 0.75 - eaves)
            drawing.polygon((124, 92, 84), [(x - 0.02, eaves), (x + 0.1, eaves - 0.08), (x + 0.22, eaves)])
            for dx in (0.03, 0.085, 0.14):
                drawing.rect((88, 108, 130), x + dx, eaves + 0.03, 0.025, 0.05)
    drawing.rect((168, 168, 170), 0, 0.8, 1, 0.07)
    for x, y in rng.uniform((0, 0.9), (1, 1), (3, 2)):
        _tree(drawing, rng, x, y, rng.uniform(0.08, 0.17))
    return _in_daylight(drawing)


def woods(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    drawing = _sky(rng)
    _ridge(drawing, rng, (96, 134, 104), 0.5, 0.06)
    _ridge(drawing, rng, (122, 156, 88), 0.74, 0.02)
    for y in np.sort(rng.uniform(0.76, 1, 7)).tolist():
        _tree(drawing, rng, rng.random(), y, (y - 0.55) * rng.uniform(0.45, 0.7))
    return _in_daylight(drawing)


def fields(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    drawing = _sky(rng)
    _ridge(drawing, rng, (138, 152, 178), 0.45, rng.uniform(0.04, 0.14))
    crops = rng.permutation([(206, 180, 92), (118, 158, 76), (150, 118, 84), (164, 184, 96)]).tolist()
    for crop, level in zip(crops, (0.6, 0.67, 0.76, 0.88), strict=True):
        _ridge(drawing, rng, tuple(crop), level, 0.015)
    _tree(drawing, rng, rng.random(), 0.74, 0.06)
    return _in_daylight(drawing)


def shore(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    drawing, horizon = _sky(rng), rng.uniform(0.5, 0.62)
    _ridge(drawing, rng, (128, 150, 150), horizon - 0.01, 0.06)
    drawing.rect((52, 118, 168), 0, horizon, 1, 1 - horizon)
    _ridge(drawing, rng, (222, 202, 156), 0.86, 0.025)
    _tree(drawing, rng, rng.random(), 0.98, rng.uniform(0.1, 0.18))
    return _in_daylight(drawing)


def _in_daylight(drawing: Drawing) -> Pixels:
    """Over-exposed, as it is from indoors, which also tells a window from a painting."""
    return drawing.pixels() // 4 * 3 + 63


def landscape(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    drawing = _sky(rng, *(((70, 130, 205), HAZE), ((96, 84, 150), (252, 180, 90)))[rng.integers(2)])
    drawing.oval((255, 238, 170), rng.uniform(0.2, 0.8), 0.25, 0.06)
    _ridge(drawing, rng, (104, 112, 150), 0.42, 0.14)
    _ridge(drawing, rng, (66, 100, 96), 0.58, 0.06)
    _ridge(drawing, rng, (96, 156, 196), 0.68, 0)
    _ridge(drawing, rng, one_of(rng, ((122, 152, 62), (204, 168, 72))), 0.84, 0.05)
    for x in rng.uniform(0.05, 0.95, 2):
        _tree(drawing, rng, x, 0.92, rng.uniform(0.08, 0.15))
    return drawing.pixels()


def seascape(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    drawing = _sky(rng, one_of(rng, (SKY, (230, 140, 96), (120, 134, 156))))
    drawing.rect((36, 92, 140), 0, 0.62, 1, 0.38)
    for x, y in rng.uniform((0, 0.63), (1, 1), (50, 2)):
        drawing.rect(shaded((96, 160, 196), rng.uniform(0.7, 1.5)), x, y, (y - 0.5) / 5, 0.004)
    for x, y in zip(rng.permutation([0.22, 0.5, 0.76]), (0.66, 0.74, 0.86), strict=True):
        size = y - 0.5
        for ink, corners in (
            ((70, 44, 34), [(-0.45, -0.15), (0.5, -0.15), (0.3, 0.05), (-0.35, 0.05)]),
            (WHITE, [(0, -1.7), (0, -0.22), (-0.45, -0.22)]),
            (accent, [(0.04, -1.4), (0.45, -0.22), (0.04, -0.22)]),
        ):
            drawing.polygon(ink, np.multiply(corners, size) + np.array([x, y]))
    return drawing.pixels()


def skyline(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    """By day and on a wide mat. Lit windows on a dark sky would read as a television."""
    drawing = _sky(rng)
    drawing.oval(shaded(accent, 1.2), rng.uniform(0.2, 0.8), 0.27, 0.05, 1.5)
    _towers(drawing, rng, shaded(colour, 1.2), WHITE, 0.88, 0.55)
    for x, y, width, height in ((0, 0, 1, 0.13), (0, 0.87, 1, 0.13), (0, 0, 0.09, 1), (0.91, 0, 0.09, 1)):
        drawing.rect(WHITE, x, y, width, height)
    return drawing.pixels()


def portrait(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    """A sitter without a face, as a modern painter might leave it."""
    drawing = Drawing(blend(colour, shaded(colour, 0.5), 0.5 + 0.4 * noise(rng, 6, 6)))
    skin = one_of(rng, ((234, 196, 166), (196, 146, 106), (128, 86, 60)))
    hair = one_of(rng, (BLACK, (104, 60, 34), (196, 150, 72)))
    drawing.oval(hair, 0.5, 0.38, 0.21, rng.uniform(0.9, 1.25))
    drawing.oval(accent, 0.5, 1, 0.4, 0.95)
    drawing.oval(shaded(skin, 0.88), 0.5, 0.6, 0.08, 1.5)
    drawing.oval(skin, 0.5, 0.41, 0.15, 1.1)
    drawing.oval(one_of(rng, (hair, *BRIGHTS)), 0.48, 0.26, rng.uniform(0.16, 0.3), 0.3)
    return drawing.pixels()


def still_life(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    drawing = Drawing(blend(colour, accent, 0.5 + 0.5 * noise(rng, 9, 9)))
    drawing.rect((110, 72, 44), 0, 0.8, 1, 0.2)
    petals = (one_of(rng, BRIGHTS), YELLOW, WHITE)
    for x, y in rng.uniform((0.22, 0.15), (0.78, 0.5), (14, 2)):
        drawing.line(LEAF, [(0.5, 0.65), (x, y)], 3)
        drawing.oval(one_of(rng, petals), x, y, 0.065)
        drawing.oval((120, 70, 30), x, y, 0.02)
    drawing.oval(one_of(rng, BRIGHTS), 0.5, 0.75, 0.11, 1.4)
    return drawing.pixels()


def abstract(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    drawing = Drawing((236, 228, 210))
    inks = (colour, accent, BLACK, one_of(rng, BRIGHTS), one_of(rng, BRIGHTS))
    for x, y, size in rng.uniform((0.1, 0.1, 0.08), (0.9, 0.9, 0.25), (7, 3)):
        drawing.polygon(one_of(rng, inks), rng.uniform(0, 1, (3, 2)))
        drawing.oval(one_of(rng, inks), x, y, size * 0.7)
    return drawing.pixels()


def rug(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    """A medallion, a field of small figures, and borders."""
    u, v = grid(128)
    x, y = (1 - u) / 2, (1 - v) / 2
    edge, count = np.maximum(x, y), rng.integers(8, 14)
    figures = np.cos(2 * np.pi * count * x) + np.cos(2 * np.pi * count * y)
    medallion = (x + y if rng.random() < 0.5 else np.hypot(x, y) * 1.2) + 0.012 * figures
    field = np.where(medallion < 0.27, np.sin(medallion * 75) > 0, 0.7 * (np.abs(figures) > 1.45))
    border = np.where(np.abs(edge - 0.43) < 0.035, 1 - 0.8 * (np.abs(figures) > 1), np.sin(edge * 260) > 0)
    quarter = blend(
        colour, accent, np.where(edge > 0.36, border, field), 1 + 0.06 * noise(rng, 64, 64, 128), 128
    )
    return np.pad(quarter, ((0, 128), (0, 128), (0, 0)), "symmetric")


def scribbles(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    """A lesson in `accent`: sums, handwriting and a graph."""
    drawing = Drawing(blend(colour, WHITE, 0.04 + 0.04 * noise(rng, 5, 7)))
    a, b = rng.integers(2, 10, 2)
    drawing.text(accent, 0.27, 0.15, f"{a} x {b} = {a * b}", 0.09)
    for y in (0.32, 0.45, 0.58, 0.71)[: rng.integers(2, 5)]:
        turn = np.arange(rng.integers(45, 85))
        loops = y + 0.022 * np.sin(turn * 1.3) * rng.uniform(0.2, 1.3, len(turn))
        drawing.line(accent, np.column_stack([0.07 + turn * 0.005 + 0.006 * np.cos(turn * 1.3), loops]), 1)
    drawing.line(accent, [(0.6, 0.2), (0.6, 0.7), (0.93, 0.7)])
    curve = np.column_stack([np.linspace(0.62, 0.92, 6), np.linspace(0.6, 0.3, 6) + rng.normal(0, 0.05, 6)])
    drawing.line(RED if sum(colour) > 400 else (240, 225, 150), curve)
    return drawing.pixels()


def world_map(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    drawing = Drawing(colour)
    for step in np.arange(1, 12) / 12:
        drawing.line(shaded(colour, 0.9), [(step, 0), (step, 1)], 1)
        drawing.line(shaded(colour, 0.9), [(0, step), (1, step)], 1)
    for coast in CONTINENTS:
        degrees = np.array(coast.split(), float).reshape(-1, 2)
        land = one_of(rng, (accent, (226, 196, 110), (216, 146, 104), (128, 172, 96)))
        drawing.polygon(land, (degrees - (-180, 90)) / (360, -165))
    return drawing.pixels()


def _dial(radius: float, turns: float) -> tuple[float, float]:
    return 0.5 + radius * np.sin(2 * np.pi * turns), 0.5 - radius * np.cos(2 * np.pi * turns)


def clock(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    drawing = Drawing(colour)
    for hour in range(1, 13):
        drawing.text(accent, *_dial(0.36, hour / 12), str(hour), 0.14)
        drawing.line(accent, [_dial(0.44, hour / 12), _dial(0.49, hour / 12)], 4)
    time = rng.random()
    drawing.line(accent, [_dial(-0.04, time), _dial(0.22, time)], 10)
    drawing.line(accent, [_dial(-0.04, time * 12), _dial(0.34, time * 12)], 7)
    return drawing.pixels()


def dartboard(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    drawing = Drawing(BLACK)
    for sector in range(20):
        bed, band = ((BLACK, RED), ((232, 218, 176), GREEN))[sector % 2]
        for radius, ink in ((0.4, band), (0.365, bed), (0.25, band), (0.215, bed)):
            drawing.wedge(ink, radius, sector * 18 - 99, sector * 18 - 81)
        drawing.oval(WHITE, *_dial(0.45, sector / 20), 0.012)
    drawing.oval(GREEN, 0.5, 0.5, 0.045)
    drawing.oval(RED, 0.5, 0.5, 0.02)
    return drawing.pixels()


def exit_sign(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    drawing = Drawing(colour)
    for thicken in (-0.008, 0, 0.008):
        drawing.text(accent, 0.5 + thicken, 0.5, "EXIT", 0.42)
    return drawing.pixels()[64:192]


def reflection(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    """A dim room with streaks of glare, for mirrors and glass."""
    u, v = grid(128)
    slant = u + 0.6 * v + rng.uniform(-0.1, 0.1)
    glare = 0.16 * (np.abs(slant - 0.55) < 0.09) + 0.12 * (np.abs(slant - 0.74) < 0.025)
    doorway = (np.abs(u - 0.72) < 0.15) & (v > 0.25)
    return blend(colour, accent, 0.5 * v + 0.3 * (doorway | (v > 0.75)), 1 + glare, 128)


def fish(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    drawing = _sky(rng, (90, 195, 228), (20, 100, 165))
    _ridge(drawing, rng, (205, 185, 140), 0.88, 0.02)
    rise = np.linspace(0, 1, 9)
    for x, height in rng.uniform((0, 0.25), (1, 0.7), (18, 2)):
        weed = np.column_stack([x + 0.015 * np.sin(rise * 9 + x * 40), 0.92 - rise * height])
        drawing.line(shaded(GREEN, rng.uniform(0.7, 1.4)), weed, 4)
    for x, y in rng.uniform((0.1, 0.12), (0.9, 0.72), (8, 2)):
        scales, way = one_of(rng, ((250, 125, 25), YELLOW, RED)), rng.choice([-1, 1])
        drawing.oval(scales, x, y, 0.05, 0.9)
        drawing.polygon(scales, [(x, y), (x + way * 0.09, y - 0.05), (x + way * 0.09, y + 0.05)])
        drawing.oval(BLACK, x - way * 0.03, y - 0.01, 0.006)
    return drawing.pixels()


def fire(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    u, v = grid(128)
    heat = v * 1.7 - 0.45 - 5 * (u - 0.5) ** 2 + 0.4 * noise(rng, 14, 3, 128)
    ramp = np.array([(20, 14, 12), (70, 22, 10), (232, 84, 14), (255, 176, 40), (255, 238, 160)])
    return np.stack([np.interp(heat, (0, 0.25, 0.42, 0.75, 1.2), ink) for ink in ramp.T], -1).astype(np.uint8)


def desktop(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    drawing = _sky(rng, BLUE, (70, 165, 225))
    drawing.rect(BLACK, 0, 0.94, 1, 0.06)
    for row in range(5):
        drawing.rect(one_of(rng, BRIGHTS), 0.03, 0.06 + row * 0.14, 0.04, 0.07)
    for x, y in rng.uniform((0.12, 0.06), (0.48, 0.35), (2, 2)):
        drawing.rect(WHITE, x, y, 0.46, 0.52)
        drawing.rect((60, 70, 90), x, y, 0.46, 0.05)
        for row in range(6):
            drawing.rect((160, 168, 180), x + 0.03, y + 0.1 + row * 0.065, rng.uniform(0.15, 0.4), 0.015)
    return drawing.pixels()


PAINTERS = by_name(
    outdoors, woods, fields, shore, landscape, seascape, skyline, portrait, still_life, abstract, rug,
    scribbles, world_map, clock, dartboard, exit_sign, reflection, fish, fire, desktop,
)  # fmt: skip
