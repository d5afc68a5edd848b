"""Real models: SmolVLM2 in this process, and SmolVLM behind `transformers serve`."""

import json
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download
from PIL import Image

from gstkit.errors import InputError
from gstkit.prompts.media import jpeg
from gstkit.run import Picture, Prompt, RequestFailed
from gstkit.run.hf_backend import TransformersBackend, load_processor
from gstkit.tasks import GLOBAL_TASKS

pytestmark = pytest.mark.heavy

SMOL = "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"
SERVED = "HuggingFaceTB/SmolVLM-256M-Instruct"  # Its processor loads without torchvision.


def colour_prompt(colour):
    picture = Picture(jpeg(Image.new("RGB", (64, 64), colour)), "image/jpeg", colour)
    return Prompt("u", GLOBAL_TASKS[0], (picture, "What colour is this? Answer in one word."))


def started(source, **options):
    backend = TransformersBackend(str(source), 6, **options)
    backend.start()
    return backend


def test_a_real_model_sees_each_picture_of_a_batch_and_a_prompt_past_its_context_fails():
    backend = started(SMOL, batch_size=2)
    passes, generate = [], backend._model.generate
    backend._model.generate = lambda **inputs: passes.append(len(inputs["input_ids"])) or generate(**inputs)
    longer = colour_prompt("blue")
    with ThreadPoolExecutor(2) as pool:
        reply, other = pool.map(
            backend.ask, [colour_prompt("red"), replace(longer, parts=("Look at this.", *longer.parts))]
        )
    assert (passes, "blue" in other.text.lower(), other.input_tokens > reply.input_tokens) == (
        [2],
        True,
        True,
    )
    assert ("red" in reply.text.lower(), reply.finish_reason) == (True, "stop")
    assert 64 < reply.input_tokens < 128, "one picture is 64 tokens when it is not tiled"
    with pytest.raises(RequestFailed, match="the model reads 8,192"):
        backend.ask(replace(longer, parts=(" so" * 8150, *longer.parts)))  # The picture takes it over.


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    """The folder of a whole model: SmolVLM2's design and processor, with tiny random weights."""
    import torch
    from transformers import AutoConfig, AutoModelForImageTextToText

    config = AutoConfig.from_pretrained(SMOL)
    config.text_config.num_hidden_layers = config.vision_config.num_hidden_layers = 1
    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("tuned")
    AutoModelForImageTextToText.from_config(config).save_pretrained(folder)
    load_processor(SMOL).save_pretrained(folder)
    return folder


def test_a_lora_folder_changes_the_reply_and_training_it_again_is_noticed(tuned, tmp_path, cli, imported):
    from peft import LoraConfig, get_peft_model
    from transformers import AutoModelForImageTextToText

    def train():
        lora = LoraConfig(target_modules=["down_proj"], init_lora_weights=False, lora_alpha=512)
        get_peft_model(AutoModelForImageTextToText.from_pretrained(tuned), lora).save_pretrained(
            tmp_path / "lora"
        )

    train()
    plain, adapted = (started(folder).ask(colour_prompt("red")) for folder in (tuned, tmp_path / "lora"))
    assert (plain.finish_reason, plain.output_tokens) == ("length", 6)
    assert plain.text != adapted.text
    flags = "--data", imported.path, "--out", tmp_path / "run", "--frames", 1, "--limit", 1, "--max-tokens", 2
    assert cli("run", f"hf/{tmp_path / 'lora'}", *flags).status == 0
    train()
    assert "revision was" in cli("run", f"hf/{tmp_path / 'lora'}", *flags).err


def test_a_folder_that_is_no_model_is_explained(tmp_path):
    with pytest.raises(InputError, match="cannot load"):
        started(tmp_path)


def test_a_real_openai_compatible_server_answers_a_run(cli, imported, tmp_path):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    # A copy with tiling off, which would make each picture cost thirteen.
    load_processor(SERVED).save_pretrained(folder := tmp_path / "model")
    for name in ("config.json", "generation_config.json", "model.safetensors"):
        (folder / name).symlink_to(hf_hub_download(SERVED, name))
    program = Path(sys.executable).with_name("transformers")
    arguments = "serve", folder, "--host", "127.0.0.1", "--port", str(port), "--dtype", "float32"
    with subprocess.Popen([program, *arguments]) as server:
        try:
            for _ in range(600):
                assert server.poll() is None
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.3)
            flags = "--data", imported.path, "--config", "GST-Bench-Local", "--limit", 1, "--frames", 1
            flags += "--base-url", f"http://127.0.0.1:{port}/v1", "--max-tokens", 8
            result = cli("run", f"openai/{folder}", *flags, "--out", tmp_path / "run")
            wrong = cli("run", "openai/other", *flags, "--out", tmp_path / "wrong")
        finally:
            server.kill()
    assert result.status == 0, result.err
    row = json.loads((tmp_path / "run/predictions.jsonl").read_text())
    assert row["prediction"].strip()
    assert 128 < row["input_tokens"] < 256, "a frame and a view, at 64 tokens each"
    assert "does not serve 'other'" in wrong.err
