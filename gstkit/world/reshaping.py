"""A whole world mirrored or stretched, for maps that are nearly right."""

from dataclasses import replace

import numpy as np
import shapely

from gstkit.world.mesh import Part
from gstkit.world.model import Item, World, on_lattice


def reshaped(world: World, x_scale: float, y_scale: float) -> World:
    """The world scaled about the origin. A negative scale mirrors it. Items move, but keep their sizes."""
    scale = np.array([x_scale, y_scale])
    mirrored = x_scale * y_scale < 0

    def point(xy: tuple[float, ...]) -> tuple[float, float]:
        return xy[0] * x_scale, xy[1] * y_scale

    def shape(geometry: shapely.Geometry) -> shapely.Geometry:
        return shapely.transform(geometry, lambda xy: xy * scale)

    def part(own: Part, vertices: np.ndarray) -> Part:
        return replace(
            own, vertices=on_lattice(vertices), faces=own.faces[:, ::-1].copy() if mirrored else own.faces
        )

    def item(own: Item) -> Item:
        # What rests on something keeps its place on it.
        anchor = own
        while isinstance(anchor.support, int):
            anchor = world.item(anchor.support)
        flip = np.append(np.sign(scale), 1)
        shift = np.array([*point(anchor.centre), 0]) - np.array([*anchor.centre[:2], 0]) * flip
        parts = [part(each, each.vertices * flip + shift) for each in own.parts]
        yaw = np.radians(own.yaw_deg)
        yaw_deg = float(np.degrees(np.arctan2(np.sin(yaw) * flip[1], np.cos(yaw) * flip[0])))
        centre = (own.centre * flip + shift).tolist()
        moved = Item.from_parts(own.id, own.category, own.room, parts, centre, own.size, yaw_deg, own.support)
        return replace(moved, has_front=own.has_front)

    return replace(
        world,
        rooms=tuple(replace(room, floor=shape(room.floor)) for room in world.rooms),
        doorways=tuple(
            replace(door, start=point(door.start), end=point(door.end)) for door in world.doorways
        ),
        walls=shape(world.walls),
        surfaces=tuple(replace(s, part=part(s.part, s.part.vertices * (*scale, 1))) for s in world.surfaces),
        items=tuple(map(item, world.items)),
        lights=tuple(
            replace(each, position=(*point(each.position), each.position[2])) for each in world.lights
        ),
    )
