"""The default reading: which of the values in a reply is its answer.

In order: the last place that the reply marks as its answer; a closing conclusion; an opening line that is
only an answer; the one value that it stresses. Where values compete and nothing marks one, there is none.
"""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from gstkit.scoring.markup import CLOSE, OPEN, STRESS, plain_text
from gstkit.scoring.mentions import Mention, Value, before

Reason = Literal["range", "hedge", "refusal", "cut off", "error", "too long", "no value", "not bare"]
Finder = Callable[[str], list[Mention]]

MARKER = re.compile(
    rf"{OPEN}|\b(?:(?<!got the )(?<!reached the )(?<!at the )answer"
    r"|(?:final|best|my) (?:estimate|guess|choice|prediction))\b"
    rf"(?: \([^()\n]{{1,30}}\)| in \w{{1,12}}| to (?:the|this|your) question)?[\"']? ?"
    rf"(?:[:=]|- |\n|(?:is|would be|should be|will be|must be)\b:?)"
    rf"|^{STRESS}?(?:final|result|conclusion|prediction) ?:",
    re.I | re.M,
)
# A line break between "x: 1" and "y: 2", or inside brackets, does not end a sentence.
_SENTENCE_END = re.compile(rf"[.!?](?= |\n|$)|(?<![,\[(])\n(?![\])]|[\"'{STRESS}]?[yY]\b)")
_CONCLUDES = re.compile(
    r"\b(?:so|thus|therefore|hence|overall|in total|total(?:l?ing)?|altogether|giving|gives|making"
    r"|which makes"
    r"|rounded|rounds|rounding|i\.e|that is|equals|in conclusion|i(?: would|'d|'ll| will)? (?:say"
    r"|estimate|go with))\b"
    r"|(?<![xy])(?<![xy] )[=≈→]|->",
    re.I,
)
_CORRECTS = re.compile(
    r"\b(?:wait|actually|correction|on second thoughts?|on reflection|i mean|make that)\b"
    r"|\b(?:first|initially|originally) (?:thought|guessed|estimated)\b[^\n]{1,60}?\bbut\b",
    re.I,
)
_EXPLAINS = re.compile(
    r"\b(?:because|since|as|given|based on|which|while|whereas|with)\b| \((?![-\d., ]{1,30}\))| - |[:;] "
)
_ALTERNATIVE = re.compile(
    r"\b(?:or|alternatively|maybe|perhaps|possibly|equally|also (?:be|possible|plausible|fits|matches)"
    r"|(?:could|might|may)(?: also| just as well| well)? be)\b",
    re.I,
)
_RANGE = re.compile(rf"[ ,(){STRESS}]{{0,4}}(?:to|and|[-/~&,]|vs)?[ ,(){STRESS}]{{0,4}}", re.I)
_NEGATED = re.compile(
    r"(?:\bnot|n't(?: be)?|\bcannot be|\brather than|\binstead of|\bunlike|\bneither|\bnor|\brules? out"
    r"|\beliminate)"
    rf" [({STRESS}]{{0,2}}$",
    re.I,
)
_BOUND = re.compile(r"(?:(?<!rather) than|\bat (?:least|most)|[<≤≥]|(?<![=-])>) ?$", re.I)
_STRESSED = re.compile(rf"{STRESS}[ (\[~≈]{{0,3}}(?:(?:about|approximately|roughly) )?$", re.I)
REFUSES = re.compile(
    r"\b(?:(?:cannot|can't|can not|unable to|not able to|impossible to|not possible to|no way to)"
    r"(?: \w{1,12}ly| be)? (?:tell|determine|say|answer|estimate|know|provide|give|judge|decide"
    r"|choose|calculate|find)"
    r"|do(?: not|n't) know|not enough information|insufficient|none of|please provide"
    r"|is (?:unknown|undefined)|will depend)",
    re.I,
)
_GUESSES = re.compile(r"\b(?:but|guess|estimate|say|probably|likely|closest|however|still)\b", re.I)
_SUPPOSES = re.compile(r"\b(?:if|unless)\b|\?$", re.I)
_SUPPOSING = re.compile(r"\b(?:if|suppose|maybe|perhaps|whether)\b[^.\n]*$", re.I)
_EXAMPLE = re.compile(r"\bfor (?:example|instance), if\b[^.\n]*$", re.I)
_SENTENCE_REACH = 200
# What a client or a harness writes in the place of a reply.
ERROR = re.compile(
    r"\A\W*+(?:(?:api |an? )?(?:\w+\.)*\w*(?:error|exception)\b|traceback|failed to"
    r"|(?:the )?request (?:failed|timed)"
    r"|rate.limit|timeout|timed out|internal server|service unavailable|bad gateway|too many requests"
    r"|[45]\d\d (?:bad|not|too|internal|service|unauthori|forbidden|client|server))"
    r"|\b(?:error code|status(?: code)?|http(?:/1\.1)?)\W{1,3}[45]\d\d\b",
    re.I,
)
_A_RANGE = re.compile(
    r"\d ?(?:[a-z°]{1,8} ?)?(?:-|~| to ) ?-?\d|\bbetween \S+(?: \S+)? and\b"
    r"|\b(?:more|less) than \d|\bat (?:least|most) \d",
    re.I,
)
# The letter's place is marked with a zero byte.
_AS_AN_OPTION = re.compile(
    r"\(\0\)|\.\0$|^\W*\0(?:[):,]| because| since| rather| instead| -| \(|$)"
    r"|(?:\b(?:is|it's|be|so|thus|therefore|hence|actually|wait|no|guess|think|probably|likely"
    r"|suggests|indicates)|[:→>]),? \W?\0(?! ?[=≈]| [a-z]+ [a-z]+ of\b)",
    re.I,
)
_CONCLUSION = re.compile(r"\W*(?:therefore|thus|hence|so|in conclusion|in total)\b", re.I)
_DIGIT = re.compile(r"\d")
# Numbers that may follow an answer and leave it standing: a margin, a denial, a remark in brackets.
_ASIDE = re.compile(r"(?:±|\bnot|, or) ?[\d.]+ ?[a-z°]*|\((?=[^()]*[a-z]{2})[^()]{0,60}\)", re.I)
_FILLER = re.compile(r"\b(?:about|approximately|approx|roughly|around|json)\b|[\W_]", re.I)

# A marked answer this short is the whole answer ("Answer: unknown"). A longer one may be a preamble.
_SHORT_ANSWER_WORDS = 4


class Excerpt(str):
    """Part of a reply.

    Its values may compete with some that are not in it, so only a marked answer counts.
    """

    is_cut = False  # It lacks the reply's end, and not its beginning.


class CutOff(Excerpt):
    """A reply that the limit on tokens stopped."""

    is_cut = True


class _Sentence(NamedTuple):
    text: str
    mentions: list[Mention]

    @property
    def values(self) -> set[Value | None]:
        return {mention.value for mention in self.mentions}

    @property
    def bare(self) -> bool:
        rest = self.text[: self.mentions[0].start] + self.text[self.mentions[-1].end :]
        return not _FILLER.sub("", rest)


def read(reply: str, find: Finder) -> Value | None:
    """The answer that a reply states, or None. Of an `Excerpt`, only an answer that it marks."""
    text = plain_text(reply)
    if ERROR.search(text):
        return None
    markers = list(MARKER.finditer(text))
    ends = [marker.start() for marker in markers[1:]] + [len(text)]
    for index in reversed(range(len(markers))):
        marker = markers[index]
        stated, rest = _stated(marker[0], text[marker.end() : ends[index]])
        is_supposed = _SUPPOSES.search(stated) or _SUPPOSING.search(before(text, marker.start()))
        is_an_example = _EXAMPLE.search(text[max(0, marker.start() - _SENTENCE_REACH) : marker.start()])
        if is_an_example or (
            is_supposed and (index or isinstance(reply, Excerpt) or "example" in before(text, marker.start()))
        ):
            if _sentences(stated, find):
                return None
            continue
        sentences = _sentences(stated, find)
        if _opens_with_another_number(stated, find):
            return None
        if sentences:
            if (
                isinstance(reply, Excerpt)
                and reply.is_cut
                and _ends_in_a_number(text, ends[index], stated + rest)
            ):
                return None
            value = _prose(stated, find) if len(sentences) > 1 else _settle(sentences[0], marked=True)
            if index and _joined_by_or(text[markers[index - 1].end() : marker.start()], find, value):
                return None
            return _second_thoughts(value, rest, find)
        final = marker[0] == OPEN or marker[0].endswith(":")
        short = 0 < len(stated.split()) <= _SHORT_ANSWER_WORDS
        is_last_word = short or not _sentences(rest, find)
        if REFUSES.search(stated) or (final and stated and is_last_word and not find(stated)):
            return None
    text = text.replace(OPEN, " ").replace(CLOSE, " ")
    if not isinstance(reply, Excerpt):
        return _prose(text, find)
    closing = [] if reply.is_cut else _sentences(text.rpartition("\n")[2] if "\n" in text else "", find)
    return _settle(closing[0]) if len(closing) == 1 and closing[0].bare else None


def _ends_in_a_number(text: str, end: int, after_the_marker: str) -> bool:
    """Whether the cut may have taken digits, or the rest of a range, from a marked answer."""
    is_open = (
        end == len(text)
        and not text.endswith(CLOSE)
        and not _SENTENCE_END.search(after_the_marker[:-1] + "x")
    )
    return is_open and bool(re.search(r"\d\.?$|(?:-|\bto|\bor)$", text))


def is_marked(reply: str) -> bool:
    return bool(MARKER.search(plain_text(reply)))


def why_unreadable(reply: str, find: Finder) -> Reason:
    text = plain_text(reply)
    if ERROR.search(text):
        return "error"
    if REFUSES.search(text):
        return "refusal"
    if _A_RANGE.search(text):
        return "range"
    return "hedge" if len({mention.value for mention in find(text)}) > 1 else "no value"


def _stated(marker: str, text: str) -> tuple[str, str]:
    """What a marker introduces, and what follows that."""
    text = text.lstrip()
    inside, closed, rest = text.partition(CLOSE)
    if marker == OPEN:
        # A unit or a side often stands just outside the box.
        end = _SENTENCE_END.search(rest)
        cut = end.start() if end else len(rest)
        return inside.rstrip() + rest[:cut], rest[cut:]
    end = _SENTENCE_END.search(inside)
    cut = end.start() if end else len(inside)
    return inside[:cut], inside[cut:] + closed + rest


def _joined_by_or(earlier: str, find: Finder, value: Value | None) -> bool:
    """Two boxes with only an "or" between them."""
    if not re.search(r"\b(?:or|to|and)\W{0,4}$|\x03 ?[-/] ?$", before(earlier, len(earlier)), re.I):
        return False
    return any(mention.value != value for mention in find(earlier.partition(CLOSE)[0].strip()))


def _second_thoughts(value: Value | None, rest: str, find: Finder) -> Value | None:
    """A stated answer stands, unless what follows corrects it or offers another."""
    if (correction := _CORRECTS.search(rest)) and _sentences(rest[correction.end() :], find):
        return _prose(rest[correction.end() :], find)
    is_hedged = any(_offers_another(sentence, value) for sentence in _sentences(rest, find)[:1])
    return None if is_hedged or _concludes_otherwise(value, rest, find) else value


def _concludes_otherwise(value: Value | None, text: str, find: Finder) -> bool:
    """Whether the last sentence that draws a conclusion has numbers, and this value is not among them."""
    conclusions = [
        each for each in _SENTENCE_END.split(text) if _CONCLUSION.match(each) and _DIGIT.search(each)
    ]
    is_measured = not isinstance(value, str)
    return is_measured and bool(conclusions) and value not in {m.value for m in find(conclusions[-1])}


def _offers_another(sentence: _Sentence, value: Value | None) -> bool:
    return (
        sentence.values != {value}
        and bool(_ALTERNATIVE.search(sentence.text))
        and not _CONCLUDES.search(sentence.text)
    )


def _sentences(text: str, find: Finder) -> list[_Sentence]:
    """The sentences that mention a value without denying it."""
    found = []
    for sentence in filter(None, map(str.strip, _SENTENCE_END.split(text))):
        mentions = []
        for mention in find(sentence):
            lead = before(sentence, mention.start)
            if _BOUND.search(lead):
                mentions.append(mention._replace(value=None))
            elif not _NEGATED.search(lead):
                mentions.append(mention._replace(asserted=mention.asserted or bool(_STRESSED.search(lead))))
        if mentions:
            found.append(_Sentence(sentence, mentions))
    return found


def _opens_with_another_number(stated: str, find: Finder) -> bool:
    """Whether a marker introduces a number that is not of this kind, as in "Answer: 3 rooms, or 12 m"."""
    digit, mentions = _DIGIT.search(stated), find(stated)
    return digit is not None and not any(mention.start <= digit.start() for mention in mentions)


def _prose(text: str, find: Finder) -> Value | None:
    """The answer of a text that marks none. Numbers that count other things may still be what it comes to."""
    value = _among_mentions(text, find)
    if value is None or isinstance(value, str):
        return value if any(_offers(sentence, value) for sentence in _sentences(text, find)) else None
    if _concludes_otherwise(value, text, find):
        return None
    sentences = _sentences(text, find)
    if sentences[0].bare and sentences[0].values == {value} and text.lstrip().startswith(sentences[0].text):
        return value
    own = [(text, m) for text, mentions in sentences for m in mentions if m.value == value]
    has_a_unit = any(
        text[m.start : m.end][-1] not in "0123456789" or isinstance(value, tuple) for text, m in own
    )
    if (
        has_a_unit
        and any(mention.asserted for _, mention in own)
        and not _CONCLUDES.search(text.partition(own[-1][0])[2])
    ):
        return value
    return value if _ends_on(value, _ASIDE.sub(" ", text), find, has_a_unit) else None


def _offers(sentence: _Sentence, letter: Value | None) -> bool:
    """Whether a letter stands as an option, and not as the name of a point, an angle or a room."""
    text = sentence.text
    return any(
        m.asserted
        or sentence.bare
        or m.end - m.start > 1
        or _AS_AN_OPTION.search(f"{before(text, m.start)}\0{text[m.end : m.end + 12]}")
        for m in sentence.mentions
        if m.value == letter
    )


def _ends_on(value: Value, text: str, find: Finder, has_a_unit: bool) -> bool:
    """Whether the last number of a text is this value, and one without a unit stands alone in its clause."""
    numbered = [sentence for sentence in _SENTENCE_END.split(text) if _DIGIT.search(sentence)]
    if not numbered:
        return True  # It is spelled out.
    mentions = find(numbered[-1])
    if not mentions or mentions[-1].value != value or _DIGIT.search(numbered[-1], mentions[-1].end):
        return False
    first = next(mention for mention in mentions if mention.value == value)
    clause = _CONCLUDES.split(numbered[-1][: first.start])[-1]
    return has_a_unit or not _DIGIT.search(clause)


def _among_mentions(text: str, find: Finder) -> Value | None:
    sentences = _sentences(text, find)
    if not sentences:
        return None
    first, last = sentences[0], sentences[-1]
    if refusals := list(REFUSES.finditer(text)):
        text = text[refusals[-1].end() :]
        later = _sentences(text, find)
        if not later or not (_GUESSES.search(text) or later[-1].bare):
            return _settle(first) if first.bare else None
        sentences, first = later, later[0]
    if len(sentences) == 1 or len(set().union(*(sentence.values for sentence in sentences))) == 1:
        return _settle(last)
    previous = sentences[-2]
    if last.bare:
        return None if previous.bare and previous.values != last.values else _settle(last)
    if _CORRECTS.search(last.text):
        return _settle(last)
    if _offers_another(last, _settle(previous)):
        return None
    if first.bare and not sentences[1].bare:
        return _settle(first)
    if _CONCLUDES.search(last.text):
        return _settle(last)
    asserting = [sentence for sentence in sentences if any(mention.asserted for mention in sentence.mentions)]
    if len({_settle(sentence) for sentence in asserting}) == 1:
        return _settle(asserting[0])
    return None


def _settle(sentence: _Sentence, marked: bool = False) -> Value | None:
    """The one value that a sentence comes down on."""
    text, mentions = sentence
    for cue in (_CORRECTS, _CONCLUDES):
        cues = [match.end() for match in cue.finditer(text, 0, mentions[-1].start)]
        explained = bool(
            marked and cue is _CONCLUDES and cues and _EXPLAINS.search(text, mentions[0].end, cues[-1])
        )
        if cues and not explained:
            mentions = [mention for mention in mentions if mention.start >= cues[-1]]
    if len({mention.value for mention in mentions}) == 1:
        return mentions[0].value
    gaps = [text[a.end : b.start] for a, b in pairwise(mentions) if a.value != b.value]
    if _converts(text, mentions):
        return mentions[0].value
    is_a_list = _ALTERNATIVE.search(gaps[0]) or (re.search(",|and", gaps[0]) and _RANGE.fullmatch(gaps[0]))
    explained = bool(_EXPLAINS.search(gaps[0])) and not is_a_list
    if marked and explained:
        return mentions[0].value
    if any(_ALTERNATIVE.search(gap) or _RANGE.fullmatch(gap) for gap in gaps):
        return None
    asserted = {mention.value for mention in mentions if mention.asserted}
    if len(asserted) == 1:
        return asserted.pop()
    if asserted and any(";" in gap for gap in gaps):  # Two claims side by side: neither explains the other.
        return None
    return mentions[0].value if explained or (marked and not asserted) else None


def _converts(text: str, mentions: Sequence[Mention]) -> bool:
    """One length in two units, as in "3 m (10 feet)"."""
    if len(mentions) != 2:
        return False
    a, b = (mention.value for mention in mentions)
    units = {re.sub(r"[^a-z]", "", text[mention.start : mention.end].lower())[:1] for mention in mentions}
    return (
        isinstance(a, float)
        and isinstance(b, float)
        and len(units - {""}) == 2
        and abs(a - b) <= 0.1 * abs(a)
    )
