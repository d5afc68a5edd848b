"""A world and a camera become colour, depth and instance ids. Knows nothing of questions."""

from gstkit.render.maps import LEVELS, draw_map, draw_route
from gstkit.render.renderer import Renderer, View
from gstkit.render.video import write_boxed_video, write_video
from gstkit.render.visibility import boxes, is_blank

__all__ = [
    "LEVELS",
    "Renderer",
    "View",
    "boxes",
    "draw_map",
    "draw_route",
    "is_blank",
    "write_boxed_video",
    "write_video",
]
