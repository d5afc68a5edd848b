"""Fresh questions from generated buildings: evidence, filters, families of questions and the build."""

from gstkit.generate.assembly import build
from gstkit.generate.family import Family, Slot
from gstkit.generate.questions import add_family
from gstkit.generate.scene import Scene
from gstkit.generate.secret import build_secret
from gstkit.generate.settings import Settings

__all__ = ["Family", "Scene", "Settings", "Slot", "add_family", "build", "build_secret"]
