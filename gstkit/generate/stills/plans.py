"""A room from above, with names and the first camera: what a reader is shown beside the answer."""

from collections.abc import Sequence
from itertools import count

import shapely
from PIL import Image, ImageDraw

from gstkit.generate.stills.views import Shot
from gstkit.world import World
from gstkit.world.axes import MapTransform
from gstkit.world.model import Item

_PIXELS = 480
_FONT_PIXELS = 15


def draw_plan(world: World, shot: Shot, marked: set[int]) -> Image.Image:
    drawn = MapTransform.fit(world.bounds, _PIXELS, _PIXELS)
    image = Image.new("RGB", (_PIXELS, _PIXELS), "white")
    draw = ImageDraw.Draw(image)
    draw.polygon(
        drawn.to_pixels(world.rooms[0].floor.exterior.coords).ravel().tolist(), "#f3f1ec", "black", 2
    )
    things = [item for item in world.items if item.mount in ("floor", "surface")]
    for item in things:
        outline = drawn.to_pixels(item.footprint.exterior.coords).ravel().tolist()
        draw.polygon(outline, "#f2a65a" if item.id in marked else "#cfcfcf", "#555")
    x, y = drawn.to_pixels((shot.pose.x, shot.pose.y))
    left, right = (-shot.pose.yaw_deg + side * shot.hfov_deg / 2 for side in (-1, 1))
    draw.pieslice((x - 34, y - 34, x + 34, y + 34), left, right, "#2a6fdb")
    _name(draw, drawn, [item for item in things if item.id in marked])
    return image.quantize(32, Image.Quantize.FASTOCTREE)


def _name(draw: ImageDraw.ImageDraw, drawn: MapTransform, items: Sequence[Item]) -> None:
    """Each name is on a line from its thing, as near as it can be without covering a thing or a name."""
    taken = [shapely.Polygon(drawn.to_pixels(item.footprint.exterior.coords)) for item in items]
    places = []
    for item in items:
        x, y = drawn.to_pixels(item.centre[:2])
        half = draw.textlength(item.category, font_size=_FONT_PIXELS) / 2 + 2
        rows = (y + side * reach for reach in count(16, 4) for side in (-1, 1))
        boxes = (shapely.box(x - half, row - 9, x + half, row + 9) for row in rows)
        taken.append(next(box for box in boxes if not shapely.intersects(box, taken).any()))
        places.append(taken[-1].centroid.coords[0])
        draw.line([(x, y), places[-1]], "#555")
    for item, place in zip(items, places, strict=True):
        draw.text(
            place,
            item.category,
            "black",
            anchor="mm",
            font_size=_FONT_PIXELS,
            stroke_width=2,
            stroke_fill="white",
        )
