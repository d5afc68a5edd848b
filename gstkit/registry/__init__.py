"""The benchmarks. Whatever differs between them is in their entries, and nothing branches on a name."""

from gstkit.registry.entry import Asking, Benchmark, Config, Mode, PublishedTable, Task
from gstkit.registry.gst import GST
from gstkit.registry.spacecast import SPACECAST
from gstkit.registry.viewspatial import VIEWSPATIAL

__all__ = ["BENCHMARKS", "Asking", "Benchmark", "Config", "Mode", "PublishedTable", "Task"]

BENCHMARKS = (GST, VIEWSPATIAL, SPACECAST)
