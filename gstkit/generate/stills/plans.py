"""A room from above, with names and the first camera: what a reader is shown beside the answer."""

from PIL import Image, ImageDraw

from gstkit.generate.stills.views import Shot
from gstkit.world import World
from gstkit.world.axes import MapTransform

_PIXELS = 480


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
    for item in (each for each in things if each.id in marked):
        outline = drawn.to_pixels(item.footprint.exterior.coords)
        where = drawn.to_pixels(item.centre[:2])[0], outline[:, 1].min() - 3 - 24 * item.transform.z
        draw.text(
            where, item.category, "black", anchor="ms", font_size=15, stroke_width=2, stroke_fill="white"
        )
    return image.quantize(32, Image.Quantize.FASTOCTREE)
