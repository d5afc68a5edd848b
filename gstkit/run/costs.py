"""Tokens and money: an estimate before a run, and each reply's cost during it. Prices are genai-prices'."""

import math
import threading
from dataclasses import dataclass, replace
from typing import Any

from gstkit.data.frames import seconds_of
from gstkit.errors import InputError, argument
from gstkit.prompts import Picture, Prompt, Video
from gstkit.run.backend import Reply

BATCH_SHARE = 0.5
_PROVIDERS = {"openai": "openai", "anthropic": "anthropic", "gemini": "google"}
_CHARACTERS_A_TOKEN = 4
_GEMINI_PICTURE, _GEMINI_VIDEO_SECOND = 258, 263


@dataclass(frozen=True)
class Pricing:
    model: str  # With its family, as in openai/gpt-5.
    address: str | None = None
    own: tuple[float, float] | None = (
        None  # Dollars for a million tokens in, and out, where the user states them.
    )
    batch: bool = False

    def usd(
        self, input_tokens: int | None, output_tokens: int | None, cached_tokens: int | None = 0
    ) -> float | None:
        """None where the tokens or the price are not known."""
        if input_tokens is None or output_tokens is None:
            return None
        if self.own:
            whole: float | None = (self.own[0] * input_tokens + self.own[1] * output_tokens) / 1e6
        else:
            whole = self._listed(input_tokens, output_tokens, min(cached_tokens or 0, input_tokens))
        return whole and whole * (BATCH_SHARE if self.batch else 1)

    def _listed(self, input_tokens: int, output_tokens: int, cached_tokens: int) -> float | None:
        """At the price of the service at this address.

        An unknown address is taken for a proxy of the maker's.
        """
        family, _, name = self.model.partition("/")
        if family not in _PROVIDERS:
            return None
        from genai_prices import Usage, calc_price

        usage = Usage(input_tokens=input_tokens, cache_read_tokens=cached_tokens, output_tokens=output_tokens)
        sellers: list[dict[str, Any]] = [
            {"provider_api_url": self.address or ""},
            {"provider_id": _PROVIDERS[family]},
        ]
        for seller in sellers:
            try:
                return float(calc_price(usage, name, **seller).total_price)
            except (LookupError, ValueError):
                continue
        return None


class Purse:
    """What a run has spent. Requests that are in flight when the budget is reached are still paid for."""

    def __init__(self, pricing: Pricing, budget_usd: float | None, spent_usd: float = 0) -> None:
        if budget_usd is not None and pricing.usd(1, 1) is None:
            raise InputError(
                f"no price is known for {pricing.model}, so no budget can hold. "
                f"State it with {argument('price')}"
            )
        self.pricing, self.budget_usd, self.spent_usd = pricing, budget_usd, spent_usd
        self._lock = threading.Lock()

    @property
    def is_empty(self) -> bool:
        return self.budget_usd is not None and self.spent_usd >= self.budget_usd

    def paid(self, reply: Reply) -> Reply:
        cost_usd = self.pricing.usd(reply.input_tokens, reply.output_tokens, reply.cached_tokens)
        with self._lock:
            # Where a server counts no tokens, the budget could be passed unseen.
            self.spent_usd += cost_usd or (
                math.inf if cost_usd is None and self.budget_usd is not None else 0
            )
        return reply if cost_usd is None else replace(reply, cost_usd=cost_usd)


def estimated_tokens(prompt: Prompt, model: str) -> int:
    """By each maker's documented rule for pictures. Models of one maker differ, so this is rough."""
    parts = [prompt.system or "", *prompt.parts]
    return sum(_tokens(part, model.partition("/")[0]) for part in parts)


def _tokens(part: str | Picture | Video, family: str) -> int:
    if isinstance(part, str):
        return math.ceil(len(part) / _CHARACTERS_A_TOKEN)
    if isinstance(part, Video):
        if family == "gemini":
            return math.ceil(seconds_of(part.path) * _GEMINI_VIDEO_SECOND)
        return sum(_tokens(frame, family) for frame in part.frames())
    width, height = part.size
    if family == "anthropic":
        return math.ceil(width * height / 750)
    if family == "gemini":
        return _GEMINI_PICTURE * math.ceil(width / 768) * math.ceil(height / 768)
    return 85 + 170 * math.ceil(width / 512) * math.ceil(height / 512)
