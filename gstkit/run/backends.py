"""The table of back ends, and of the input that each family of models was published with."""

import json
import re
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from gstkit.data import DatasetFolder
from gstkit.errors import InputError, argument, quote
from gstkit.run.backend import Backend
from gstkit.run.baselines import BASELINES


@dataclass(frozen=True)
class Row:
    backend: str  # module:class. It is loaded when it is used.
    options: tuple[str, ...]
    extra: str | None = None


_OF_A_SERVICE = ("base_url", "api_key_env", "max_tokens", "param", "concurrency", "timeout")
BACKENDS = {
    "openai": Row("openai_backend:OpenAIBackend", _OF_A_SERVICE),
    "anthropic": Row("anthropic_backend:AnthropicBackend", _OF_A_SERVICE, "anthropic"),
    "gemini": Row("gemini_backend:GeminiBackend", _OF_A_SERVICE, "gemini"),
    "hf": Row(
        "hf_backend:TransformersBackend", ("max_tokens", "param", "batch_size", "trust_remote_code"), "hf"
    ),
}
# From `load_data/model_configs` in GST-Bench's repository.
PUBLISHED_INPUTS = {
    "gpt": "frames",
    "internvl": "labelled",
    "gemini|seed|doubao|qwen3.?vl|cosmos|llava.?(onevision|ov)|nvila": "native",
}


def make_backend(model: str, dataset: DatasetFolder, seed: int = 0, **options: Any) -> Backend:
    family, _, name = model.partition("/")
    options = {option: value for option, value in options.items() if value is not None}
    if model in BASELINES:
        _check_options(model, options, BASELINES[model].options)
        return BASELINES[model].make(dataset, seed, **options)
    if family not in BACKENDS or not name:
        known = [*(f"{each}/NAME" for each in BACKENDS), *BASELINES]
        raise InputError(f"unknown model {quote(model)}. Expected {', '.join(known[:-1])} or {known[-1]}")
    row = BACKENDS[family]
    _check_options(model, options, row.options)
    module, _, kind = row.backend.partition(":")
    try:
        backend = getattr(import_module(f"gstkit.run.{module}"), kind)
    except ImportError:
        raise InputError(
            f'{family}/ models need an extra. In the checkout: pip install ".[{row.extra}]"'
        ) from None
    return backend(name, **{"max_tokens": dataset.benchmark.asking.max_tokens} | options)


def _check_options(model: str, options: dict[str, Any], accepted: tuple[str, ...]) -> None:
    if unused := sorted(options.keys() - set(accepted)):
        raise InputError(f"{argument(unused[0])} does not apply to {model}")
    try:
        json.dumps(options.get("param"), allow_nan=False, ensure_ascii=False).encode()
    except (ValueError, TypeError, RecursionError):
        raise InputError(
            f"{argument('param')} must be JSON, with no NaN or Infinity; got {quote(options['param'])}"
        ) from None


def published_input(model: str) -> str:
    """The `video` setting with which this model's family was scored in GST-Bench's paper."""
    for pattern, video in PUBLISHED_INPUTS.items():
        if re.search(pattern, model, re.IGNORECASE):
            return video
    raise InputError(
        f"GST-Bench's code has no input for the family of {quote(model)}. Choose one with {argument('video')}"
    )
