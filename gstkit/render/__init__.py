"""A world and a camera become colour, depth and instance ids. Knows nothing of questions."""

from gstkit.render.renderer import Renderer, View

__all__ = ["Renderer", "View"]
