"""What is worked out once a frame for each face that shows."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gstkit.render.atlas import Atlas
from gstkit.render.compiled import cross, minus, put, row, step
from gstkit.render.raster import Canvas, edges
from gstkit.render.scene import Scene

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


class Palette(NamedTuple):
    """Working memory for shading one frame."""

    colour: NDArray[np.int32]
    slot: NDArray[np.int32]  # For each face, its place in `shown`, or -1.
    shown: NDArray[np.void]


def new_palette(canvas: Canvas, scene: Scene) -> Palette:
    faces = len(scene.faces)
    shown = np.empty(min(faces, canvas.width * canvas.height), _SHOWN)
    return Palette(np.zeros_like(canvas.face), np.full(faces + 1, -1, np.int32), shown)


@step
def prepare(shown: Any, face: int, x: int, y: int, canvas: Canvas, scene: Scene, atlas: Atlas) -> None:
    i, j, k = scene.faces[face, 0], scene.faces[face, 1], scene.faces[face, 2]
    part = scene.parts[scene.face_part[face]]
    shown.x, shown.y, shown.face, shown.material = x, y, face, part.material
    planes = edges(row(canvas.seen, i), row(canvas.seen, j), row(canvas.seen, k), float(x), float(y))
    for corner in range(3):
        put(shown.edges, corner, planes[corner])
    finish = atlas.finishes[part.material]
    shown.run[2], shown.plain = -2, finish.last_level == 0
    if shown.plain:
        return
    start = row(scene.vertices, i)
    nx, ny, nz = cross(minus(row(scene.vertices, j), start), minus(row(scene.vertices, k), start))
    u0 = v0 = 0.0
    for corner in range(3):
        vertex = scene.faces[face, corner]
        px, py, pz = row(scene.vertices, vertex)
        if part.has_uv:
            u, v = float(scene.uv[vertex, 0]), float(scene.uv[vertex, 1])
        elif abs(nz) >= max(abs(nx), abs(ny)):
            u, v = px / finish.repeat_m, -py / finish.repeat_m
        else:
            across = (py if nx > 0 else -py) if abs(nx) > abs(ny) else (-px if ny > 0 else px)
            u, v = across / finish.repeat_m, -pz / finish.repeat_m
        if corner == 0:
            u0, v0 = u, v
            u, v = u - np.floor(u), v - np.floor(v)
        else:
            u, v = u - u0, v - v0
        shown.uv[corner, 0], shown.uv[corner, 1] = u * finish.width, v * finish.height
