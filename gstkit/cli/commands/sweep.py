"""Run a grid of models, configs and settings from a TOML file, and end in its table.

  data = "gst-bench"                       # or a list of folders
  models = ["baseline/random", { name = "openai/gpt-5", max_tokens = 16000 }]
  configs = ["GST-Bench", "GST-Bench-Local"]

  [settings]                               # the flags of `gst-bench run`; a list is an axis of the grid
  frames = [16, 64]
  limit = 96

The same command resumes the whole grid. The exit status is 1 while any question lacks a reply.
"""

import argparse
import sys
from pathlib import Path

from gstkit.cli.runs import show_tables
from gstkit.errors import InputError, with_flags


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument(
        "--format", choices=("markdown", "latex", "csv"), default="markdown", help="default: markdown"
    )
    parser.add_argument("--out", type=Path, metavar="FILE", help="of the table (default: standard output)")
    parser.add_argument(
        "--dry-run", action="store_true", help="list the runs with their estimates, and send nothing"
    )


def run(args: argparse.Namespace) -> int:
    from gstkit.cli.tables import table
    from gstkit.report.labels import labels_of
    from gstkit.report.tables import tables_of
    from gstkit.run import grade_run
    from gstkit.run.dry_run import preview
    from gstkit.run.runner import carry_out
    from gstkit.run.store import read_replies
    from gstkit.run.sweep import plan_sweep

    plans = plan_sweep(args.file)
    if args.dry_run:
        rows = [
            [
                plan.out,
                f"{found['requests']:,}",
                f"{found['input_tokens']:,}",
                "${:,.2f} to ${:,.2f}".format(*found["cost_usd"]) if found["cost_usd"] else "",
            ]
            for plan, found in zip(plans, map(preview, plans), strict=True)
        ]
        print(table(["Run", "Requests", "Tokens in", "Cost"], rows))
        return 0
    for number, plan in enumerate(plans, 1):
        print(f"Run {number} of {len(plans)}: {plan.out}", file=sys.stderr)
        try:
            carry_out(plan)
        except InputError as error:  # One model's fault does not stop the others.
            print(f"gst-bench: {plan.record.model}: {with_flags(str(error))}", file=sys.stderr)
    scorable = [
        plan for plan in plans if read_replies(plan.out) and plan.dataset.manifest.answers != "withheld"
    ]
    if runs := [grade_run(plan.out, plan.dataset) for plan in scorable]:
        show_tables(tables_of(list(zip(labels_of(runs), runs, strict=True))), args.format, args.out)
    unfinished = [plan.out for plan in plans if any(plan.pending(sample=sample) for sample in plan.samples)]
    for folder in unfinished:
        print(f"gst-bench: {folder} is not finished. Run the command again", file=sys.stderr)
    return int(bool(unfinished))
