"""Smooth edges without more samples: a face's own equations say how much of a border pixel it covers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gstkit.render.compiled import step
from gstkit.render.lanes import (
    WIDTH,
    bits,
    load,
    lowest_bit,
    most,
    store_rgb,
)
from gstkit.render.raster import Canvas, row_start
from gstkit.render.shown import Shading

_LEAST_CONTRAST = 20  # An edge between closer colours, summed over the channels, has no steps to hide.


@step
def _exit(shown: Any, corner: int, x: int, y: int, axis: int, sign: int) -> tuple[float, bool]:
    edge = shown.edges
    fall = np.float32(-sign) * edge[corner, np.uint32(axis)]
    value = (
        edge[corner, 0] * np.float32(x - shown.x)
        + edge[corner, 1] * np.float32(y - shown.y)
        + edge[corner, 2]
    )
    return abs(value / max(fall, np.float32(1e-30))), fall >= abs(edge[corner, np.uint32(1 - axis)])


@step
def _reach(shown: Any, x: int, y: int, axis: int, sign: int) -> float:
    """How far past a pixel's centre its face goes along an axis.

    Infinite if that edge runs more along the axis than across it, since the other axis smooths it better.
    """
    a, steep_a = _exit(shown, 0, x, y, axis, sign)
    b, steep_b = _exit(shown, 1, x, y, axis, sign)
    c, steep_c = _exit(shown, 2, x, y, axis, sign)
    reach = min(a, b, c)
    return reach if (steep_a & (a == reach)) | (steep_b & (b == reach)) | (steep_c & (c == reach)) else np.inf


@step
def _blend(a: int, b: int, share: float) -> int:
    weight = int(share * 256)
    red_blue = (a & 0xFF00FF) * (256 - weight) + (b & 0xFF00FF) * weight + 0x800080
    green = (a & 0xFF00) * (256 - weight) + (b & 0xFF00) * weight + 0x8000
    return (red_blue >> 8 & 0xFF00FF) | (green >> 8 & 0xFF00)


@step
def _gap(a: Any, b: Any, shift: int) -> Any:
    a, b = a >> shift & 255, b >> shift & 255
    return most(a - b, b - a)


@step
def _share_pixel(canvas: Canvas, shading: Shading, x: int, y: int, axis: int) -> None:
    """Blend across the edge between (x, y) and the next pixel along `axis`, by where exactly it lies."""
    here, there = np.uint32(row_start(canvas, y) + x), np.uint32(row_start(canvas, y + axis) + x + 1 - axis)
    # The edge belongs to the nearer face, unless the two cut through each other.
    backwards = canvas.nearness[there] > canvas.nearness[here]
    for _ in range(2):
        own, other = (there, here) if backwards else (here, there)
        slot = shading.slot[np.uint32(canvas.face[own])]
        if slot < 0:
            return
        at_x, at_y = x + backwards * (1 - axis), y + backwards * axis
        reach = _reach(shading.shown[np.uint32(slot)], at_x, at_y, axis, 1 - 2 * backwards)
        if reach <= 1:
            target, source = (other, own) if reach > 0.5 else (own, other)
            shading.colour[target] = _blend(shading.colour[target], shading.colour[source], abs(reach - 0.5))
            return
        backwards = not backwards


@step
def finish_row(canvas: Canvas, shading: Shading, y: int, rgb: NDArray) -> None:
    """Smooth the edges within a row and below it, and write it as RGB bytes."""
    colour, face, origin = shading.colour, canvas.face, row_start(canvas, y)
    for axis in range(2 if y + 1 < canvas.height else 1):
        beside, pairs = row_start(canvas, y + axis) + 1 - axis, canvas.width - 1 + axis
        for x in range(0, pairs, WIDTH):
            steps = bits(load(face, origin + x) != load(face, beside + x))
            if steps != 0:
                a, b = load(colour, origin + x), load(colour, beside + x)
                steps &= bits(_gap(a, b, 0) + _gap(a, b, 8) + _gap(a, b, 16) > _LEAST_CONTRAST)
                steps &= (1 << min(pairs - x, WIDTH)) - 1
                while steps != 0:
                    _share_pixel(canvas, shading, x + lowest_bit(steps), y, axis)
                    steps &= steps - 1
    whole = canvas.width - canvas.width % WIDTH
    for x in range(0, whole, WIDTH):
        store_rgb(rgb, 3 * (y * canvas.width + x), load(colour, origin + x))
    for x in range(whole, canvas.width):
        for channel in range(3):
            rgb[3 * (y * canvas.width + x) + channel] = colour[origin + x] >> 8 * channel
