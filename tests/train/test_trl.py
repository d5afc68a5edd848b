"""TRL's own trainers, on an export, with SmolVLM2."""

import json
import math
import runpy
import sys
from pathlib import Path

import pytest

from gstkit.train import export, gst_reward

pytestmark = pytest.mark.heavy

SMOL = "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"
EXAMPLE = Path(__file__).parents[2] / "examples/lora.py"


@pytest.fixture(scope="module")
def exported(imported, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trl")
    export(imported, "trl", folder, config="GST-Bench", frames=2, validation=0.3)
    (folder / "test").rename(folder / "train")
    held = folder / "validation/metadata.jsonl"
    held.write_text("".join(held.read_text().splitlines(keepends=True)[:2]))  # Each takes a second.
    return folder


def test_the_example_trains_an_adapter_that_run_evaluates(exported, imported, tmp_path, monkeypatch, cli):
    from safetensors.torch import load_file

    flags = f"--steps 2 --batch 1 --picture-size 64 --data {exported} --out {tmp_path / 'lora'}"
    monkeypatch.setattr(sys, "argv", ["lora.py", *flags.split()])
    runpy.run_path(str(EXAMPLE), run_name="__main__")
    history = json.loads((tmp_path / "lora/trainer_state.json").read_text())["log_history"]
    assert all(0 < step["loss"] < math.inf for step in history[:2])
    assert 0 < history[-1]["eval_loss"] < math.inf
    weights = load_file(tmp_path / "lora/adapter_model.safetensors")
    assert all("text_model" in name for name in weights)
    assert all(weight.any() for name, weight in weights.items() if "lora_B" in name), "they start at zero"

    where = "--data", imported.path, "--out", tmp_path / "run"
    result = cli("run", f"hf/{tmp_path / 'lora'}", *where, "--frames", 2, "--limit", 2, "--max-tokens", 4)
    assert result.status == 0, result.err
    replies = [json.loads(line) for line in (tmp_path / "run/predictions.jsonl").read_text().splitlines()]
    assert len(replies) == 2
    assert all(reply["input_tokens"] < 64 for reply in replies), "a picture is as small as in training"


def test_the_grpo_example_takes_steps(exported, tmp_path, monkeypatch):
    flags = f"--steps 2 --replies 2 --max-tokens 2 --picture-size 64 --data {exported} --out {tmp_path}"
    monkeypatch.setattr(sys, "argv", ["grpo.py", *flags.split()])
    monkeypatch.syspath_prepend(EXAMPLE.parent)
    runpy.run_path(str(EXAMPLE.with_name("grpo.py")), run_name="__main__")
    steps = json.loads((tmp_path / "trainer_state.json").read_text())["log_history"][:2]
    assert [0 <= step["rewards/gst_reward/mean"] <= 1 for step in steps] == [True, True]


def test_grpo_calls_the_reward_with_the_exports_columns(exported, tmp_path):
    from datasets import load_dataset
    from transformers import AutoModelForImageTextToText
    from trl import GRPOConfig, GRPOTrainer

    from gstkit.run.hf_backend import load_processor

    model = AutoModelForImageTextToText.from_pretrained(SMOL, dtype="float32").requires_grad_(False)
    model.lm_head.requires_grad_(True)
    processor = load_processor(SMOL)
    runpy.run_path(str(EXAMPLE))["shrink_pictures"](processor, model.config, 64)
    rows = load_dataset(str(exported), split="train", cache_dir=str(tmp_path / "cache"))
    row = rows.select([list(rows["task"]).index("Global_Structure_Understanding_Trajectory_Selection")])
    # Whatever the model would say, its one token is the right letter.
    [letter] = processor.tokenizer.encode(row[0]["answer"], add_special_tokens=False)
    settings = GRPOConfig(
        str(tmp_path),
        max_steps=1,
        per_device_train_batch_size=2,
        num_generations=2,
        max_completion_length=1,
        generation_kwargs={"sequence_bias": [[[letter], 100.0]]},
        use_cpu=True,
        bf16=False,
        activation_checkpointing=False,
        logging_steps=1,
        save_strategy="no",
        report_to="none",
    )
    trainer = GRPOTrainer(model, gst_reward, settings, train_dataset=row, processing_class=processor)
    trainer.train()
    assert trainer.state.log_history[0]["rewards/gst_reward/mean"] == 1
