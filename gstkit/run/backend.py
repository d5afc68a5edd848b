"""The interface between a run and a model."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from gstkit.scoring.responses import ended_by

if TYPE_CHECKING:
    from gstkit.prompts import Prompt

MAX_TOKENS = 1024  # The published setting.


@dataclass(frozen=True)
class Reply:
    text: str
    finish_reason: str | None = None  # Such as stop, length, refusal or content_filter.
    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int | None = None  # Of the input, those that a prefix cache served.
    served_by: str | None = None  # The exact model, where the server names one.
    remark: str | None = None  # Where the request had to depart from the settings. Shown beside the score.
    reasoning: str | None = None  # Thinking that the server gave apart from the reply. It is never scored.
    reasoning_tokens: int | None = None  # Of the output.
    cost_usd: float | None = None

    def __post_init__(self) -> None:
        """Servers send anything in these fields, and whatever is stored must serve every later command."""
        for name, value in vars(self).items():
            if name.endswith("_tokens"):
                count = str(value).removesuffix(".0")
                value = int(count) if count.isdecimal() and len(count) < 16 else None
            elif name == "cost_usd":
                value = float(value) if isinstance(value, int | float) and 0 <= value < 1e9 else None
            elif name != "text" and not isinstance(value, str):
                value = None
            object.__setattr__(self, name, value)

    @property
    def for_reading(self) -> str:
        return ended_by(self.text, self.finish_reason)


class RequestFailed(Exception):
    """This question got no reply. The run goes on, reports it, and asks it again next time."""


class TryAgain(RequestFailed):
    """The same request may work later. With `wait_s`, the whole run holds back for that long."""

    def __init__(self, cause: str, wait_s: float | None = None) -> None:
        super().__init__(cause)
        self.wait_s = wait_s


class Backend(ABC):
    """Subclass this and write `ask`. Any exception but `RequestFailed` and `TryAgain` stops the run."""

    concurrency = 1  # How many threads may be in `ask` at once.
    needs_media = True  # If not, prompts hold only their text, and no video is decoded.
    takes_video = False  # Whether a prompt may hold a `Video`, where the protocol sends the file itself.
    free = False  # Replies cost nothing to get again, so each need not be forced to disk by itself.

    @property
    def name(self) -> str:
        return type(self).__name__

    @property
    def settings(self) -> dict[str, Any]:
        """Whatever could change a reply, as JSON. It is recorded, and must be the same to resume."""
        return {}

    def start(self) -> None:  # noqa: B027
        """Called before the first question, if there is one: the place to load weights."""

    @abstractmethod
    def ask(self, prompt: "Prompt") -> Reply | str: ...
