import io
import subprocess
import sys
import zlib

import numpy as np
import pytest
from PIL import Image

from gstkit.errors import InputError
from gstkit.render.textures import PATTERNS, finishes, texture
from gstkit.world.mesh import Material

TAN, BROWN = (190, 150, 110), (120, 80, 50)


def encoded(image, kind="PNG"):
    file = io.BytesIO()
    image.save(file, kind)
    return file.getvalue()


@pytest.mark.parametrize("pattern", PATTERNS)
def test_a_pattern_is_small_rgb_with_sides_that_are_powers_of_two(pattern):
    for variant in range(-1, 6):
        pixels = texture(Material(TAN, pattern, variant=variant))
        assert pixels.dtype == np.uint8
        assert pixels.shape[2] == 3
        assert set(pixels.shape[:2]) <= {1, 16, 64, 128, 256}
        assert pattern == "plain" or np.ptp(pixels, axis=(0, 1)).max() > 3


def test_plain_is_one_pixel_of_its_colour():
    assert texture(Material(TAN)).tolist() == [[list(TAN)]]


@pytest.mark.parametrize("pattern", sorted(finishes.PAINTERS.keys() - {"plain", "books"}))
def test_a_finish_shows_no_seam_where_it_repeats(pattern):
    pixels = texture(Material(TAN, pattern, BROWN)).astype(float)
    for axis in (0, 1):
        steps = np.abs(pixels - np.roll(pixels, 1, axis)).mean(axis=(1 - axis, 2))
        assert steps[0] <= 1.3 * steps[1:].max() + 0.5


def test_a_checker_alternates_its_two_colours():
    squares = texture(Material((200, 0, 0), "checker", (0, 0, 200)))[32::64, 32::64]
    assert (squares.argmax(axis=2) == [[0, 2, 0, 2], [2, 0, 2, 0]] * 2).all()


def test_the_world_map_has_land_and_sea_where_an_atlas_has_them():
    sea = (0, 0, 255)
    pixels = texture(Material(sea, "world map", (90, 160, 60)))

    def is_land(longitude, latitude):
        return pixels[round((90 - latitude) / 165 * 256), round((longitude + 180) / 360 * 256), 0] > 0

    assert all(is_land(*place) for place in [(10, 22), (-100, 40), (-55, -10), (100, 60), (134, -25)])
    assert not any(is_land(*place) for place in [(-40, 30), (-140, 0), (75, -20)])


def test_variants_give_different_pictures():
    assert len({texture(Material(TAN, "landscape", variant=n)).tobytes() for n in range(5)}) == 5


def test_another_process_paints_the_same_pixels():
    script = (
        "import zlib; from gstkit.render.textures import *; from gstkit.world.mesh import Material;"
        f"print([zlib.crc32(texture(Material({TAN}, pattern))) for pattern in PATTERNS])"
    )
    there = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert there.strip() == str([zlib.crc32(texture(Material(TAN, pattern))) for pattern in PATTERNS])


def test_a_caller_cannot_spoil_the_cached_pixels():
    with pytest.raises(ValueError, match="read-only"):
        texture(Material(TAN, "planks"))[0, 0] = 0


@pytest.mark.parametrize(
    ("size", "shape"), [((100, 30), (32, 128)), ((3000, 600), (512, 512)), ((1, 1), (1, 1))]
)
def test_an_imported_image_is_resized_to_powers_of_two(size, shape):
    pixels = texture(Material(TAN, image=encoded(Image.new("RGB", size, BROWN))))
    assert pixels.shape == (*shape, 3)
    assert (pixels == BROWN).all()


@pytest.mark.parametrize(
    ("mode", "fill", "kind"),
    [
        ("L", 100, "PNG"),
        ("RGBA", (100, 100, 100, 255), "PNG"),
        ("I;16", 25700, "PNG"),
        ("CMYK", (0, 0, 0, 155), "JPEG"),
    ],
)
def test_images_as_editors_save_them_give_the_same_grey(mode, fill, kind):
    pixels = texture(Material(TAN, image=encoded(Image.new(mode, (8, 8), fill), kind)))
    np.testing.assert_allclose(pixels, 100, atol=2)


@pytest.mark.parametrize(
    "image", [b"", b"not a picture", encoded(Image.effect_noise((64, 64), 50))[:200]], ids=len
)
def test_a_damaged_image_is_refused_with_advice(image):
    with pytest.raises(InputError, match="Save the texture again"):
        texture(Material(TAN, image=image))


def test_an_unknown_pattern_is_refused_with_the_known_ones():
    with pytest.raises(InputError, match=r"'paisley'.*'planks'"):
        texture(Material(TAN, "paisley"))
