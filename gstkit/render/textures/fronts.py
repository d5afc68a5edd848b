"""The fronts of furniture and machines: doors, keys and dials, which cost too much as triangles."""

import numpy as np

from gstkit.render.textures.paint import (
    BLACK,
    BLUE,
    BRIGHTS,
    GREY,
    RED,
    WHITE,
    Drawing,
    Pixels,
    Rng,
    blend,
    by_name,
    grid,
    one_of,
    shaded,
)
from gstkit.world.mesh import Colour

DISPLAY = (110, 215, 225)


def door(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    """A cupboard door with a sunken panel."""
    u, v = grid(64)
    inset = np.maximum(np.abs(u - 0.5) - 0.35, np.abs(v - 0.5) - 0.4)
    return blend(
        colour, accent, (np.abs(inset) < 0.014) * np.where(u + v < 1, 0.9, 0.5) + 0.1 * (inset < 0), 1, 64
    )


def locker(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    drawing = Drawing(shaded(colour, 0.35))
    drawing.rect(colour, 0.035, 0.008, 0.93, 0.984)
    for slot in np.arange(5) * 0.022:
        for top in (0.07, 0.83):
            drawing.rect(shaded(colour, 0.3), 0.25, top + slot, 0.5, 0.006)
    drawing.rect(WHITE, 0.38, 0.22, 0.24, 0.025)
    drawing.rect((200, 202, 205), 0.72, 0.45, 0.16, 0.1)
    drawing.oval(BLACK, 0.8, 0.5, 0.06, 0.3)
    return drawing.pixels()


def keys(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    """One key in `accent`: repeat it for a keyboard or a keypad."""
    u, v = grid(16)
    return blend(colour, accent, np.maximum(np.abs(u - 0.5), np.abs(v - 0.5)) < 0.38, 1, 16)


def octave(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    u, v = grid(128)
    sharps = np.isin(np.round(u * 7), (1, 2, 4, 5, 6)) & (np.abs(u * 7 - np.round(u * 7)) < 0.3) & (v < 0.62)
    return blend(colour, accent, sharps + 0.5 * (u * 7 % 1 < 0.08), 1, 128)


def controls(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    """A strip of buttons and a display, four times as wide as it is high."""
    drawing = Drawing(colour)
    drawing.rect(BLACK, 0.38, 0.06, 0.24, 0.13)
    drawing.text(DISPLAY, 0.5, 0.125, f"{rng.integers(1, 10)}:{rng.integers(10, 60)}", 0.1)
    for x in (0.1, 0.19, 0.28, 0.72, 0.81, 0.9):
        drawing.oval(accent, x, 0.125, 0.026)
    return drawing.pixels()[:64]


def burner(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    u, v = grid(64)
    return blend(colour, accent, np.sin(np.hypot(u - 0.5, v - 0.5) * 55) * 2, 1, 64)


def snacks(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    drawing = Drawing((34, 36, 44))
    for y in np.arange(6) / 6:
        for x in np.arange(6) / 6:
            drawing.rect(one_of(rng, BRIGHTS), x + 0.025, y + 0.03, 0.115, 0.11)
            drawing.oval(one_of(rng, (WHITE, *BRIGHTS[:2])), x + 0.083, y + 0.08, 0.04, 0.5)
        drawing.rect((190, 192, 196), 0, y + 0.145, 1, 0.016)
    return drawing.pixels()


def servers(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    drawing = Drawing(BLACK)
    for y in np.arange(16) / 16:
        drawing.rect(one_of(rng, (colour, shaded(colour, 1.6), GREY)), 0.03, y + 0.005, 0.94, 0.048)
        for x in np.arange(rng.integers(4, 9)) * 0.09 + 0.08:
            drawing.rect(BLACK, x, y + 0.016, 0.065, 0.024)
        for x in (0.83, 0.9):
            drawing.rect(
                one_of(rng, ((70, 250, 110), (80, 170, 255), (255, 180, 50))), x, y + 0.02, 0.025, 0.01
            )
    for start, end in rng.uniform(0.05, 0.95, (5, 2)):
        sag = np.linspace(0, 1, 9)
        cable = np.column_stack(
            [0.25 + start / 3 + 0.25 * np.sin(sag * np.pi), start + (end - start) * sag / 2]
        )
        drawing.line(one_of(rng, (BLUE, BRIGHTS[1])), cable, 3)
    return drawing.pixels()


def carton(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    """The side of a box: tape, a shipping label, and arrows for this way up."""
    drawing = Drawing(colour)
    drawing.rect(accent, 0.44, 0, 0.12, 0.3)
    drawing.rect(WHITE, 0.6, 0.55, 0.3, 0.3)
    drawing.rect(RED, 0.63, 0.59, 0.24, 0.04)
    for x in rng.uniform(0.63, 0.86, 14):
        drawing.rect(BLACK, x, 0.7, 0.003, 0.11)
    for x in (0.14, 0.25):
        drawing.rect(BLACK, x - 0.012, 0.7, 0.024, 0.13)
        drawing.polygon(BLACK, [(x - 0.04, 0.71), (x, 0.62), (x + 0.04, 0.71)])
    return drawing.pixels()


def invaders(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    """Rows of mirrored sprites, as in an old video game."""
    screen = np.full((64, 64, 3), colour, np.uint8)
    for top in (6, 16, 26, 36):
        half = rng.random((5, 3)) < 0.7
        sprite = np.pad(np.hstack([half, half[:, ::-1]]), ((0, 0), (1, 1)))
        screen[top : top + 5, 8:56][np.tile(sprite, 6)] = shaded(one_of(rng, BRIGHTS), 1.5)
    screen[56:60, 28:36] = screen[46:56, 31:33] = DISPLAY
    return screen


PAINTERS = by_name(invaders, door, locker, keys, octave, controls, burner, snacks, servers, carton)
