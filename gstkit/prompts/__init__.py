"""A row and a protocol become one conversation, with its layouts. Nothing else assembles a prompt."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gstkit.prompts.protocol import Protocol

if TYPE_CHECKING:
    from gstkit.prompts.conversation import Picture, Prompt, Video, make_prompt, prepare_prompts

__all__ = ["Picture", "Prompt", "Protocol", "Video", "make_prompt", "prepare_prompts"]


def __getattr__(name: str) -> Any:
    """`--help` lists the protocol's fields, and must not wait for the libraries that media need."""
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module("gstkit.prompts.conversation"), name)
