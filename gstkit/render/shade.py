"""Colour for each pixel of a rasterised frame: texture times baked light, highlights, smoothed edges."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gstkit.render.atlas import Atlas
from gstkit.render.compiled import along, cross, dot, kernel, minus, put, row, step, triple
from gstkit.render.lanes import (
    WIDTH,
    float_bits,
    lane,
    leading_false,
    least,
    load,
    mix,
    most,
    ramp,
    store,
    texel_pairs,
    to_floats,
    to_ints,
)
from gstkit.render.lightmap import FULL_LIGHT, Lighting
from gstkit.render.raster import Canvas, edges
from gstkit.render.scene import Scene

_BACKGROUND = 0xFFFFFF
_LEAST_GLOSS = 0.15  # A fainter highlight does not show, and is not worth its time.
_MOST_STRETCH = (
    2.5  # How much finer than its longer side a slanting pixel is sampled: sharp, short of shimmer.
)
_LEAST_CONTRAST = 10  # An edge between closer colours, summed over the channels, has no steps to hide.

# What is worked out once a frame for each face that shows.
_SHOWN = np.dtype(
    [
        ("x", np.int32),  # The pixel that `edges` is measured from.
        ("y", np.int32),
        ("edges", np.float32, (3, 3)),
        ("uv", np.float32, (3, 2)),  # In texels: at the first corner, then the change to each of the others.
        ("face", np.int32),
        ("material", np.int32),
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
def _prepare(shown: Any, face: int, x: int, y: int, canvas: Canvas, scene: Scene, atlas: Atlas) -> None:
    i, j, k = scene.faces[face, 0], scene.faces[face, 1], scene.faces[face, 2]
    part = scene.parts[scene.face_part[face]]
    shown.x, shown.y, shown.face, shown.material = x, y, face, part.material
    planes = edges(row(canvas.seen, i), row(canvas.seen, j), row(canvas.seen, k), float(x), float(y))
    for corner in range(3):
        put(shown.edges, corner, planes[corner])
    finish = atlas.finishes[part.material]
    if finish.last_level == 0:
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


@step
def _bilinear(texels: NDArray, index: Any, stride: int, across: Any, down: Any) -> Any:
    upper, lower = texel_pairs(texels, index), texel_pairs(texels, index + stride)
    return mix(mix(upper[0], upper[1], across), mix(lower[0], lower[1], across), down)


@step
def _sample_level(texels: NDArray, finish: Any, level: int, u: Any, v: Any) -> Any:
    """`u` and `v` count 256ths of a texel of the finest level."""
    width, height = max(finish.width >> level, 1), max(finish.height >> level, 1)
    u, v = (u >> level) - 128, (v >> level) - 128
    index = (v >> 8 & height - 1) * (width + 1) + (u >> 8 & width - 1) + finish.starts[level]
    return _bilinear(texels, index, width + 1, u & 255, v & 255)


@step
def _albedo(texels: NDArray, finish: Any, shown: Any, s: Any, t: Any, depth: Any) -> Any:
    e, uv = shown.edges, shown.uv
    nearer_x, nearer_y = e[0, 0] + e[1, 0] + e[2, 0], e[0, 1] + e[1, 1] + e[2, 1]
    sx, tx, sy, ty = (
        e[1, 0] - s * nearer_x,
        e[2, 0] - t * nearer_x,
        e[1, 1] - s * nearer_y,
        e[2, 1] - t * nearer_y,
    )
    ux, vx = sx * uv[1, 0] + tx * uv[2, 0], sx * uv[1, 1] + tx * uv[2, 1]
    uy, vy = sy * uv[1, 0] + ty * uv[2, 0], sy * uv[1, 1] + ty * uv[2, 1]
    wide, tall = ux * ux + vx * vx, uy * uy + vy * vy
    footprint = most(least(wide, tall), most(wide, tall) * (1 / _MOST_STRETCH)) * depth * depth
    # A float's bits are close to its logarithm. This is half that of the squared footprint, in 256ths.
    detail = min(max((lane(float_bits(footprint), 0) - (127 << 23)) >> 16, 0), finish.last_level << 8)
    # Levels blend over the middle half of the way between them, so that half the pixels read only one.
    level, share = (detail + 64) >> 8, (((detail + 64) & 255) - 128) * 2
    u = to_ints((s * uv[1, 0] + t * uv[2, 0] + uv[0, 0]) * 256)
    v = to_ints((s * uv[1, 1] + t * uv[2, 1] + uv[0, 1]) * 256)
    colour = _sample_level(texels, finish, level, u, v)
    if share > 0:
        colour = mix(colour, _sample_level(texels, finish, level + 1, u, v), share)
    return colour


@step
def _between(corners: NDArray, face: NDArray, s: Any, t: Any) -> Any:
    i, j, k = np.uint32(face[0]), np.uint32(face[1]), np.uint32(face[2])
    r = 1 - s - t
    return (
        r * corners[i, 0] + s * corners[j, 0] + t * corners[k, 0],
        r * corners[i, 1] + s * corners[j, 1] + t * corners[k, 1],
        r * corners[i, 2] + s * corners[j, 2] + t * corners[k, 2],
    )


@step
def _highlight(
    scene: Scene, lighting: Lighting, lens: NDArray, face: int, gloss: float, s: Any, t: Any
) -> Any:
    """How much of the room's lamps the surface mirrors, with a sheen where it is seen at a slant."""
    point = _between(scene.vertices, scene.faces[face], s, t)
    normal = _between(scene.normals, scene.faces[face], s, t)
    ray = minus(point, row(lens, 3))
    facing, length = dot(ray, normal), dot(ray, ray)
    bend = facing / dot(normal, normal)
    mirrored = along(ray, normal, bend * -2)
    slant = 1 - facing * bend / length
    slant = slant * slant
    shine = slant * slant * slant * 0.16
    room, tightness = lighting.charts[face].room, 3 + 14 * gloss
    for lamp in range(np.uint32(lighting.room_lamps[room]), np.uint32(lighting.room_lamps[room + 1])):
        towards = minus(triple(lighting.lamps[lamp].position), point)
        aim = most(dot(towards, mirrored), 0)
        lobe = most(aim * aim / (dot(towards, towards) * length) * tightness + (1 - tightness), 0)
        lobe = lobe * lobe
        shine = shine + lobe * lobe * 0.4
    return least(shine, 0.6) * gloss


@step
def _lit(albedo: Any, light: Any, shift: int, shine: Any) -> Any:
    value = to_floats(albedo >> shift & 255) * to_floats(light >> shift & 255) * (1 / FULL_LIGHT)
    return to_ints(least(value + (255 - value) * shine + 0.5, 255)) << shift


@kernel
def shade(
    canvas: Canvas, palette: Palette, scene: Scene, atlas: Atlas, lighting: Lighting, lens: NDArray
) -> int:
    """Paint each run of pixels that show one face. Returns the number of faces that show."""
    count = 0
    for y in range(canvas.height):
        origin, stop = y * canvas.stride, 0
        canvas.face[origin + canvas.width] = -1
        while stop < canvas.width:
            start, face, same = stop, np.uint32(canvas.face[origin + stop]), WIDTH
            while same == WIDTH:
                same = leading_false(load(canvas.face, origin + stop) != face)
                stop += same
            if face == len(scene.faces):
                for x in range(start, stop):
                    palette.colour[origin + x] = _BACKGROUND
                continue
            if palette.slot[face] < 0:
                _prepare(palette.shown[count], face, start, y, canvas, scene, atlas)
                palette.slot[face] = count
                count += 1
            shown, chart = palette.shown[np.uint32(palette.slot[face])], lighting.charts[face]
            finish, e, down = atlas.finishes[np.uint32(shown.material)], shown.edges, np.float32(y - shown.y)
            s0, t0 = e[1, 1] * down + e[1, 2], e[2, 1] * down + e[2, 2]
            near0, near_x = e[0, 1] * down + e[0, 2] + s0 + t0, e[0, 0] + e[1, 0] + e[2, 0]
            # The last group of lanes spills past the run, and the next run paints over that.
            for x in range(start, stop, WIDTH):
                xs = least(ramp() + (x - shown.x), stop - 1 - shown.x)
                depth = 1 / (xs * near_x + near0)
                s, t = (xs * e[1, 0] + s0) * depth, (xs * e[2, 0] + t0) * depth
                i = to_ints(least(most(s, 0), 0.99999) * (chart.columns << 8))
                j = to_ints(least(most(t, 0), 0.99999) * (chart.rows << 8))
                index = (j >> 8) * (chart.columns + 1) + (i >> 8) + chart.start
                light = _bilinear(lighting.texels, index, chart.columns + 1, i & 255, j & 255)
                if finish.last_level:
                    albedo = _albedo(atlas.texels, finish, shown, s, t, depth)
                else:
                    albedo = index & 0 | atlas.texels[np.uint32(finish.starts[0])]
                shine = ramp() * 0
                if finish.gloss >= _LEAST_GLOSS:
                    unshadowed = to_floats(light >> 24) * (1 / 255)
                    shine = _highlight(scene, lighting, lens, face, finish.gloss, s, t) * unshadowed
                colour = _lit(albedo, light, 0, shine) | _lit(albedo, light, 8, shine)
                store(palette.colour, origin + x, colour | _lit(albedo, light, 16, shine))
    return count


@step
def _reach(shown: Any, x: int, y: int, axis: int, sign: int) -> float:
    """How far past a pixel's centre its face goes along an axis; -1 if that edge runs more along than across."""
    reach, steep = 2.0, False
    for corner in range(3):
        per_column, per_row, value = row(shown.edges, corner)
        fall = -sign * (per_row if axis else per_column)
        value += per_column * (x - shown.x) + per_row * (y - shown.y)
        if fall > 0 and value < reach * fall:
            reach, steep = value / fall, fall >= abs(per_column if axis else per_row)
    return max(reach, 0.0) if steep else -1.0


@step
def _blend(a: int, b: int, share: float) -> int:
    weight = int(share * 256)
    red_blue = (a & 0xFF00FF) * (256 - weight) + (b & 0xFF00FF) * weight + 0x800080
    return (
        red_blue >> 8 & 0xFF00FF
        | ((a & 0xFF00) * (256 - weight) + (b & 0xFF00) * weight + 0x8000) >> 8 & 0xFF00
    )


@step
def _gap(a: Any, b: Any, shift: int) -> Any:
    a, b = a >> shift & 255, b >> shift & 255
    return most(a - b, b - a)


@kernel
def finish_frame(canvas: Canvas, palette: Palette, count: int, rgb: NDArray) -> None:
    """Share each pixel that an edge crosses between its two sides, by the edge's equation; then write RGB."""
    colour, face, slot = palette.colour, canvas.face, palette.slot
    for y in range(canvas.height):
        origin = y * canvas.stride
        for axis in range(2 if y + 1 < canvas.height else 1):
            apart, x = canvas.stride if axis else 1, 0
            while x < canvas.width - 1 + axis:
                a, b = load(colour, origin + x), load(colour, origin + x + apart)
                contrast = _gap(a, b, 0) + _gap(a, b, 8) + _gap(a, b, 16) > _LEAST_CONTRAST
                skip = leading_false(contrast & (load(face, origin + x) != load(face, origin + x + apart)))
                x += skip
                if skip == WIDTH or x >= canvas.width - 1 + axis:
                    continue
                here, there = origin + x, origin + x + apart
                # The edge belongs to the nearer face, unless the two cut through each other.
                backwards = canvas.nearness[there] > canvas.nearness[here]
                for _ in range(2):
                    own, other = (there, here) if backwards else (here, there)
                    if slot[face[own]] < 0:
                        break
                    at_x, at_y = (x + 1 - axis, y + axis) if backwards else (x, y)
                    reach = _reach(palette.shown[slot[face[own]]], at_x, at_y, axis, -1 if backwards else 1)
                    if 0 <= reach <= 1:
                        target, source = (other, own) if reach > 0.5 else (own, other)
                        colour[target] = _blend(colour[target], colour[source], abs(reach - 0.5))
                        break
                    backwards = not backwards
                x += 1
        pixels, out = colour[origin:], rgb[y]
        for x in range(canvas.width):
            out[3 * x], out[3 * x + 1], out[3 * x + 2] = pixels[x], pixels[x] >> 8, pixels[x] >> 16
    for index in range(count):
        slot[palette.shown[index].face] = -1
