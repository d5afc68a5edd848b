"""Questions with lettered options, and the default reading of a reply to one.

An answer is its letters in order, joined by commas: `B`, or `A,C`.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache, partial
from string import ascii_uppercase

from gstkit.scoring import mentions, reading
from gstkit.scoring.markup import STRESS, plain_text
from gstkit.scoring.mentions import Mention, Value
from gstkit.scoring.thoughts import spoken


@dataclass(frozen=True, slots=True)
class Options:
    texts: tuple[str, ...] = ()  # Empty where they are not known, and then any letter may be one.
    multi_select: bool = False

    @property
    def letters(self) -> str:
        return ascii_uppercase[: len(self.texts) or None]

    def spelled_out(self, answer: str) -> str:
        """`A (left), C (front)`."""
        texts = dict(zip(self.letters, self.texts, strict=False))
        return ", ".join(f"{each} ({texts[each]})" if each in texts else each for each in answer.split(","))

    def chosen(self, letters: Iterable[str]) -> str | None:
        """These letters as an answer, if the question allows it."""
        unique = sorted(set(letters))
        allowed = all(letter in self.letters for letter in unique) and (self.multi_select or len(unique) == 1)
        return ",".join(unique) if unique and allowed else None


def options_of(texts: Iterable[str] | None, multi_select: object) -> Options | None:
    """From a row's two columns."""
    own = () if texts is None else tuple(texts)
    return Options(own, bool(multi_select)) if own else None


class Letters(str):
    """A prediction that its file gives as letters, rather than as a model's reply to be read."""


_JOIN = r"(?:[ ,;&+]|\band\b)"
_BARE = re.compile(rf"[ (\[\"'{STRESS}]*+[a-z](?:[)\"']?{_JOIN}++[(\"'{STRESS}]?[a-z]\b)*+[ .)\]\"']*+", re.I)
_LISTED = re.compile(r"[A-Z](?:, ?[A-Z])*+")
_LONE = re.compile(r"\b[a-z]\b", re.I)
_RUN_TOGETHER = re.compile(r"[A-Z]{2,26}")
_NEXT_IN_LIST = re.compile(
    rf"[)\"']?{_JOIN}{{1,5}}[(\"'{STRESS}]{{0,2}}(?:(?i:option) )?([A-Z])(?![\w']|-\w)"
)
_LABEL = re.compile(r"(?<![\w'])([A-Z])\*{0,2}(?:[.):]\*{0,2} ?| - | (?=\())(\(?)")
_PHRASE_ENDS = re.compile(r"\)|(?![\w-])(?! (?!(?:and|or|because|is)\b)\w)")
_LETTER_LINE = r"[-*•( ]{0,5}[A-Z][.)*, ]{0,4}$"
_LETTER_LINES = re.compile(rf"^{_LETTER_LINE}(?:\n{_LETTER_LINE})++", re.M)
# What may stand round an option's text in a sentence that says nothing else.
_LEAD_IN = re.compile(
    r"(?:(?:so|therefore|thus|hence|in conclusion) )?"
    r"(?:(?:i(?: ll| will| would)? )?(?:choose|select|pick|go with) |it(?: is| s) |(?:option|choice) )?"
    r"(?:(?:to|on) the )?"
)
_LEAD_OUT = re.compile(r" is (?:the|my) (?:final )?answer$")


def words_of(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def read(reply: str, options: Options) -> Value | None:
    """As `reading` decides among the letters in a reply. An option's text counts where it stands alone."""
    # The form that the prompts ask for. Nothing before such a last line could change the reading.
    earlier, _, last = spoken(reply).rstrip().rpartition("\nAnswer: ")
    if earlier.rstrip().endswith(".") and _LISTED.fullmatch(last := _without_texts(last, options)):
        return options.chosen(_LONE.findall(last))
    text = _without_texts(reply, options).strip()
    if _BARE.fullmatch(text):
        return options.chosen(_LONE.findall(text.upper()))
    if options.multi_select:
        text = _LETTER_LINES.sub(lambda lines: ", ".join(_LONE.findall(lines[0])), text)
    # An excerpt stays one.
    return reading.read(type(reply)(text) if isinstance(reply, reading.Excerpt) else text, finder(options))


def finder(options: Options) -> reading.Finder:
    return partial(_find, options=options)


def _without_texts(reply: str, options: Options) -> str:
    """`B. a lamp` becomes `B`, so that nothing in an option's own text passes for an answer or a hedge."""
    texts = dict(zip(options.letters, options.texts, strict=False))
    pieces, done = [], 0
    for label in _LABEL.finditer(reply):
        text = texts.get(label[1], "")
        end = label.end() + len(text)
        repeated = text and label.start() >= done and reply[label.end() : end].lower() == text.lower()
        if repeated and (closing := _PHRASE_ENDS.match(reply, end)):
            pieces.append(reply[done : label.end(1)] + "*" * label[0].count("*"))
            done = closing.end() if label[2] else end
    return "".join(pieces) + reply[done:]


def _find(sentence: str, options: Options) -> list[Mention]:
    if letters := _whole(sentence, options):
        return [Mention(options.chosen(letters), 0, len(sentence))]
    found: list[Mention] = []
    for mention in mentions.choices(sentence, options.letters[-1]):
        if found and mention.start < found[-1].end:
            found[-1] = found[-1]._replace(asserted=found[-1].asserted or mention.asserted)
            continue
        letters, end = [str(mention.value)], mention.end
        while options.multi_select and (more := _NEXT_IN_LIST.match(sentence, end)):
            if mentions.is_a_word(sentence, more.start(1)):
                break
            letters.append(more[1])
            end = more.end()
        found.append(mention._replace(value=options.chosen(letters), end=end))
    return found


def _whole(sentence: str, options: Options) -> list[str]:
    """The letters of a sentence that is nothing but letters, or nothing but options' texts."""
    if _BARE.fullmatch(sentence):
        return _LONE.findall(sentence.upper())
    if letter := _letter_for(sentence, options.texts):
        return [letter]
    if not options.multi_select:
        return []
    if _RUN_TOGETHER.fullmatch(sentence) and list(sentence) == sorted(set(sentence)):
        return list(sentence)
    parts = [part for part in re.split(r"[,;]|\band\b", sentence, maxsplit=52) if part.strip()]
    letters = [_letter_for(part, options.texts) for part in parts]
    return letters if all(letters) else []


def _letter_for(text: str, texts: tuple[str, ...]) -> str:
    known, words = _letters_by_text(texts), words_of(text)
    lead = _LEAD_IN.match(words)
    return known.get(words) or known.get(_LEAD_OUT.sub("", words[lead.end() if lead else 0 :]), "")


@lru_cache(64)
def _letters_by_text(texts: tuple[str, ...]) -> dict[str, str]:
    """Without any text that two options share."""
    keys = [_key(text) for text in texts]
    return {key: ascii_uppercase[place] for place, key in enumerate(keys) if key and keys.count(key) == 1}


@lru_cache(4096)
def _key(text: str) -> str:
    return words_of(plain_text(text))
