"""People. A head is a model of its own, so that it can turn apart from its body."""

from typing import NamedTuple

import numpy as np

from gstkit.world.catalogue.palette import BLACK, OAK, WHITE
from gstkit.world.catalogue.shapes import ball, box, cylinder, lathe, rod, rounded, tube
from gstkit.world.catalogue.sketch import Sketch
from gstkit.world.mesh import Colour, ItemModel, Material

CLOTHES: dict[str, Colour] = {
    "red": (205, 35, 35),
    "blue": (35, 85, 205),
    "green": (35, 150, 65),
    "yellow": (240, 208, 40),
    "purple": (130, 50, 175),
}
_SKINS = ((244, 208, 180), (226, 178, 140), (198, 144, 104), (156, 106, 72), (118, 78, 54))
_HAIRS = ((24, 20, 20), (62, 38, 24), (112, 52, 26), (205, 205, 208))
_LIPS = Material((150, 44, 48))


class Figure(NamedTuple):
    body: ItemModel
    head: ItemModel
    neck_m: float  # How far the neck is behind the body's centre.


def make_figure(colour: str, rng: np.random.Generator, seated: bool) -> Figure:
    body, head = Sketch(rng, None), Sketch(rng, None)
    skin = Material(body.pick(_SKINS))
    _draw_body(body, Material(CLOTHES[colour]), skin, seated)
    _draw_head(head, skin)
    model = body.model()
    points = np.concatenate([part.vertices for part in model.parts])
    neck = points[points[:, 2] > model.size[2] - 0.001, 1]
    return Figure(model, head.model(), float(neck.min() + neck.max()) / 2)


def _draw_body(s: Sketch, cloth: Material, skin: Material, seated: bool) -> None:
    """Shoes, forearms, buttons and a rucksack show its facing from every side."""
    tall, wide = s.between(0.92, 1.08), s.between(0.9, 1.2)
    hip, chest = (0.56 if seated else 0.9 * tall), 0.56 * tall
    shoulder, side = hip + chest - 0.07, 0.2 * wide
    outline = [(0, -0.08), (0.165, -0.06), (0.16, 0.2), (0.19, chest - 0.1), (0.12, chest - 0.01), (0, chest)]
    s.add(cloth, lathe(outline, 16, 2.6).scaled(wide, 0.66 * wide).at(z=hip))
    s.add(skin, cylinder(0.048, 0.06).at(z=hip + chest - 0.02))
    foot_y = -0.42 if seated else 0.0
    knee = (0.1, -0.4, hip - 0.03) if seated else (0.095, -0.02, hip / 2)
    leg = tube([(0.085 * wide, 0, hip - 0.02), knee, (0.1, foot_y, 0.06)], (0.085 * wide, 0.066, 0.045), 10)
    elbow, hand = (side + 0.04, 0, shoulder - 0.28), (side + 0.01, -0.25, shoulder - 0.36)
    arm = tube([(side - 0.01, 0, shoulder), elbow, hand], (0.055, 0.047, 0.036), 8)
    s.add(cloth, leg.paired(), (arm + ball(0.057).at(side - 0.01, 0, shoulder)).paired())
    s.add(skin, ball(0.045).scaled(y=1.4).at(hand[0], hand[1] - 0.04, hand[2]).paired())
    s.add(BLACK, rounded(0.1, 0.28, 0.08).at(0.1, foot_y - 0.08).paired())
    s.add(WHITE, ball(0.02).at(0, -0.118 * wide, hip + chest * np.array([0.25, 0.42, 0.59, 0.76])))
    s.add(BLACK, rounded(0.22, 0.1, 0.28).at(0, 0.14 * wide, hip + 0.17))
    if seated:
        s.add(OAK, box(0.38, 0.36, 0.04).at(z=0.44))
        s.add(OAK, rod((0, 0, 0), (0, 0, 0.44), 0.02).at((-0.16, 0.16), (-0.15, 0.15)))


def _draw_head(s: Sketch, skin: Material) -> None:
    hair = Material(s.pick(_HAIRS))
    s.add(skin, ball(0.11, 16).scaled(0.9, 1, 1.15), ball(0.026).scaled(0.5, 0.8, 1.2).at(0.1, 0).paired())
    s.add(skin, cylinder(0.024, 0.06, top=0.008).tipped().at(0, -0.095, -0.012))
    s.add(hair, ball(0.116, 16).scaled(0.9, 0.95, 1.05).at(0, 0.028, 0.026))
    s.add(hair, box(0.042, 0.012, 0.009).turned(22).at(0.04, -0.094, 0.05).paired())
    if s.chance():
        s.add(hair, ball(0.045).at(0, 0.135, 0.06))
    s.add(WHITE, ball(0.021).at(0.039, -0.088, 0.022).paired())
    s.add(BLACK, ball(0.011).at(0.039, -0.103, 0.022).paired())
    s.add(_LIPS, ball(0.03).scaled(1, 0.5, 0.3).at(0, -0.088, -0.062))
