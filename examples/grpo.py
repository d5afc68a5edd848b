"""Train with GRPO, with the scorer as the reward.

gst-bench export --format trl --frames 16 --reasoning
accelerate launch examples/grpo.py --out runs/grpo
"""

import argparse

import torch
from datasets import load_dataset
from lora import ADAPTED, shrink_pictures
from peft import LoraConfig
from transformers import AutoModelForImageTextToText
from trl import GRPOConfig, GRPOTrainer

from gstkit.run.hf_backend import load_processor
from gstkit.train.rewards import reward_for


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--model", default="HuggingFaceTB/SmolVLM2-256M-Video-Instruct")
    parser.add_argument("--data", default="exports/trl", help="from `gst-bench export --format trl`")
    parser.add_argument("--out", default="runs/grpo")
    parser.add_argument("--steps", type=int, default=-1, help="default: one epoch")
    parser.add_argument("--replies", type=int, default=8, help="to each question")
    parser.add_argument("--max-tokens", type=int, default=512, help="of a reply")
    parser.add_argument("--picture-size", type=int, help="SmolVLM only: 128 or 256 is cheaper than its 512")
    args = parser.parse_args()

    on_gpu = torch.accelerator.is_available()
    model = AutoModelForImageTextToText.from_pretrained(args.model, dtype="bfloat16" if on_gpu else "float32")
    processor = load_processor(args.model)
    if args.picture_size:
        shrink_pictures(processor, model.config, args.picture_size)
    trainer = GRPOTrainer(
        model,
        reward_funcs=reward_for(processor),
        processing_class=processor,
        train_dataset=load_dataset(args.data, split="train").remove_columns("completion"),
        peft_config=LoraConfig(r=16, lora_alpha=32, target_modules=ADAPTED),
        args=GRPOConfig(
            args.out,
            num_train_epochs=1,
            max_steps=args.steps,
            per_device_train_batch_size=args.replies,
            num_generations=args.replies,
            max_completion_length=args.max_tokens,
            use_cpu=not on_gpu,  # Or several processes would each train alone.
            bf16=on_gpu,
            dataloader_pin_memory=on_gpu,
            logging_steps=1,
            report_to="none",
        ),
    )
    trainer.train()
    trainer.save_model()
    trainer.save_state()


if __name__ == "__main__":
    main()
