"""Fine-tune a vision-language model on a training set with LoRA, through TRL.

    pip install ".[train]"
    gst-bench export --format trl --frames 16 --validation 0.1
    python examples/lora.py --out runs/lora
    gst-bench run hf/runs/lora --frames 16

For several GPUs, start it with `accelerate launch`.
"""

import argparse
from typing import Any

import torch
from datasets import load_dataset
from peft import LoraConfig
from transformers import AutoModelForImageTextToText, set_seed
from trl import SFTConfig, SFTTrainer

from gstkit.run.hf_backend import load_processor

# The language model's attention and feed-forward layers. The vision encoder stays frozen.
ADAPTED = r"(?!.*(vision|visual|connector)).*\.(q|k|v|o|gate|up|down)_proj"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--model", default="HuggingFaceTB/SmolVLM2-256M-Video-Instruct")
    parser.add_argument("--data", default="exports/trl", help="from `gst-bench export --format trl`")
    parser.add_argument("--out", default="runs/lora", help="for the adapter and its processor")
    parser.add_argument(
        "--steps", type=int, help="default: one epoch. 0 saves the untrained model, to compare"
    )
    parser.add_argument("--batch", type=int, default=8, help="questions a step, on each device")
    parser.add_argument("--learning-rate", type=float, default=2e-4)
    parser.add_argument("--rank", type=int, default=16)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--picture-size", type=int, help="SmolVLM only: 128 or 256 is cheaper than its 512")
    parser.add_argument("--stage", type=int, help="of an export with --stages: train on this one alone")
    parser.add_argument("--resume", action="store_true", help="go on from the last checkpoint in --out")
    return parser.parse_args()


def shrink_pictures(processor: Any, config: Any, pixels: int) -> None:
    """The processor is saved with the adapter, so `gst-bench run` shows pictures at the same size."""
    processor.image_processor.size = processor.image_processor.max_image_size = {"longest_edge": pixels}
    processor.image_seq_len = (pixels // config.vision_config.patch_size // config.scale_factor) ** 2


def main() -> None:
    args = parse_arguments()
    set_seed(args.seed)
    on_gpu = torch.accelerator.is_available()
    model = AutoModelForImageTextToText.from_pretrained(args.model, dtype="bfloat16" if on_gpu else "float32")
    processor = load_processor(args.model)
    if args.picture_size:
        shrink_pictures(processor, model.config, args.picture_size)

    data = load_dataset(args.data)
    if args.stage:
        data = data.filter(lambda stage: stage == args.stage, input_columns="stage")
    trainer = SFTTrainer(
        model,
        processing_class=processor,
        train_dataset=data["train"],
        eval_dataset=data.get("validation"),
        peft_config=LoraConfig(r=args.rank, lora_alpha=2 * args.rank, target_modules=ADAPTED),
        args=SFTConfig(
            args.out,
            num_train_epochs=1,
            max_steps=args.steps or -1,
            per_device_train_batch_size=1,
            per_device_eval_batch_size=1,
            gradient_accumulation_steps=args.batch,
            learning_rate=args.learning_rate,
            max_length=None,  # Truncation would cut into the pictures, or cut off the answer.
            use_cpu=not on_gpu,  # Or several processes would each train alone.
            bf16=on_gpu,
            activation_checkpointing=on_gpu,
            dataloader_pin_memory=on_gpu,
            logging_steps=1,
            save_total_limit=1,
            seed=args.seed,
            report_to="none",
        ),
    )
    if args.steps != 0:
        trainer.train(resume_from_checkpoint=args.resume)
    if "validation" in data:
        trainer.evaluate()
    trainer.save_model()
    trainer.save_state()


if __name__ == "__main__":
    main()
