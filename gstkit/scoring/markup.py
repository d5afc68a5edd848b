"""Reduce a reply to plain prose: no thinking, LaTeX, Markdown or JSON.

What the markup said about the answer survives as control characters. Every pattern here is bounded or
possessive, which keeps the time linear in the reply's length.
"""

import json
import re
import unicodedata

OPEN, CLOSE = "\x02", "\x03"  # Round what the reply sets apart as its answer.
STRESS = "\x04"  # Where bold text or a point tag begins.

_THOUGHT = r"(?:think|thinking|thought|reasoning|scratchpad|analysis)"
_THOUGHT_OPENS = re.compile(rf"<{_THOUGHT}>|◁think▷|\[think\]|<\|begin_of_thought\|>", re.I)
_THOUGHT_CLOSES = re.compile(rf"</{_THOUGHT}>|◁/think▷|\[/think\]|<\|end_of_thought\|>", re.I)

_CHARACTERS = str.maketrans(
    dict.fromkeys("\x02\x03\x04\ufeff\u200b\u200c\u200d\u2060`", "")
    | dict.fromkeys("‐‑‒–﹣", "-")
    | dict.fromkeys("º˚∘", "°")
    | {"—": " - ", "’": "'", "‘": "'", "“": '"', "”": '"', "。": ". ", "\r": "\n", "½": ".5"}
)

_ANSWER_TAG = r"(?:answer|final[_ ]?answer|final|result|solution|output)"
_REWRITES = tuple(
    (re.compile(pattern, re.I | re.M), replacement)
    for pattern, replacement in (
        (r"[^\S\n]++", " "),
        (r" ?\n\s*+", "\n"),
        (r"\\(?:left|right|displaystyle|quad)\b|\\[,;:! ]|\\[()\[\]]|\$", " "),
        (r"\^ ?\{? ?(?:\\circ|°|o\b)(?:(?<=\{\\circ)\}|(?<=\{°)\}|(?<=\{o)\})?|\\(?:circ|degree)\b", "°"),
        (r"\{([,.-])\}", r"\1"),
        (r"\\(?:text|math|operatorname)[a-z]{0,4} ?\{([^{}]{0,200}+)\}", r" \1 "),
        (r"\\(?:text|math)[a-z]{0,4} ?\{([^{}]{0,200}+)\}", r" \1 "),
        (r"\\[dt]?frac\{([^{}]{1,40}+)\}\{([^{}]{1,40}+)\}", r"\1/\2"),
        (r"\\(?:approx|simeq|sim)\b", "≈"),
        (r"\\pm\b|\+/-", "±"),
        (r"\\(?:boxed|fbox) ?\{([^{}]{0,400}+)\}", rf"{OPEN}\1{CLOSE}"),
        (rf"<{_ANSWER_TAG}>|<\|begin_of_box\|>", OPEN),
        (rf"</{_ANSWER_TAG}>|<\|end_of_box\|>", CLOSE),
        (r"<points?\b([^<>]{0,200}+)>", rf" {STRESS}\1 "),
        (r"<(?:b|strong)>", STRESS),
        (r"<([xy])>", r" \1="),
        (r"</?[a-z]{2,12} ?/?>|</[a-z]>|<\|[a-z_]{1,30}\|>", " "),
        (r"\*\*([^*\n]{1,200}+)\*\*|__([^_\n]{1,200}+)__", rf"{STRESS}\1\2"),
        (r"^ ?(?:#{1,6}|[-*•>]) (?!\d)|^ ?[*•>] |(?<![\d ])\*|\*(?! ?\d)|^\*|(?<= )\*(?=\d)", ""),
        (r"(?<![^\W_])_++|_++(?![^\W_])", ""),
        (r" {2,}", " "),
        (r"− ?", "-"),
        (rf"([:=≈{OPEN}] ?)- (?=\d)", r"\1-"),
        (r"\b(approx|ca|vs|e\.g|i\.e)\.", r"\1"),
    )
)
_LIST_NUMBER = re.compile(rf"^\d{{1,2}}[.)] (?={STRESS}?[^\W\d])", re.M)

# Keys of a JSON reply that hold its answer, the surest first, and those that qualify it.
_ANSWER_KEY = (
    re.compile(r"final[_ ]?answer"),
    re.compile(r"answer|prediction|result|(?:correct|best|selected)_\w+"),
    re.compile(r"(?:\w+_)?(?:distance|angle|degrees|bearing|heading|point|choice|option|letter)(?:_\w+)?"),
    re.compile(r"value|direction|orientation|position|location|coordinates|response|output"),
)
_QUALIFIER_KEYS = ("unit", "units", "direction", "side")
_UNIT_IN_KEY = re.compile(r"_(cm|mm|ft|feet|rad|radians)$")


def plain_text(reply: str) -> str:
    text = unicodedata.normalize("NFKC", spoken(reply).translate(_CHARACTERS))
    text = _without_json(text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    unnumbered, items = _LIST_NUMBER.subn("", text)
    # One "4. It is two rooms away" is an answer. Several are a list.
    return (unnumbered if items > 1 else text).strip()


def spoken(reply: str) -> str:
    """The reply without its thinking. A chat template may open the thought; a cut leaves it open."""
    pieces = _THOUGHT_CLOSES.split(reply)
    aloud = [_THOUGHT_OPENS.split(piece, maxsplit=1)[0] for piece in pieces]
    if len(pieces) > 1 and aloud[0] == pieces[0]:
        del aloud[0]
    return "\n".join(aloud)


def _without_json(text: str) -> str:
    start, end = text.find("{"), text.rfind("}") + 1
    if start < 0 or end <= start:
        return text
    source = text[start:end]
    for spelling in (source, source.replace("'", '"')):
        try:
            answer = _json_answer(json.loads(spelling, strict=False))
        except (ValueError, RecursionError):
            continue
        if answer is not None:
            return f"{text[:start].removesuffix('[')}\n{OPEN}{answer}{CLOSE}{text[end:].removeprefix(']')}"
    return text


def _json_answer(value: object) -> str | None:
    if not isinstance(value, dict):
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    fields = {key.strip().lower(): item for key, item in value.items()}
    if "x" in fields and "y" in fields:
        return f"x={fields['x']}, y={fields['y']}"
    for pattern in _ANSWER_KEY:
        for key in filter(pattern.fullmatch, fields):
            qualifiers = [fields.get(other) for other in _QUALIFIER_KEYS if other != key]
            words = [_json_answer(fields[key]), *_UNIT_IN_KEY.findall(key), *qualifiers]
            return " ".join(word for word in words if isinstance(word, str))
    return None
