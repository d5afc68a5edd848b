"""How the official scorers of ViewSpatial-Bench and SpaceCast-Bench read a reply, habits included."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from gstkit.scoring.options import Letters, Options, words_of


def first_on_last_line(reply: str, _: Options) -> str | None:
    """ViewSpatial-Bench. The article "a" is a letter, and a reply that ends in a line break has none."""
    found = re.search(r"\b[A-Da-d]\b", reply.rpartition("\n")[2])
    return found[0].upper() if found else None


def last_stated(reply: str, options: Options) -> str | None:
    """SpaceCast-Bench. A cue may be followed by a word, so that "Answer: behind" is B."""
    text = reply.strip().upper()
    if isinstance(reply, Letters):
        given = [letter.strip() for letter in re.split("[,;]", text)]
        well_formed = len(set(given)) == len(given) and all(len(letter) == 1 for letter in given)
        return options.chosen(given) if well_formed else None
    patterns = _patterns(options.letters)
    if options.multi_select:
        return options.chosen(next(filter(None, _lists(text, patterns)), ""))
    return _one_letter(text, patterns) or _by_text(reply.strip(), options)


class _Patterns(NamedTuple):
    lone: re.Pattern[str]
    only_letters: re.Pattern[str]
    closing_letter: re.Pattern[str]
    closing_list: re.Pattern[str]
    cued_letter: tuple[re.Pattern[str], ...]  # The surest first.


_NEW_CLAUSE = r"(?:\A|[\r\n.!?])\s*+"
_AFTER_CUE = r"\s*+[:：-]?\s*"
_JOINERS = r",;/&+|\-"
_CUED_LINE = tuple(
    re.compile(rf"(?:{cue})S?(?:\s++(?:IS|ARE))?{_AFTER_CUE}([^\r\n]+)")
    for cue in ("ANSWER", "CHOICE|OPTION")
)
_CLOSING_REACH = 500  # A closing answer is sought in so many characters, which keeps the time linear.


@cache
def _patterns(letters: str) -> _Patterns:
    letter = f"[{letters}]"
    bracketed = rf"[(\[]?\s*+({letter})"
    listed = rf"{letter}(?:\s*+(?:[{_JOINERS}]|\bAND\b)\s*+{letter})*"
    return _Patterns(
        re.compile(rf"(?<![A-Z0-9]){letter}(?![A-Z0-9])"),
        re.compile(rf"[\s{letters}{_JOINERS}]+"),
        re.compile(rf"{_NEW_CLAUSE}[(\[]?({letter})[)\].!?]?\Z"),
        re.compile(rf"{_NEW_CLAUSE}[(\[]?({listed})\s*+[)\]]?\Z"),
        (
            *(
                re.compile(rf"(?:{c})(?:\s++IS)?{_AFTER_CUE}+{bracketed}")
                for c in ("ANSWER", "CHOICE|OPTION")
            ),
            re.compile(rf"\A{bracketed}\s*+[)\].:：-]"),
        ),
    )


def _closing(pattern: re.Pattern[str], text: str) -> str:
    found = pattern.search(text, max(0, len(text) - _CLOSING_REACH))
    return found[1] if found else ""


def _one_letter(text: str, patterns: _Patterns) -> str | None:
    cued = (found[-1] for pattern in patterns.cued_letter if (found := pattern.findall(text)))
    return _closing(patterns.closing_letter, text) or next(cued, None)


def _lists(text: str, patterns: _Patterns) -> Iterator[list[str]]:
    """The letters in each place where a list may stand, the surest first."""
    places = [text] if patterns.only_letters.fullmatch(text) else []
    places.append(_closing(patterns.closing_list, text))
    places += [line for pattern in _CUED_LINE for line in pattern.findall(text)[-1:]]
    for place in places:
        run_together = re.findall("[A-Z]", place) if patterns.only_letters.fullmatch(place) else []
        yield patterns.lone.findall(place) or run_together


_NOUN = r"(?:final\s++)?(?:answer|choice|option)\**+"
_FRAMES = tuple(
    re.compile(rf"(?:[-*]\s*+)?{frame}", re.I)
    for frame in (
        rf"\**+{_NOUN}(?:\s++(?:is|(?:would|should)\s++be))?(.+)",
        rf"\**+(?:the|my)\s++{_NOUN}\s++is(.+)",
        r"(?:i(?:'ll|\s++will|\s++would)?\s++)?(?:choose|select|go\s++with)(.+)",
        r"(?:so|therefore|thus|hence|in\s++conclusion)(.+)",
        r"(.*?\S)\s++is\s++(?:the|my)\s++(?:final\s++)?answer\s*+[.!]?",
    )
)


def _by_text(reply: str, options: Options) -> str | None:
    """The option whose text is the whole reply, or is what its last line announces."""
    last_line = reply.splitlines()[-1].strip() if reply else ""
    said = [found[1] for frame in _FRAMES if (found := frame.fullmatch(last_line))]
    said += [] if re.search(r"[\r\n]", reply) else [reply]
    keys = [words_of(text) for text in options.texts]
    meant = {keys.index(key) for key in map(words_of, said) if key and keys.count(key) == 1}
    return options.letters[meant.pop()] if len(meant) == 1 else None
