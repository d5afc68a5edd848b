"""The error for input that the user can mend, and the pieces of its messages."""

import re
from collections.abc import Sequence

_ARGUMENT = re.compile(r"`([a-z][a-z_]*)=([^`\s]*)`")


class InputError(ValueError):
    """Says what was found, where, and what to do next. Commands print it without a traceback.

    The message is for a caller in Python. A command prints it with each `argument` as a flag, or prints
    `for_commands` where the two differ by more than that.
    """

    def __init__(self, message: str = "", *, for_commands: str | None = None) -> None:
        super().__init__(message)
        self.for_commands = for_commands


def argument(name: str, value: object = "") -> str:
    """A setting, for a message or a note. It reads `max_tokens=` in Python, and --max-tokens in a command."""
    return f"`{name}={value}`"


def with_flags(text: str) -> str:
    """A message as a command prints it: each `argument` becomes its flag."""

    def flag(found: re.Match[str]) -> str:
        name, value = found[1].replace("_", "-"), found[2].strip("'\"")
        return f"--{name}" if value in ("", "True") else f"--{name} {value}"

    return _ARGUMENT.sub(flag, text)


def name_some(names: Sequence[str], most: int = 10) -> str:
    """`'a', 'b' and 3 more`: enough to find the fault, however many there are."""
    shown = ", ".join(quote(name) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def quote(value: object, most: int = 160) -> str:
    """A user's value for a message: escaped, so that it cannot drive a terminal, and cut short."""
    try:
        text = repr(value[:most] if isinstance(value, str | bytes) else value)
    except (RecursionError, ValueError):  # It is nested too deeply, or is a number of thousands of digits.
        text = f"a huge {type(value).__name__}"
    return text if len(text) <= most else text[: most - 1] + "…"
