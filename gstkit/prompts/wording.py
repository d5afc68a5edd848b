"""A question's words under a protocol."""

from dataclasses import replace

from gstkit.data import Question
from gstkit.errors import InputError, quote
from gstkit.prompts.protocol import Protocol
from gstkit.tasks import benchmark_of

_BARE = "Reply with nothing but "
_REASONS_FIRST = 'Think it through first. Then end with a line that has "Answer:" and '
_REASONS_TOO = 'Before you answer, think it through. Then end with a line that has "Answer:" and your answer.'


def worded(question: Question, protocol: Protocol) -> Question:
    """A row's text closes with the instruction of its benchmark's first mode, which another mode replaces."""
    modes = {mode.name: mode for mode in benchmark_of(question.task).asking.modes}
    first = next(iter(modes), None)
    if first is None and protocol.mode == "cot":
        return _asking_for_reasons(question)
    if first is None or protocol.mode in (None, first):
        return question
    several = bool(question.options and question.options.multi_select)
    stored, wanted = (modes[name].instruction(several) for name in (first, protocol.mode))
    *opening, closing = question.texts
    if not closing.endswith(stored):
        raise InputError(f"question {quote(question.uid)} has another release's instruction. Import it again")
    return replace(question, texts=(*opening, closing.removesuffix(stored) + wanted))


def _asking_for_reasons(question: Question) -> Question:
    """Our own prompts ask for a bare answer in words that can be replaced. Others get one more sentence."""
    if any(_BARE in text for text in question.texts):
        return replace(question, texts=tuple(text.replace(_BARE, _REASONS_FIRST) for text in question.texts))
    texts = [*question.texts, *[""] * (len(question.media) + 1 - len(question.texts))]
    return replace(question, texts=(*texts[:-1], f"{texts[-1]}\n{_REASONS_TOO}"))
