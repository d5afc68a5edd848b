"""Text and JSON files, however they were saved."""

import codecs
import json
import re
import unicodedata
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from gstkit.errors import InputError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CONTAINERS = {
    b"PK\x03\x04": "a zip archive. Unpack it first",
    b"\xd0\xcf\x11\xe0": "an old Excel workbook. Save the sheet as .xlsx or CSV",
    b"\x1f\x8b": "compressed with gzip. Unpack it first",
    b"version https://git-lfs": "a Git LFS pointer. Run `git lfs pull`",
}
# Space, the byte-order marks of joined files, and the end-of-file mark of DOS.
_BETWEEN_VALUES = re.compile(r"[\s\ufeff\x1a]*")
_OPENING = re.compile(r"(?:\s*+(?://.*|```\w*)\n)++")
_BEFORE_ITEM = re.compile(r"[\s,]*")


class CutShort(InputError):
    """The last line of a JSON Lines file breaks off."""


def read_text(path: Path, name: str) -> str:
    """The file's text with plain line ends. `name` is what messages call it."""
    return decoded(path.read_bytes(), name)


def decoded(content: bytes, name: str) -> str:
    for start, description in _CONTAINERS.items():
        if content.startswith(start):
            raise InputError(f"{name} is {description}")
    encoding = next((encoding for mark, encoding in _MARKS if content.startswith(mark)), "utf-8")
    if encoding == "utf-8" and b"\0" in content[:4]:
        encoding = "utf-16-be" if content[0] == 0 else "utf-16-le"
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        # A file with no UTF-8 sequence at all is from a Windows code page. A mixture is damaged.
        if encoding != "utf-8" or not content.decode(errors="ignore").isascii():
            line = content.count(b"\n", 0, error.start) + 1
            raise InputError(f"{name}, line {line}: not valid {encoding.upper()}. Save it as UTF-8") from None
        text = content.decode("cp1252", errors="replace")
    if "\0" in text[:4096]:
        raise InputError(f"{name} is not a text file")
    return _unwrapped(text.lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n"))


def _unwrapped(text: str) -> str:
    """Without opening `//` comments, or the fence of a block copied from a chat. Lines keep their numbers."""
    opening = _OPENING.match(text)
    if not opening:
        return text
    body = text[opening.end() :]
    return "\n" * opening[0].count("\n") + (
        body.rstrip().removesuffix("```") if "```" in opening[0] else body
    )


def json_values(
    text: str, name: str, object_pairs_hook: Callable[[list[tuple[str, Any]]], Any] | None = None
) -> Iterator[tuple[int, Any]]:
    """Each JSON value with its line: the lines of JSON Lines, the items of an array, or a lone object."""
    decoder = json.JSONDecoder(object_pairs_hook=object_pairs_hook, strict=False)
    position, line, counted, in_array = 0, 1, 0, False
    while True:
        gap = (_BEFORE_ITEM if in_array else _BETWEEN_VALUES).match(text, position)
        position = gap.end() if gap else position
        line, counted = line + text.count("\n", counted, position), position
        if position == len(text):
            if in_array:
                raise InputError(f"{name}, line {line}: the list is never closed. The file may be cut short")
            return
        if text[position] == ("]" if in_array else "["):
            in_array, position = not in_array, position + 1
            continue
        try:
            value, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            begun = f" in the value that begins on line {line}" if error.lineno != line else ""
            place = f"line {error.lineno}, column {error.colno}"
            is_the_end = not in_array and "\n" not in text[position:]
            raise (CutShort if is_the_end else InputError)(
                f"{name}, {place}: not valid JSON{begun} ({error.msg})"
            ) from None
        except (RecursionError, ValueError):
            raise InputError(
                f"{name}, line {line}: the JSON is nested too deeply, or a number is too long"
            ) from None
        yield line, value


def inert(cell: object) -> object:
    """A cell that no spreadsheet takes for a formula. Text that is only a number stays as it is."""
    if not isinstance(cell, str):
        return cell
    is_a_formula = unicodedata.normalize("NFKC", cell).lstrip().startswith(("=", "+", "-", "@"))
    is_a_formula = is_a_formula or cell.startswith(("\t", "\r"))
    text = cell.encode(errors="replace").decode()
    return f"'{text}" if is_a_formula and not re.fullmatch(r"[-+]?\d+(\.\d+)?", cell) else text
