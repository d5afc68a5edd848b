"""Patterns that tile: floors, walls, ceilings and the stuff that objects are made of."""

import numpy as np

from gstkit.render.textures.paint import (
    SIDE,
    WHITE,
    Drawing,
    Field,
    Pixels,
    Rng,
    blend,
    by_name,
    clouds,
    grid,
    noise,
    one_of,
    shaded,
    speckle,
)
from gstkit.world.mesh import Colour

SMALL = 128  # Enough for a pattern without sharp lines, and four times as quick.


def _courses(rng: Rng, across: int, down: int, stagger: float, joint_px: int) -> tuple[Field, Field]:
    """Blocks in rows, each row shifted by `stagger` blocks: where the joints are, and each block's tone."""
    pixel = np.arange(SIDE)
    width, height = SIDE // across, SIDE // down
    shifted = (pixel + (np.arange(down)[:, None] * stagger * width).astype(int)) % SIDE
    tones = np.take_along_axis(rng.uniform(-1, 1, (down, across)).astype(np.float32), shifted // width, 1)
    joints = (shifted % width < joint_px).repeat(height, 0) | (pixel % height < joint_px)[:, None]
    return joints.astype(np.float32), tones.repeat(height, 0)


def plain(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    return np.array([[colour]], np.uint8)


def plaster(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    return blend(colour, accent, 0, 1 + 0.02 * clouds(rng, 4, SMALL) + 0.008 * speckle(rng, SMALL), SMALL)


def planks(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    joints, tones = _courses(rng, 1, 8, 0.375, 1)
    grain = 0.3 + 0.2 * noise(rng, 4, 96) + 0.18 * tones
    return blend(colour, accent, grain, 1.04 + 0.05 * tones - 0.3 * joints)


def parquet(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    joints, tones = _courses(rng, 4, 16, 0, 1)
    strips = 0.3 + 0.15 * noise(rng, 6, 96) + 0.25 * tones + 0.6 * joints
    u, v = grid()
    return blend(colour, accent, np.where((u % 0.5 < 0.25) ^ (v % 0.5 < 0.25), strips, strips.T))


def tiles(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    joints, tones = _courses(rng, 4, 4, 0, 2)
    return blend(colour, accent, joints, 1 + 0.025 * tones + 0.02 * noise(rng, 12, 12))


def checker(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    u, v = grid()
    return blend(colour, accent, (u % 0.5 < 0.25) ^ (v % 0.5 < 0.25), 1 + 0.025 * noise(rng, 12, 12))


def marble(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    u, v = grid()
    swirl = clouds(rng, 3)
    veins = np.exp(-9 * np.abs(np.sin(np.pi * (2 * u + v) + 4 * swirl)))
    return blend(colour, accent, 0.55 * veins + 0.15 * swirl + 0.08)


def terrazzo(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    dark, pale = noise(rng, 48, 48) + 0.4 * noise(rng, 80, 80), noise(rng, 56, 56)
    return blend(colour, accent, (dark - 0.6) * 8, 1 + 0.13 * (pale > 0.6))


def carpet(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    pile = 0.2 + 0.2 * speckle(rng, SMALL) + 0.08 * noise(rng, 24, 24, SMALL)
    return blend(colour, accent, pile, 1 + 0.02 * noise(rng, 5, 5, SMALL), SMALL)


def concrete(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    return blend(colour, accent, 0.25 + 0.3 * clouds(rng, 3, SMALL), 1 + 0.025 * speckle(rng, SMALL), SMALL)


def brick(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    joints, tones = _courses(rng, 4, 16, 0.5, 2)
    return blend(colour, accent, joints, 1 + 0.13 * tones * (1 - joints) + 0.06 * noise(rng, 48, 48))


def stripes(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    u, _ = grid(SMALL)
    return blend(colour, accent, u * 4 % 1 < rng.choice([0.19, 0.32, 0.5]), 1, SMALL)


def wallpaper(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    u, v = grid(SIDE // 4)
    x, y = np.abs(u - 0.5), np.abs(v - 0.5)
    radius, angle = np.hypot(x, y), np.arctan2(x, y)
    flower = np.maximum(0.2 + 0.09 * np.cos(6 * angle) - radius, 0.07 - np.hypot(x - 0.5, y - 0.5))
    trellis = 0.04 - np.abs(x + y - 0.5)
    ogee = np.maximum(0.025 - np.abs(x - 0.25 - 0.22 * np.cos(2 * np.pi * y)), 0.12 - np.hypot(1.6 * x, y))
    motif = (flower, trellis, ogee)[rng.integers(3)]
    return np.tile(blend(colour, accent, motif * 50 + 0.5, 1, SIDE // 4), (4, 4, 1))


def panels(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    u, _ = grid()
    tones = rng.uniform(-0.1, 0.1, 4).repeat(SIDE // 4)
    return blend(colour, accent, 0.2 + 0.15 * noise(rng, 80, 3) + tones, 1 - 0.3 * (u * 4 % 1 < 0.04))


def subway(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    joints, tones = _courses(rng, 4, 8, 0.5, 2)
    return blend(colour, accent, joints, 1 + 0.025 * tones)


def ceiling_tiles(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    joints, tones = _courses(rng, 2, 2, 0, 4)
    return blend(colour, accent, joints, 1 + 0.01 * tones + 0.02 * speckle(rng))


def wood(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    grain = 0.3 + 0.22 * noise(rng, 3, 48, SMALL) + 0.15 * noise(rng, 2, 9, SMALL)
    return blend(colour, accent, grain, 1.05, SMALL)


def fabric(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    return blend(colour, accent, 0.15 + 0.1 * (noise(rng, 64, 12, 64) + noise(rng, 12, 64, 64)), 1.03, 64)


def plaid(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    u, v = grid(64)
    return blend(colour, accent, 0.45 * (u * 4 % 1 < 0.4) + 0.45 * (v * 4 % 1 < 0.4), 1, 64)


def metal(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    """Broad bands stand in for the reflections of brushed steel."""
    return blend(colour, accent, 0.3 + 0.3 * noise(rng, 4, 1, 64) + 0.05 * noise(rng, 2, 64, 64), 1.08, 64)


def books(colour: Colour, accent: Colour, rng: Rng) -> Pixels:
    """Four rows of spines, with `colour` behind them."""
    cloth = (
        (150, 40, 38),
        (38, 66, 120),
        (44, 100, 72),
        (222, 208, 176),
        (205, 150, 55),
        (60, 52, 50),
        WHITE,
    )
    drawing = Drawing(colour)
    for row in range(4):
        x = 0.0
        while x < 0.98:
            width, height = min(rng.uniform(0.025, 0.06), 1 - x), rng.uniform(0.17, 0.24)
            spine, top = one_of(rng, cloth), (row + 1) / 4 - height
            drawing.rect(spine, x, top, width - 0.007, height - 0.004)
            label = shaded(spine, 0.5) if spine[1] > 140 else (225, 200, 140)
            drawing.rect(label, x + 0.004, top + 0.03, max(width - 0.015, 0), rng.uniform(0.004, 0.04))
            x += width
    return drawing.pixels()


PAINTERS = by_name(
    plain, plaster, planks, parquet, tiles, checker, marble, terrazzo, carpet, concrete, brick, stripes,
    wallpaper, panels, subway, ceiling_tiles, wood, fabric, plaid, metal, books,
)  # fmt: skip
