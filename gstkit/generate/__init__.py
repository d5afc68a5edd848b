"""Fresh questions from generated buildings: evidence, filters, question builders and the build."""

from gstkit.generate.assembly import build
from gstkit.generate.secret import build_secret
from gstkit.generate.settings import Settings

__all__ = ["Settings", "build", "build_secret"]
