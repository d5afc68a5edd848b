"""Finds a place in a room for an arrangement."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator

from gstkit.world.arrangements import Kit
from gstkit.world.recipes import Step
from gstkit.world.site import PASSAGE_M, Piece, Site

AISLE_M = 2 * PASSAGE_M + 0.2
SQUEEZES = (1, 0.7, 0.45)  # The share of a wall offered to an arrangement, until it fits.
TRIES_A_WALL = 9
BY_THE_WALL_M = 0.7  # Furniture this near to a wall is something to stand beside.


def carry_out(step: Step, site: Site, kit: Kit) -> bool:
    """Whether anything was added."""
    x0, y0, x1, y1 = site.rect
    times = max(1, round((x1 - x0) * (y1 - y0) / step.every_m2)) if step.every_m2 else 1
    done = False
    for _ in range(times):
        added = _place(step, site, kit) if kit.rng.random() < step.odds else []
        for host in added:
            for category in host.carries:
                site.put_on(host, category, kit.model(category), kit.rng)
        done |= bool(added) or bool(step.otherwise and carry_out(step.otherwise, site, kit))
    return done


def _place(step: Step, site: Site, kit: Kit) -> list[Piece]:
    """Works in each wall's own frame: the room's centre is the origin, and the wall is at y = deep / 2."""
    x0, y0, x1, y1 = site.rect
    centre, size = ((x0 + x1) / 2, (y0 + y1) / 2), (x1 - x0, y1 - y0)
    sides = kit.rng.permutation(4).tolist()
    if step.where == "rows":
        sides = [sides[0] if site.front_side is None else site.front_side]
    elif step.where == "middle":
        sides.sort(key=lambda side: -size[side % 2])
    group: list[Piece] = []
    for squeeze in SQUEEZES:
        for side in sides:
            along, deep = size[side % 2], size[1 - side % 2]
            # A lone piece is the same on any wall, and some are drawn afresh at every call.
            if len(group) != 1:
                group = step.arrangement(kit, along * squeeze, deep)
            if step.where == "loose":
                group = [piece.moved(0, 0, kit.rng.uniform(0, 360)) for piece in group]
            edges = _edges(site, centre, side) if step.where == "snug" else []
            added: list[Piece] = []
            for x, y in _spots(step.where, group, along, deep, edges, kit.rng):
                added += site.add(piece.moved(x, y).moved(*centre, 90 * side) for piece in group)
                if added and step.where != "rows":
                    break
            if added:
                if step.where == "front":
                    site.front_side = side
                return added
    return []


def _edges(site: Site, centre: tuple[float, float], side: int) -> list[float]:
    """Where the furniture on the floor begins and ends, along one wall."""
    along, sign = side % 2, 1 if side < 2 else -1
    x0, y0, x1, y1 = site.rect
    edges = []
    for box in site.solids:
        left, front, bottom, right, back, _ = box
        from_wall_m = (y1 - back, left - x0, front - y0, x1 - right)[side]
        if bottom == 0 and abs(from_wall_m) < BY_THE_WALL_M:
            edges += [sign * (edge - centre[along]) for edge in (box[along], box[along + 3])]
    return edges


def _spots(
    where: str, group: Sequence[Piece], along: float, deep: float, edges: list[float], rng: Generator
) -> Iterator[tuple[float, float]]:
    """Shifts of the group to try, best first."""
    boxes = np.array([piece.box for piece in group if not piece.optional])
    left, front, _ = boxes[:, :3].min(axis=0).tolist()
    right, back, _ = boxes[:, 3:].max(axis=0).tolist()
    spare_x, spare_y = (along - right + left) / 2, (deep - back + front) / 2
    x, y = -(left + right) / 2, -(front + back) / 2
    if where == "rows":
        for row in _lattice(deep, back - front)[::-1]:
            yield from ((x + column, y + row) for column in _lattice(along, right - left))
    elif where in ("middle", "loose"):
        spread = np.linspace(0.1 if where == "middle" else 0.8, 1, TRIES_A_WALL)[:, None]
        room = np.maximum(0, np.array([spare_x, spare_y]) - (0.3 if where == "middle" else 0.5))
        yield from (
            (x + u, y + v) for u, v in (rng.uniform(-1, 1, (TRIES_A_WALL, 2)) * spread * room).tolist()
        )
    else:
        spare_x = max(spare_x, 0)
        shifts = (rng.uniform(-1, 1, TRIES_A_WALL) * np.linspace(0.4, 1, TRIES_A_WALL) * spare_x).tolist()
        tight = [-spare_x, spare_x]
        tight += [edge + sign * ((right - left) / 2 + 0.03) for edge in edges for sign in (-1, 1)]
        tight = [shift for shift in rng.permutation(tight).tolist() if abs(shift) <= spare_x]
        order = {"snug": tight + shifts[-3:], "front": [0, *shifts]}.get(where, shifts + tight)
        yield from ((x + shift, deep / 2 - max(back, 0)) for shift in order)


def _lattice(room_m: float, each_m: float) -> list[float]:
    """Middles of as many things as fit with aisles between them and round them."""
    count = max(1, int((room_m - AISLE_M) / (each_m + AISLE_M)))
    aisle = (room_m - count * each_m) / (count + 1)
    return [(index - (count - 1) / 2) * (each_m + aisle) for index in range(count)]
