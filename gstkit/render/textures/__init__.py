"""A material as pixels: painted from its pattern, or decoded from its imported image."""

import io
import math
from functools import lru_cache

import numpy as np
from PIL import Image

from gstkit.errors import InputError, name_some, quote
from gstkit.render.textures import finishes, fronts, pictures
from gstkit.render.textures.paint import Pixels
from gstkit.world.mesh import Colour, Material

__all__ = ["PATTERNS", "texture"]

_PAINTERS = finishes.PAINTERS | fronts.PAINTERS | pictures.PAINTERS
PATTERNS = tuple(sorted(_PAINTERS))

MOST_IMAGE_SIDE = 512  # Finer detail than this does not show in a 640-pixel view.
CACHED_TEXTURES = 256  # About one large building's worth, and at most 50 MB of patterns.
DEFAULT_ACCENT_SHADE = 0.7


def texture(material: Material) -> Pixels:
    """Read-only sRGB pixels (height, width, 3), with sides that are powers of two."""
    if material.image is not None:
        return _decoded(material.image)
    if material.pattern not in _PAINTERS:
        raise InputError(
            f"A material has the unknown pattern {quote(material.pattern)}. "
            f"Use one of {name_some(PATTERNS, len(PATTERNS))}."
        )
    return _painted(material.pattern, material.colour, material.accent, material.variant)


@lru_cache(CACHED_TEXTURES)
def _painted(pattern: str, colour: Colour, accent: Colour | None, variant: int) -> Pixels:
    if accent is None:
        red, green, blue = (round(channel * DEFAULT_ACCENT_SHADE) for channel in colour)
        accent = (red, green, blue)
    return _read_only(_PAINTERS[pattern](colour, accent, np.random.default_rng(abs(variant))))


@lru_cache(CACHED_TEXTURES // 4)
def _decoded(encoded: bytes) -> Pixels:
    try:
        with Image.open(io.BytesIO(encoded), formats=("PNG", "JPEG", "WEBP")) as image:
            # Pillow would clip 16-bit grey to white.
            eight_bit = Image.fromarray(np.uint8(np.asarray(image) >> 8)) if image.mode == "I;16" else image
            width, height = (min(2 ** round(math.log2(side)), MOST_IMAGE_SIDE) for side in image.size)
            return _read_only(eight_bit.convert("RGB").resize((width, height), Image.Resampling.BICUBIC))
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(
            f"A material's image of {len(encoded):,} bytes is damaged, too large, or not a PNG, JPEG or "
            f"WebP ({type(error).__name__}). Save the texture again as a PNG or JPEG."
        ) from error


def _read_only(image: Image.Image | Pixels) -> Pixels:
    pixels = np.array(image, dtype=np.uint8, order="C")
    pixels.flags.writeable = False
    return pixels
