"""Score a file of predictions, with intervals.

The file has a `uid` and a `prediction` for each question: JSON Lines, JSON, CSV, TSV or Parquet. A run's
folder works too, and so do each benchmark's official results. A missing prediction scores 0.
"""

import argparse
import json
from pathlib import Path

from gstkit.cli.arguments import add_data, add_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("predictions", type=Path, metavar="PREDICTIONS", help="a file or a folder")
    add_data(parser)
    parser.add_argument("--config", metavar="NAME", help="the config (default: the one that the uids are in)")
    parser.add_argument("--strict", action="store_true", help="read replies as the official scorer does")
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    from dataclasses import replace

    from gstkit.cli.tables import scores_table
    from gstkit.data import open_dataset, read_predictions
    from gstkit.scoring import summarise

    dataset = open_dataset(args.data)
    config = args.config and dataset.config_name(args.config)
    predictions = read_predictions(args.predictions)
    config = config or dataset.config_for(predictions)
    scores = summarise(dataset.grade(predictions, config, strict=args.strict))
    scores = replace(scores, notes=scores.notes + dataset.caveats)
    source = dataset.manifest.source
    if args.json:
        context = {
            "config": config,
            "source": source,
            "fingerprint": dataset.fingerprint,
            "strict": args.strict,
        }
        print(json.dumps(scores.as_dict() | context, indent=2))
    else:
        reading = "strict" if args.strict else "default"
        print(
            f"{config} ({source}, fingerprint {dataset.fingerprint}), {reading} "
            f"reading\n\n{scores_table(scores)}"
        )
