"""What is worked out once a frame for each face that shows."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gstkit.render.atlas import Atlas
from gstkit.render.compiled import cross, minus, put, row, step
from gstkit.render.packed import PackedWorld
from gstkit.render.raster import Canvas, edges

_SHOWN = np.dtype(
    [
        ("x", np.int32),  # The pixel that `edges` is measured from.
        ("y", np.int32),
        ("edges", np.float32, (3, 3)),
        ("uv", np.float32, (3, 2)),  # In texels: at the first corner, then the change to each of the others.
        ("face", np.int32),
        ("material", np.int32),
        ("run", np.int32, 3),  # The pixels that were last painted in full: start, stop and row.
        ("plain", np.bool_),
    ],
    align=True,
)


class Shading(NamedTuple):
    """Working memory for shading one frame."""

    colour: NDArray[np.int32]
    slot: NDArray[np.int32]  # For each face, its place in `shown`, or -1.
    shown: NDArray[np.void]


def new_shading(canvas: Canvas, packed: PackedWorld) -> Shading:
    faces = len(packed.faces)
    shown = np.empty(min(faces, canvas.width * canvas.height), _SHOWN)
    return Shading(np.zeros_like(canvas.face), np.full(faces + 1, -1, np.int32), shown)


@step
def prepare(shown: Any, face: int, x: int, y: int, canvas: Canvas, packed: PackedWorld, atlas: Atlas) -> None:
    i, j, k = packed.faces[face, 0], packed.faces[face, 1], packed.faces[face, 2]
    part = packed.parts[packed.face_part[face]]
    shown.x, shown.y, shown.face, shown.material = x, y, face, part.material
    planes = edges(row(canvas.seen, i), row(canvas.seen, j), row(canvas.seen, k), float(x), float(y))
    for corner in range(3):
        put(shown.edges, corner, planes[corner])
    material = atlas.materials[part.material]
    shown.run[2], shown.plain = -2, material.last_level == 0
    if shown.plain:
        return
    start = row(packed.vertices, i)
    nx, ny, nz = cross(minus(row(packed.vertices, j), start), minus(row(packed.vertices, k), start))
    u0 = v0 = 0.0
    for corner in range(3):
        vertex = packed.faces[face, corner]
        px, py, pz = row(packed.vertices, vertex)
        if part.has_uv:
            u, v = float(packed.uv[vertex, 0]), float(packed.uv[vertex, 1])
        elif abs(nz) >= max(abs(nx), abs(ny)):
            u, v = px / material.repeat_m, -py / material.repeat_m
        else:
            across = (py if nx > 0 else -py) if abs(nx) > abs(ny) else (-px if ny > 0 else px)
            u, v = across / material.repeat_m, -pz / material.repeat_m
        if corner == 0:
            u0, v0 = u, v
            u, v = u - np.floor(u), v - np.floor(v)
        else:
            u, v = u - u0, v - v0
        shown.uv[corner, 0], shown.uv[corner, 1] = u * material.width, v * material.height
