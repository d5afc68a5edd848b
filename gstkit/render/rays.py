"""Rays against triangles: through Embree where it has a wheel, and otherwise through a tree of boxes."""

from collections.abc import Callable
from importlib.util import find_spec

import numpy as np
from numpy.typing import NDArray

from gstkit.render.compiled import kernel, step

Floats = NDArray[np.float32]
Indices = NDArray[np.int32]
# From origins, directions and reaches: the triangle that each ray meets (or -1), and how far away.
# With the last argument true, any triangle will do, and the distances mean nothing.
Caster = Callable[[Floats, Floats, Floats, bool], tuple[Indices, Floats]]

_LEAF = 8


def caster_for(vertices: Floats, faces: Indices) -> Caster:
    return (embree_caster if find_spec("embreex") else tree_caster)(vertices, faces)


def embree_caster(vertices: Floats, faces: Indices) -> Caster:
    from embreex.mesh_construction import TriangleMesh
    from embreex.rtcore_scene import EmbreeScene

    scene = EmbreeScene()
    if len(faces):
        TriangleMesh(scene=scene, vertices=vertices, indices=faces)

    def cast(origins: Floats, ways: Floats, reaches: Floats, any_will_do: bool) -> tuple[Indices, Floats]:
        if any_will_do:
            return scene.run(origins, ways, dists=reaches, query="OCCLUDED"), reaches
        found = scene.run(origins, ways, dists=reaches.copy(), output=1)  # It writes into that.
        return found["primID"], found["tfar"]

    return cast


def tree_caster(vertices: Floats, faces: Indices) -> Caster:
    corners = vertices[faces]
    lows, highs, order = corners.min(axis=1), corners.max(axis=1), np.arange(len(faces), dtype=np.int32)
    boxes: list[Floats] = []
    nodes: list[list[int]] = []  # Depth first: a leaf's range in `order`, and the node after this one's own.

    def grow(start: int, end: int) -> None:
        own, node = order[start:end], [start, end if end - start <= _LEAF else start, 0]
        boxes.append(np.concatenate([lows[own].min(axis=0) - 1e-4, highs[own].max(axis=0) + 1e-4]))
        nodes.append(node)
        if end - start > _LEAF:
            centres, half = lows[own] + highs[own], (end - start) // 2
            order[start:end] = own[np.argpartition(centres[:, np.ptp(centres, axis=0).argmax()], half)]
            grow(start, start + half)
            grow(start + half, end)
        node[2] = len(nodes)

    if len(faces):
        grow(0, len(faces))
    tree = np.array(boxes, np.float32).reshape(-1, 6), np.array(nodes, np.int32).reshape(-1, 3)

    def cast(origins: Floats, ways: Floats, reaches: Floats, any_will_do: bool) -> tuple[Indices, Floats]:
        met, far = np.full(len(origins), -1, np.int32), reaches.copy()
        _cast(*tree, order, corners, origins, ways, any_will_do, met, far)
        return met, far

    return cast


@kernel
def _cast(
    boxes: Floats,
    nodes: Indices,
    order: Indices,
    corners: Floats,
    origins: Floats,
    ways: Floats,
    any_will_do: bool,
    met: Indices,
    far: Floats,
) -> None:
    for ray in range(len(origins)):
        node = 0
        while node < len(nodes) and not (any_will_do and met[ray] >= 0):
            enters, leaves = 0.0, float(far[ray])
            for axis in range(3):
                per_m = 1 / ways[ray, axis] if abs(ways[ray, axis]) > 1e-12 else 1e12
                a = (boxes[node, axis] - origins[ray, axis]) * per_m
                b = (boxes[node, axis + 3] - origins[ray, axis]) * per_m
                enters, leaves = max(enters, min(a, b)), min(leaves, max(a, b))
            if enters > leaves:
                node = nodes[node, 2]
                continue
            for place in range(nodes[node, 0], nodes[node, 1]):
                distance = _distance(corners[order[place]], origins[ray], ways[ray])
                if 0 < distance < far[ray]:
                    met[ray], far[ray] = order[place], distance
            node += 1


@step
def _distance(corners: Floats, origin: Floats, way: Floats) -> float:
    """Along a ray to a triangle, by Cramer's rule. Negative where it misses."""
    whole = u = v = along = 0.0
    for i in range(3):
        j, k = (i + 1) % 3, (i + 2) % 3
        first = corners[1, i] - corners[0, i], corners[1, j] - corners[0, j], corners[1, k] - corners[0, k]
        second = corners[2, i] - corners[0, i], corners[2, j] - corners[0, j], corners[2, k] - corners[0, k]
        start = origin[i] - corners[0, i], origin[j] - corners[0, j], origin[k] - corners[0, k]
        p, q = way[j] * second[2] - way[k] * second[1], start[1] * first[2] - start[2] * first[1]
        whole, u, v, along = whole + first[0] * p, u + start[0] * p, v + way[i] * q, along + second[0] * q
    if abs(whole) < 1e-14 or u / whole < 0 or v / whole < 0 or (u + v) / whole > 1:
        return -1.0
    return along / whole
