"""Which face each pixel shows, and how far away.

Triangles are drawn in homogeneous pixel coordinates (x z, y z, z), where the cross product of two corners is
their edge's equation even if a corner is behind the camera. So there is no near plane to clip against.
Here a pixel's centre is at whole (x, y).
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gstkit.render.compiled import Vector, along, cross, dot, kernel, minus, row, scaled, step
from gstkit.render.lanes import WIDTH, load, most, ramp, store, where
from gstkit.render.scene import ANY_ROOM, Scene
from gstkit.world.axes import Camera, Pose

_OVERLAP_PX = 1 / 512  # Triangles grow by this much, so that rounding opens no crack between neighbours.
_NEAREST_M = 1e-4  # Only for bounding what crosses the camera's plane.

Rectangle = tuple[float, float, float, float]  # Least x and y, greatest x and y.


class Canvas(NamedTuple):
    """Working memory for one frame. Images are flat, and their rows have room for a last group of lanes."""

    width: int
    height: int
    stride: int
    nearness: NDArray[np.float32]  # 1 / depth.
    face: NDArray[np.int32]
    seen: NDArray[np.float64]  # For each vertex: x z, y z, z, x, y.
    windows: NDArray[np.float64]  # For each room, then for ANY_ROOM: the rectangle that it may show in.
    openings: NDArray[np.float64]  # For each portal, the same.


def new_canvas(scene: Scene, width: int, height: int, rooms: int, portals: int) -> Canvas:
    stride = (width // WIDTH + 2) * WIDTH
    size = stride * (height + 1)
    return Canvas(
        width,
        height,
        stride,
        np.empty(size, np.float32),
        np.empty(size, np.int32),
        np.empty((len(scene.vertices), 5)),
        np.empty((rooms + 1, 4)),
        np.empty((portals, 4)),
    )


def lens(pose: Pose, camera: Camera) -> NDArray[np.float64]:
    """Three rows that take an offset from the eye to homogeneous pixel coordinates, then the eye."""
    focal = camera.focal_px
    pinhole = np.array([[focal, 0, (camera.width - 1) / 2], [0, focal, (camera.height - 1) / 2], [0, 0, 1]])
    return np.concatenate([pinhole @ pose.basis(), [[pose.x, pose.y, pose.z]]])


@step
def _project(lens: NDArray, point: Vector) -> Vector:
    offset = minus(point, row(lens, 3))
    return dot(row(lens, 0), offset), dot(row(lens, 1), offset), dot(row(lens, 2), offset)


@step
def _stretch(bounds: Rectangle, a: Vector, b: Vector) -> Rectangle:
    """`bounds`, grown to hold `a`, or if that is behind the camera, where the line to `b` comes in front."""
    if a[2] < _NEAREST_M:
        if b[2] < _NEAREST_M:
            return bounds
        a = along(a, minus(b, a), (_NEAREST_M - a[2]) / (b[2] - a[2]))
    x, y = a[0] / a[2], a[1] / a[2]
    return min(bounds[0], x), min(bounds[1], y), max(bounds[2], x), max(bounds[3], y)


@step
def _overlap(a: Any, b: Any) -> Rectangle:
    return max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])


@step
def _is_empty(bounds: Rectangle) -> bool:
    return not (bounds[0] <= bounds[2] and bounds[1] <= bounds[3])


@step
def _rectangle(array: NDArray, index: int) -> Rectangle:
    return array[index, 0], array[index, 1], array[index, 2], array[index, 3]


@step
def _box_bounds(lens: NDArray, box: NDArray) -> Rectangle:
    bounds = (np.inf, np.inf, -np.inf, -np.inf)
    for corner in range(8):
        a = _project(lens, (box[corner & 1, 0], box[corner >> 1 & 1, 1], box[corner >> 2, 2]))
        for axis in range(3 if a[2] < _NEAREST_M else 1):
            other = corner ^ 1 << axis
            b = _project(lens, (box[other & 1, 0], box[other >> 1 & 1, 1], box[other >> 2, 2]))
            bounds = _stretch(bounds, a, b)
    return bounds[0] - 1, bounds[1] - 1, bounds[2] + 1, bounds[3] + 1


@step
def _look_through_doorways(canvas: Canvas, lens: NDArray, portals: NDArray, room: int) -> None:
    windows = canvas.windows
    screen, nothing = (0.0, 0.0, canvas.width - 1.0, canvas.height - 1.0), (np.inf, np.inf, -np.inf, -np.inf)
    for index in range(len(windows)):
        start = screen if room == ANY_ROOM or index == room or index == len(windows) - 1 else nothing  # noqa: SIM109
        windows[index, 0], windows[index, 1], windows[index, 2], windows[index, 3] = start
    for index in range(len(portals)):
        opening = _box_bounds(lens, portals[index].box)
        for side in range(4):
            canvas.openings[index, side] = opening[side]
    growing = True
    while growing:
        growing = False
        for way in range(2 * len(portals)):
            here, there = portals[way >> 1].rooms[way & 1], portals[way >> 1].rooms[1 - (way & 1)]
            through = _overlap(_rectangle(windows, here), _rectangle(canvas.openings, way >> 1))
            if _is_empty(through):
                continue
            for side in range(4):
                if through[side] < windows[there, side] if side < 2 else through[side] > windows[there, side]:
                    windows[there, side] = through[side]
                    growing = True


@step
def edges(a: Vector, b: Vector, c: Vector, x: float, y: float) -> tuple[Vector, Vector, Vector]:
    """Each corner's barycentric weight over depth, as (per column, per row, value at pixel x, y)."""
    ea, eb, ec = cross(b, c), cross(c, a), cross(a, b)
    scale, at = 1 / dot(a, ea), (x, y, 1.0)
    return (
        scaled((ea[0], ea[1], dot(ea, at)), scale),
        scaled((eb[0], eb[1], dot(eb, at)), scale),
        scaled((ec[0], ec[1], dot(ec, at)), scale),
    )


@step
def _grown(edge: Vector) -> Vector:
    """Moved outwards, and never quite level, so that it crosses every row somewhere."""
    size = abs(edge[0]) + abs(edge[1])
    return edge[0] + 1e-14 * size + 1e-300, edge[1], edge[2] + _OVERLAP_PX * size


@step
def _crossing(edge: Vector, sign: int) -> tuple[float, float]:
    """Where an edge starts (sign 1) or stops (-1) each row, as a slope and an offset. It does one or the other."""
    return (-edge[1] / edge[0], -edge[2] / edge[0]) if sign * edge[0] > 0 else (0.0, -sign * np.inf)


@step
def _fill(canvas: Canvas, face: int, a: Vector, b: Vector, c: Vector, bounds: Rectangle) -> None:
    left, top, last = int(bounds[0]), int(bounds[1]), bounds[2] - bounds[0]
    ea, eb, ec = edges(a, b, c, bounds[0], bounds[1])
    near = along(along(ea, eb, 1.0), ec, 1.0)
    ea, eb, ec = _grown(ea), _grown(eb), _grown(ec)
    sa, sb, sc = _crossing(ea, 1), _crossing(eb, 1), _crossing(ec, 1)
    ta, tb, tc = _crossing(ea, -1), _crossing(eb, -1), _crossing(ec, -1)
    for y in range(int(bounds[3]) - top + 1):
        start = np.ceil(max(0.0, sa[0] * y + sa[1], sb[0] * y + sb[1], sc[0] * y + sc[1]))
        stop = min(last, ta[0] * y + ta[1], tb[0] * y + tb[1], tc[0] * y + tc[1])
        if not start <= stop:
            continue
        origin, xs, end = (top + y) * canvas.stride + left, ramp() + start, np.floor(stop) + 0.5
        for pixel in range(origin + int(start), origin + int(stop) + 1, WIDTH):
            # Both are read first, and the depth is kept by `most`: LLVM would otherwise use slow masked stores.
            before, faces = load(canvas.nearness, pixel), load(canvas.face, pixel)
            nearness = where(xs > end, 0, xs * near[0] + (near[1] * y + near[2]))
            store(canvas.nearness, pixel, most(nearness, before))
            store(canvas.face, pixel, where(nearness > before, face, faces))
            xs = xs + WIDTH


@kernel
def rasterise(canvas: Canvas, scene: Scene, lens: NDArray, portals: NDArray, room: int, only: int) -> None:
    """Draw what can be seen from `room`; if `only` is not negative, just the parts with that id."""
    for pixel in range(len(canvas.face)):
        canvas.nearness[pixel] = 0
        canvas.face[pixel] = len(scene.faces)
    _look_through_doorways(canvas, lens, portals, room)
    seen = canvas.seen
    for index in range(len(scene.parts)):
        part = scene.parts[index]
        window = _rectangle(canvas.windows, part.room)
        if (only >= 0 and part.id != only) or _is_empty(window):
            continue
        if _is_empty(_overlap(window, _box_bounds(lens, part.box))):
            continue
        for vertex in range(np.uint32(part.vertices[0]), np.uint32(part.vertices[1])):
            x, y, z = _project(lens, row(scene.vertices, vertex))
            seen[vertex, 0], seen[vertex, 1], seen[vertex, 2] = x, y, z
            seen[vertex, 3], seen[vertex, 4] = x * (1 / z), y * (1 / z)
        for face in range(np.uint32(part.faces[0]), np.uint32(part.faces[1])):
            i, j = np.uint32(scene.faces[face, 0]), np.uint32(scene.faces[face, 1])
            k = np.uint32(scene.faces[face, 2])
            a, b, c = row(seen, i), row(seen, j), row(seen, k)
            if not dot(a, cross(b, c)) < 0:
                continue
            if min(a[2], b[2], c[2]) >= _NEAREST_M:
                xs, ys = (seen[i, 3], seen[j, 3], seen[k, 3]), (seen[i, 4], seen[j, 4], seen[k, 4])
                bounds = min(xs), min(ys), max(xs), max(ys)
            else:
                bounds = (np.inf, np.inf, -np.inf, -np.inf)
                for start, end in ((a, b), (b, a), (b, c), (c, b), (c, a), (a, c)):
                    bounds = _stretch(bounds, start, end)
            bounds = _overlap(bounds, window)
            bounds = (
                np.ceil(bounds[0] - _OVERLAP_PX),
                np.ceil(bounds[1] - _OVERLAP_PX),
                np.floor(bounds[2] + _OVERLAP_PX),
                np.floor(bounds[3] + _OVERLAP_PX),
            )
            if not _is_empty(bounds):
                _fill(canvas, face, a, b, c, bounds)


@kernel
def read_geometry(canvas: Canvas, face_id: NDArray, depth: NDArray, ids: NDArray) -> None:
    for y in range(canvas.height):
        nearness, face = canvas.nearness[y * canvas.stride :], canvas.face[y * canvas.stride :]
        for x in range(canvas.width):
            depth[y, x] = np.float32(1) / nearness[x]
        for x in range(canvas.width):
            ids[y, x] = face_id[np.uint32(face[x])]
