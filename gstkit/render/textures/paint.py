"""What the patterns are painted with: tileable noise, blending, and a drawing in unit coordinates."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw, ImageFont

from gstkit.world.mesh import Colour

Pixels = NDArray[np.uint8]
Field = NDArray[np.floating]
Rng = np.random.Generator
Painter = Callable[[Colour, Colour, Rng], Pixels]

SIDE = 256
WHITE, BLACK, GREY = (245, 245, 242), (22, 22, 25), (140, 142, 146)
RED, YELLOW, GREEN, BLUE = (200, 35, 35), (240, 200, 50), (40, 140, 70), (35, 85, 180)
BRIGHTS = (RED, YELLOW, GREEN, BLUE, (235, 125, 35), (125, 60, 150), (50, 170, 190))


def by_name(*painters: Painter) -> dict[str, Painter]:
    return {painter.__name__.replace("_", " "): painter for painter in painters}


def one_of(rng: Rng, colours: Sequence[Colour]) -> Colour:
    return colours[int(rng.integers(len(colours)))]


def shaded(colour: Colour, factor: float) -> Colour:
    red, green, blue = (min(255, int(channel * factor)) for channel in colour)
    return red, green, blue


def grid(side: int = SIDE) -> tuple[Field, Field]:
    """Pixel centres from 0 to 1: a row of u (across) and a column of v (down)."""
    steps = (np.arange(side, dtype=np.float32) + 0.5) / side
    return steps[None, :], steps[:, None]


@cache
def _smoothing(cells: int, side: int) -> Field:
    gap = np.abs(np.arange(side)[:, None] * cells / side - np.arange(cells))
    near = np.clip(1 - np.minimum(gap, cells - gap), 0, 1)
    return (near * near * (3 - 2 * near)).astype(np.float32)


def noise(rng: Rng, across: int, down: int, side: int = SIDE) -> Field:
    """Smooth tileable noise from -1 to 1, with so many bumps in each direction."""
    knots = rng.random((down, across), dtype=np.float32) * 2 - 1
    return _smoothing(down, side) @ knots @ _smoothing(across, side).T


def clouds(rng: Rng, cells: int, side: int = SIDE) -> Field:
    return np.sum([noise(rng, cells << n, cells << n, side) * 0.6 / 2**n for n in range(4)], axis=0)


def speckle(rng: Rng, side: int = SIDE) -> Field:
    return rng.random((side, side), dtype=np.float32) * 2 - 1


def blend(colour: Colour, accent: Colour, share: ArrayLike, light: ArrayLike = 1, side: int = SIDE) -> Pixels:
    """`share` of the accent in the colour, times `light`."""
    mix, gain = np.clip(np.asarray(share, np.float32), 0, 1), np.asarray(light, np.float32)
    pixels = np.empty((side, side, 3), np.uint8)
    for channel, (start, end) in enumerate(zip(colour, accent, strict=True)):
        pixels[..., channel] = np.clip((start + (end - start) * mix) * gain, 0, 255)
    return pixels


@cache
def _font(height_px: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(height_px)


class Drawing:
    """A square to draw on, from (0, 0) at its top left to (1, 1)."""

    def __init__(self, ground: Colour | Pixels) -> None:
        if isinstance(ground, tuple):
            self._image = Image.new("RGB", (SIDE, SIDE), ground)
        else:
            self._image = Image.fromarray(ground)
        self._draw = ImageDraw.Draw(self._image)

    def rect(self, colour: Colour, x: float, y: float, width: float, height: float) -> None:
        self._draw.rectangle((x * SIDE, y * SIDE, (x + width) * SIDE, (y + height) * SIDE), colour)

    def oval(self, colour: Colour, x: float, y: float, radius: float, squash: float = 1) -> None:
        corners = (x - radius, y - radius * squash, x + radius, y + radius * squash)
        self._draw.ellipse([value * SIDE for value in corners], colour)

    def wedge(self, colour: Colour, radius: float, start_deg: float, end_deg: float) -> None:
        low, high = (0.5 - radius) * SIDE, (0.5 + radius) * SIDE
        self._draw.pieslice((low, low, high, high), start_deg, end_deg, colour)

    def polygon(self, colour: Colour, points: ArrayLike) -> None:
        self._draw.polygon((np.ravel(points) * SIDE).tolist(), colour)

    def line(self, colour: Colour, points: ArrayLike, width_px: int = 2) -> None:
        self._draw.line((np.ravel(points) * SIDE).tolist(), colour, width_px)

    def text(self, colour: Colour, x: float, y: float, words: str, height: float) -> None:
        self._draw.text((x * SIDE, y * SIDE), words, colour, _font(round(height * SIDE)), anchor="mm")

    def pixels(self) -> Pixels:
        return np.asarray(self._image)
