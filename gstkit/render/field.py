"""A sparse grid that turns single rays into smooth light.

Each ray's result is spread over the eight grid points round it, and read back the same way. Points are keyed
by an owner and by the way the surface faces, so light does not leak through a table top or from one object to
the next. Because the grid ignores triangles, meshes have no seams, and a vertex that is buried in another
part takes the light of the surface round it.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gstkit.render.compiled import Vector, step
from gstkit.render.lanes import WIDTH, load, ramp, store

_LEAST_SHARE = 0.04  # A side that the normal hardly faces is skipped.
_MOST_PROBES = 64  # A full table drops results rather than search for ever.


class Field(NamedTuple):
    keys: NDArray[np.int64]  # Open addressing; 0 is free.
    sums: NDArray[np.float32]  # Eight numbers for each key.


def new_field(points: float) -> Field:
    size = 1 << math.ceil(math.log2(points + 1024))
    return Field(np.zeros(size, np.int64), np.zeros(size * WIDTH, np.float32))


@step
def visit(
    field: Field, owner: int, point: Vector, normal: Vector, cell_m: float, add: Any, write: bool
) -> Any:
    """The weighted sums round a point, having first added `add` to them if `write`."""
    # Walls lie at round coordinates. An odd offset keeps the grid from favouring any of them.
    x, y, z = point[0] / cell_m + 0.37, point[1] / cell_m + 0.37, point[2] / cell_m + 0.37
    i, j, k = np.floor(x), np.floor(y), np.floor(z)
    total, last = ramp() * 0, len(field.keys) - 1
    for axis in range(3):
        facing = normal[axis] * normal[axis] - _LEAST_SHARE
        if not facing > 0:
            continue
        base = (owner * 8 + axis * 2 + (normal[axis] > 0) + 1) * 0x2545F4914F6CDD1D
        base += int(i) + (int(j) << 20) + (int(k) << 40)
        for corner in range(8):
            a, b, c = corner & 1, corner >> 1 & 1, corner >> 2
            weight = facing * abs(1 - a - (x - i)) * abs(1 - b - (y - j)) * abs(1 - c - (z - k))
            key = base + a + (b << 20) + (c << 40)
            # Neighbours along x stay in one run of four slots, which spares the cache.
            slot = ((key >> 2) * 0x5851F42D4C957F2D >> 30 & ~3 | key & 3) & last
            for _ in range(_MOST_PROBES):
                if write and field.keys[slot] == 0:
                    field.keys[slot] = key
                if field.keys[slot] == key:
                    sums = load(field.sums, slot * WIDTH)
                    if write:
                        store(field.sums, slot * WIDTH, sums + add * weight)
                    total = total + sums * weight
                    break
                if field.keys[slot] == 0:
                    break
                slot = slot + 4 & last
    return total
