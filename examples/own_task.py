"""A task of one's own: how far apart are two objects?

gst-bench build --plugin examples/own_task.py --tasks Object_Gap --out gaps
gst-bench audit gaps --plugin examples/own_task.py
"""

import math
from itertools import combinations

from gstkit.audit import add_checker
from gstkit.generate import Family, add_family
from gstkit.registry import Task

GAP = Task("Object_Gap", "Gap between objects", "object_relations", kind="distance", video="exploration")


def build(scene, task, slots):
    """One question for each slot. The scene's targets have passed its filters, and have unique names."""
    pairs = [(a, b) for a, b in combinations(scene.named_targets, 2) if a.walk is b.walk]
    pairs.sort(key=lambda pair: math.dist(pair[0].xy, pair[1].xy))
    for slot in slots[: len(pairs)]:
        a, b = pairs.pop(int(slot.quantile * len(pairs)))  # The quantile spreads answers over their range.
        texts = (
            "You walked through a building and saw this:",
            f"Seen from above, how many metres lie between the centres of the {a.item.category} "
            f"and the {b.item.category}? Reply with nothing but the number.",
        )
        truth = {"items": [a.item.id, b.item.id]}
        yield scene.question(task, slot, a.walk, texts, [], math.dist(a.xy, b.xy), truth=truth)


def check(witness, question):
    """Measures both centres from rendered depth, and yields whatever is wrong."""
    first, second = map(witness.centre, question.truth["items"])
    if abs(abs(first - second) - float(question.answer)) > 0.15:
        yield f"the answer is {question.answer}, but the pixels give {abs(first - second):.2f}"


add_family(Family((GAP,), build))
add_checker(GAP, check)
