"""The official reading: a reply is a bare answer, or it is nothing."""

import math

LETTERS = ("A", "B", "C", "D")


def number(text: str) -> float | None:
    try:
        value = float(text)
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def angle(text: str) -> float | None:
    return number(text.replace("°", ""))


def point(text: str) -> tuple[float, float] | None:
    text = text.strip()
    if text.startswith("<point>") and text.endswith("</point>"):
        text = text.removeprefix("<point>").removesuffix("</point>")
    words = text.replace(",", " ").split(maxsplit=2)
    if len(words) < 2:
        return None
    x, y = number(words[0]), number(words[1])
    return None if x is None or y is None else (x, y)


def choice(text: str) -> str | None:
    letter = text.strip().removesuffix(".")
    return letter if letter in LETTERS else None
