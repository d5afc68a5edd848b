"""A vision-language model in this process, through transformers."""

import hashlib
import json
import re
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from unittest.mock import patch

from gstkit.data.frames import count_frames, seconds_of
from gstkit.data.media import sha256_of
from gstkit.errors import InputError
from gstkit.prompts import Prompt
from gstkit.prompts.protocol import seeded
from gstkit.run.backend import MAX_TOKENS, Backend, Reply, RequestFailed

_ADAPTER_CONFIG = "adapter_config.json"
_PROCESSOR_CONFIGS = ("processor_config.json", "preprocessor_config.json")
# Processors that cut a picture into tiles do not do so to video, and 64 tiled frames would fit no context.
_TILING = ("do_image_splitting", "crop_to_patches")
_SMALLER = "Lower --frames or --frame-size"
_SAMPLING = ("temperature", "top_p", "top_k")
_PIXEL_LIMITS = {
    "min_pixels": "shortest_edge",
    "max_pixels": "longest_edge",
}  # As Qwen's processors keep them.
_GATHERING_S = 0.05  # For the other prompts of a batch to arrive.
# Checkpoints of the paper that transformers cannot load as they are named.
_CONVERTED = {
    r"OpenGVLab/InternVL3(_5)?-\w+": "Its makers' conversion for transformers is hf/{}-HF",
    r"Efficient-Large-Model/NVILA-\d+B": "Use hf/{}-hf, with `trust_remote_code=True`",
    r"lmms-lab/LLaVA-OneVision-1\.5-.*": "hf/{} has code of its own, which needs `trust_remote_code=True`",
}


@dataclass
class _Waiting:
    prompt: Prompt
    outcome: Reply | Exception | None = None


class TransformersBackend(Backend):
    """`model` is a Hub id or a folder, of a whole model or of a LoRA adapter."""

    takes_video = True

    def __init__(
        self,
        model: str,
        max_tokens: int = MAX_TOKENS,
        param: Mapping[str, Any] | None = None,
        batch_size: int = 1,
        trust_remote_code: bool = False,
    ) -> None:
        for pattern, advice in _CONVERTED.items():
            if re.fullmatch(pattern, model) and not trust_remote_code:
                raise InputError(f"transformers cannot load {model} by itself. {advice.format(model)}")
        if not all(map(find_spec, ("torch", "transformers", "accelerate"))):
            raise InputError('hf/ models need the extra of that name. In the checkout: pip install ".[hf]"')
        self._given, self._max_tokens, self._param = model, max_tokens, dict(param or {})
        self._sampling = {name: self._param[name] for name in _SAMPLING if name in self._param}
        self._trust = {"trust_remote_code": trust_remote_code}
        self.concurrency = batch_size
        self._waiting: list[_Waiting] = []
        self._busy = threading.Lock()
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

        # Most CPUs have no fast arithmetic in half precision.
        placing = {"device_map": "auto", "dtype": "auto" if torch.accelerator.is_available() else "float32"}
        with _loading(self._source):
            adapter = _file(self._source, _ADAPTER_CONFIG)
            base = json.loads(adapter.read_bytes())["base_model_name_or_path"] if adapter else self._source
            own = any(_file(self._source, name) for name in _PROCESSOR_CONFIGS)
            settings = {name: value for name, value in self._param.items() if name not in _SAMPLING}
            self._processor = load_processor(self._source if own else base, **self._trust, **settings)
            self._model: Any = _model_class(base, **self._trust).from_pretrained(
                base, **self._trust, **placing
            )
            if adapter:
                from peft import PeftModel

                self._model = PeftModel.from_pretrained(self._model, self._source)
        self._model.eval()

    def ask(self, prompt: Prompt) -> Reply:
        """Whichever thread gets the model answers all that are waiting, in one pass."""
        mine = _Waiting(prompt)
        self._waiting.append(mine)
        with self._busy:
            if mine.outcome is None:
                time.sleep(_GATHERING_S if len(self._waiting) < self.concurrency else 0)
                self._answer([self._waiting.pop(0) for _ in range(len(self._waiting))])
        if not isinstance(mine.outcome, Reply):
            raise mine.outcome or RequestFailed("the pass that held this prompt was interrupted")
        return mine.outcome

    def _answer(self, batch: Sequence[_Waiting]) -> None:
        try:
            for each, reply in zip(batch, self._generate([each.prompt for each in batch]), strict=True):
                each.outcome = reply
        except RequestFailed as failure:
            for each in batch:  # One prompt that is too long must not fail the others.
                if len(batch) > 1:
                    self._answer([each])
                else:
                    each.outcome = failure

    def _generate(self, prompts: Sequence[Prompt]) -> list[Reply]:
        import torch

        inputs = model_inputs(self._processor, prompts).to(self._model.device, dtype=self._model.dtype)
        length = inputs["input_ids"].shape[1]
        context = getattr(self._model.config.get_text_config(), "max_position_embeddings", None)
        if context and length >= context:  # It would run, and reply with noise.
            raise RequestFailed(
                f"the prompt has {length:,} tokens and the model reads {context:,}. {_SMALLER}"
            )
        sampling = {"top_k": 0, "top_p": 1.0, **self._sampling} if self._sampling.get("temperature") else {}
        torch.manual_seed(seeded(prompts[0].sample, prompts[0].uid))
        try:
            with torch.inference_mode():
                output = self._model.generate(
                    **inputs,
                    max_new_tokens=self._max_tokens,
                    do_sample=bool(sampling),
                    num_beams=1,
                    **sampling,
                )
        except torch.OutOfMemoryError:
            raise RequestFailed(f"out of memory on a prompt of {length:,} tokens. {_SMALLER}") from None
        return list(
            map(self._reply, output[:, length:].tolist(), inputs["attention_mask"].sum(dim=1).tolist())
        )

    def _reply(self, tokens: list[int], prompt_tokens: int) -> Reply:
        ends = self._model.generation_config.eos_token_id
        end = next(
            (
                n + 1
                for n, token in enumerate(tokens)
                if token in (ends if isinstance(ends, list) else [ends])
            ),
            None,
        )
        text = self._processor.decode(
            tokens[:end], skip_special_tokens=True, clean_up_tokenization_spaces=False
        )
        is_cut = end is None and len(tokens) >= self._max_tokens
        return Reply(text, "length" if is_cut else "stop", prompt_tokens, len(tokens[:end]))


def model_inputs(processor: Any, prompts: Sequence[Prompt]) -> Any:
    """Tiling is named in each call, since a processor's default wins over its image processor's."""
    images = processor.image_processor
    settings = {name: getattr(images, name) for name in _TILING if hasattr(images, name)}
    if videos := [prompt.video for prompt in prompts if prompt.video]:
        if isinstance(getattr(processor, "video_processor", None), _NoVideo | None):
            raise InputError(
                "this model takes video only with torchvision installed, if at all. Give it frames"
            )
        # Qwen3-VL tells the model each frame's time.
        metadata = [
            {
                "total_num_frames": count_frames(v.path),
                "fps": count_frames(v.path) / seconds_of(v.path),
                "frames_indices": v.indices(),
            }
            for v in videos
        ]
        settings |= {"do_sample_frames": False, "video_metadata": metadata}
    return processor.apply_chat_template(
        [prompt.chat_messages() for prompt in prompts],
        add_generation_prompt=True,
        tokenize=True,
        return_dict=True,
        return_tensors="pt",
        processor_kwargs={"padding": True, "padding_side": "left", **settings},
    )


class _NoVideo(dict[str, Any]):
    """Stands in for a video processor, the one part that needs torchvision."""

    num_frames = fps = _auto_class = None


def load_processor(source: str, trust_remote_code: bool = False, **settings: Any) -> Any:
    """A model's processor as a run uses it: tiling off, then `settings` on its image processor."""
    import transformers

    load = partial(transformers.AutoProcessor.from_pretrained, source, trust_remote_code=trust_remote_code)
    if transformers.utils.is_torchvision_available():
        return configured(load(), source, settings)
    with patch.object(transformers.ProcessorMixin, "check_argument_for_proper_class"):
        return configured(load(video_processor=_NoVideo()), source, settings)


def configured(processor: Any, source: str, settings: Mapping[str, Any]) -> Any:
    images = getattr(processor, "image_processor", None)
    if images is None:
        raise InputError(f"{source} takes no pictures. Name a vision-language model")
    for name, value in ({name: False for name in _TILING if hasattr(images, name)} | dict(settings)).items():
        if name in _PIXEL_LIMITS and hasattr(images, "merge_size"):
            images.size[_PIXEL_LIMITS[name]] = value
        elif hasattr(images, name):
            setattr(images, name, value)
        else:
            raise InputError(f"`param=` {name}: the image processor of {source} has no such setting")
    return processor


def _model_class(source: str, trust_remote_code: bool) -> Any:
    """A repository with code of its own names the class that loads it."""
    import transformers

    config = _file(source, "config.json") if trust_remote_code else None
    offered = json.loads(config.read_bytes()).get("auto_map", {}) if config else {}
    names = ("AutoModelForImageTextToText", "AutoModelForCausalLM", "AutoModel")
    return getattr(transformers, next((name for name in names if name in offered), names[0]))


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
