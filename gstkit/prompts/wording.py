"""A question's words under a protocol."""

from dataclasses import replace

from gstkit.data import Question
from gstkit.errors import InputError, quote
from gstkit.prompts.protocol import Protocol
from gstkit.tasks import benchmark_of


def worded(question: Question, protocol: Protocol) -> Question:
    """A row's text closes with the instruction of its benchmark's first mode, which another mode replaces."""
    modes = {mode.name: mode for mode in benchmark_of(question.task).asking.modes}
    first = next(iter(modes), None)
    if first is None or protocol.mode in (None, first):
        return question
    several = bool(question.options and question.options.multi_select)
    stored, wanted = (modes[name].instruction(several) for name in (first, protocol.mode))
    *opening, closing = question.texts
    if not closing.endswith(stored):
        raise InputError(f"question {quote(question.uid)} has another release's instruction. Import it again")
    return replace(question, texts=(*opening, closing.removesuffix(stored) + wanted))
