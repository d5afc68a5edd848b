"""A vision-language model in this process, through transformers."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from unittest.mock import patch

from gstkit.data.media import sha256_of
from gstkit.errors import InputError
from gstkit.prompts import Prompt
from gstkit.run.backend import MAX_TOKENS, Backend, Reply, RequestFailed

_ADAPTER_CONFIG = "adapter_config.json"
_PROCESSOR_CONFIGS = ("processor_config.json", "preprocessor_config.json")
# Processors that cut a picture into tiles do not do so to video, and 64 tiled frames would fit no context.
_TILING = ("do_image_splitting", "crop_to_patches")
_SMALLER = "Lower `frames=` or `frame_size=`"


class TransformersBackend(Backend):
    """`model` is a Hub id or a folder, of a whole model or of a LoRA adapter. Frames go in as images."""

    def __init__(
        self, model: str, max_tokens: int = MAX_TOKENS, param: Mapping[str, Any] | None = None
    ) -> None:
        if not all(map(find_spec, ("torch", "transformers", "accelerate"))):
            raise InputError('hf/ models need the extra of that name. In the checkout: pip install ".[hf]"')
        self._given, self._max_tokens, self._param = model, max_tokens, dict(param or {})
        self._source = str(Path(model).expanduser()) if model.startswith("~") else model

    @property
    def name(self) -> str:
        return f"hf/{self._given}"

    @cached_property
    def _revision(self) -> str:
        """A Hub commit or a digest of the folder, so that a model trained again is not taken for the old."""
        if Path(self._source).is_dir():
            files = [f for f in Path(self._source).iterdir() if f.suffix in (".safetensors", ".bin", ".json")]
            return hashlib.sha256("".join(map(sha256_of, sorted(files))).encode()).hexdigest()[:16]
        with _loading(self._source):
            config = _file(self._source, "config.json") or _file(self._source, _ADAPTER_CONFIG)
            if config is None:
                raise OSError("it has no config.json, or the Hub cannot be reached")
        return config.parent.name

    @property
    def settings(self) -> dict[str, Any]:
        return {"revision": self._revision, "max_tokens": self._max_tokens, **self._param}

    def start(self) -> None:
        import torch
        from transformers import AutoModelForImageTextToText

        # Most CPUs have no fast arithmetic in half precision.
        placing = {"device_map": "auto", "dtype": "auto" if torch.accelerator.is_available() else "float32"}
        with _loading(self._source):
            adapter = _file(self._source, _ADAPTER_CONFIG)
            base = json.loads(adapter.read_bytes())["base_model_name_or_path"] if adapter else self._source
            own = any(_file(self._source, name) for name in _PROCESSOR_CONFIGS)
            self._processor = load_processor(self._source if own else base, **self._param)
            self._model: Any = AutoModelForImageTextToText.from_pretrained(base, **placing)
            if adapter:
                from peft import PeftModel

                self._model = PeftModel.from_pretrained(self._model, self._source)
        self._model.eval()

    def ask(self, prompt: Prompt) -> Reply:
        import torch

        inputs = self._processor.apply_chat_template(
            prompt.chat_messages(),
            add_generation_prompt=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
        ).to(self._model.device, dtype=self._model.dtype)
        length = inputs["input_ids"].shape[1]
        context = getattr(self._model.config.get_text_config(), "max_position_embeddings", None)
        if context and length >= context:  # It would run, and reply with noise.
            raise RequestFailed(
                f"the prompt has {length:,} tokens and the model reads {context:,}. {_SMALLER}"
            )
        try:
            with torch.inference_mode():
                output = self._model.generate(
                    **inputs, max_new_tokens=self._max_tokens, do_sample=False, num_beams=1
                )
        except torch.OutOfMemoryError:
            raise RequestFailed(f"out of memory on a prompt of {length:,} tokens. {_SMALLER}") from None
        tokens = output[0, length:].tolist()
        ends = self._model.generation_config.eos_token_id
        ended = len(tokens) < self._max_tokens or tokens[-1] in (ends if isinstance(ends, list) else [ends])
        text = self._processor.decode(tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False)
        return Reply(text, "stop" if ended else "length", length, len(tokens))


class _NoVideo(dict[str, Any]):
    """Stands in for a video processor, the one part that needs torchvision. Frames go in as images."""

    num_frames = fps = _auto_class = None


def load_processor(source: str, **settings: Any) -> Any:
    """A model's processor as a run uses it: tiling off, then `settings` on its image processor."""
    import transformers

    if transformers.utils.is_torchvision_available():
        processor = transformers.AutoProcessor.from_pretrained(source)
    else:
        with patch.object(transformers.ProcessorMixin, "check_argument_for_proper_class"):
            processor = transformers.AutoProcessor.from_pretrained(source, video_processor=_NoVideo())
    images = getattr(processor, "image_processor", None)
    if images is None:
        raise InputError(f"{source} takes no pictures. Name a vision-language model")
    for name, value in ({name: False for name in _TILING if hasattr(images, name)} | settings).items():
        if not hasattr(images, name):
            raise InputError(f"`param=` {name}: the image processor of {source} has no such setting")
        setattr(images, name, value)
    return processor


def _file(source: str, name: str) -> Path | None:
    """One small file of a folder or a Hub repository, if it has it."""
    from huggingface_hub import errors, hf_hub_download

    if Path(source).is_dir():
        return Path(source, name) if Path(source, name).is_file() else None
    try:
        return Path(hf_hub_download(source, name))
    except errors.EntryNotFoundError:
        return None


@contextmanager
def _loading(source: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # transformers, peft and the Hub's client each have errors of their own.
        cause = " ".join(str(error).split())[:400]
        raise InputError(
            f"cannot load {source} ({cause}). Expected a folder or a Hub id of a vision-language model; "
            "for a gated one, run `hf auth login`"
        ) from error
