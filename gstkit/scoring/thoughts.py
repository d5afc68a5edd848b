"""Take a model's thinking out of its reply. Each family of models marks it in a way of its own."""

import re

_NAME = r"(?:seed:|mm:)?(?:think|thinking|thought|reasoning|scratchpad|analysis)"
_OPENS = re.compile(
    rf"<(?:{_NAME}>|\|(?:begin_of_thought|start_thinking|think)\|>|\|channel>|unused94>)|◁think▷|\[think\]",
    re.I,
)
_CLOSES = re.compile(
    rf"<(?:/{_NAME}>|\|(?:end_of_thought|end_thinking|/think)\|>|channel\|>|unused95>)|◁/think▷|\[/think\]",
    re.I,
)
# gpt-oss speaks in channels, with or without the special tokens round their names. Only `final` is the reply.
_CHANNELLED = re.compile(
    r"\s*+(?:assistant)?(?:analysis|commentary)(?=[^\sa-z:.,])|\s*+(?:assistant)?final(?=[-+\dA-Z<*])"
)
_FINAL = re.compile(
    r"<\|channel\|>final[^<]{0,20}(?:<\|constrain\|>\w*)?<\|message\|>|assistantfinal|\A\s*+final"
)


def spoken(reply: str) -> str:
    """The reply without its thinking. A chat template may open the thought; a cut leaves it open."""
    if "<|channel|>" in reply or "assistantfinal" in reply or _CHANNELLED.match(reply):
        _, *finals = _FINAL.split(reply)
        return finals[-1].partition("<|end|>")[0] if finals else ""
    pieces = _CLOSES.split(reply)
    aloud = [_OPENS.split(piece, maxsplit=1)[0] for piece in pieces]
    if len(pieces) > 1 and aloud[0] == pieces[0]:
        del aloud[0]
    return "\n".join(aloud)
