"""The error for input that the user can mend."""

from collections.abc import Sequence


class InputError(ValueError):
    """Says what was found, where, and what to do next. Commands print it without a traceback."""


def name_some(names: Sequence[str], most: int = 10) -> str:
    """`'a', 'b' and 3 more`: enough to find the fault, however many there are."""
    shown = ", ".join(quote(name) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def quote(value: object, most: int = 160) -> str:
    """A user's value for a message: escaped, so that it cannot drive a terminal, and cut short."""
    text = repr(value)
    return text if len(text) <= most else text[: most - 1] + "…"
