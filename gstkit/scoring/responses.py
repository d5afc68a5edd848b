"""The assistant's text in what services and trainers save: responses, batch results and conversations."""

from collections.abc import Mapping, Sequence
from typing import Any

from gstkit.errors import InputError, name_some
from gstkit.scoring.reading import CutOff

_CUT_OFF = ("length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded")
_ASSISTANT = ("assistant", "model", "gpt", "ai")
_SPOKEN_BLOCKS = (None, "text", "output_text", "refusal")
_CONVERSATION_KEYS = ("messages", "conversations", "conversation", "contents")


def ended_by(text: str, finish_reason: object) -> str:
    """The text, as a `CutOff` if the limit on tokens ended it."""
    is_cut = isinstance(finish_reason, str) and finish_reason.lower().rpartition(".")[2] in _CUT_OFF
    return CutOff(text) if is_cut else text


def is_saved_exchange(value: object) -> bool:
    if isinstance(value, Mapping):
        wrappers = {
            "choices",
            "candidates",
            "promptFeedback",
            "status_code",
            "error",
            "role",
            *_CONVERSATION_KEYS,
        }
        is_typed = value.get("object") == "response" or isinstance(value.get("type"), str)
        return is_typed or not wrappers.isdisjoint(value) or isinstance(value.get("message"), Mapping)
    return isinstance(value, list | tuple) and any(
        isinstance(each, Mapping) and not {"role", "from", "type"}.isdisjoint(each) for each in value[:3]
    )


def assistant_text(value: Any) -> str | None:
    """None where the request failed, or the conversation has not been answered."""
    try:
        return _of_turns(value) if isinstance(value, list | tuple) else _of_object(value)
    except (KeyError, IndexError, TypeError, AttributeError, RecursionError):
        raise unknown_object(value) from None


def unknown_object(value: object) -> InputError:
    found = (
        f"an object with the keys {name_some(list(map(str, value)))}"
        if isinstance(value, Mapping)
        else "a list of objects"
    )
    return InputError(
        f"the prediction is {found}. Expected the reply's text, a response from OpenAI, Anthropic or Gemini, "
        "or a conversation"
    )


def _of_object(saved: Mapping[str, Any]) -> str | None:
    if saved.get("error") or saved.get("type") in ("error", "errored", "canceled", "expired"):
        return None
    if "status_code" in saved:  # OpenAI's batches.
        return _of_object(saved["body"]) if saved["status_code"] == 200 else None
    if saved.get("choices") is not None:
        if not saved["choices"]:
            return None
        choice = saved["choices"][0]
        text = _of_message(choice["message"]) if choice.get("message") else _joined(choice["text"])
        return ended_by(text, choice.get("finish_reason") or choice.get("stop_reason"))
    if "candidates" in saved or "promptFeedback" in saved:
        first = (saved.get("candidates") or [{}])[0]
        return ended_by(
            _of_message(first.get("content") or {"parts": []}),
            first.get("finishReason") or first.get("finish_reason"),
        )
    if saved.get("object") == "response":  # OpenAI's Responses.
        text = "".join(_of_message(item) for item in saved["output"] if item["type"] == "message")
        return ended_by(text, (saved.get("incomplete_details") or {}).get("reason"))
    if isinstance(saved.get("message"), Mapping):  # Anthropic's batches, Ollama, and one choice by itself.
        inner = _of_object(saved["message"])
        return inner and ended_by(inner, saved.get("finish_reason") or saved.get("done_reason"))
    if key := next((key for key in _CONVERSATION_KEYS if key in saved), None):
        return _of_turns(saved[key])
    return _of_turns([saved])


def _of_turns(turns: Sequence[Mapping[str, Any]]) -> str | None:
    if not any("role" in turn or "from" in turn for turn in turns):
        if not any(block.get("type") in (*_SPOKEN_BLOCKS[1:], "thinking", "reasoning") for block in turns):
            raise KeyError
        return _joined(turns)  # One message's blocks.
    # An earlier turn of the assistant may be a worked example, so only the last turn can be the reply.
    last = next(turn for turn in reversed(turns) if "role" in turn or "from" in turn)
    if str(last.get("role") or last.get("from")).lower() not in _ASSISTANT:
        return None
    return ended_by(_of_message(last), last.get("stop_reason") or last.get("finish_reason"))


def _of_message(message: Mapping[str, Any]) -> str:
    return _joined(
        next((message[key] for key in ("content", "parts", "value", "refusal") if message.get(key)), "")
    )


def _joined(content: Any) -> str:
    """Without thinking, or calls of tools."""
    if isinstance(content, str):
        return content
    blocks = [{"text": block} if isinstance(block, str) else block for block in content]
    aloud = (block for block in blocks if block.get("type") in _SPOKEN_BLOCKS and not block.get("thought"))
    return "".join(block.get("text") or block.get("refusal") or "" for block in aloud)
