"""Put the metric beside a dataset folder that was copied or downloaded without it.

`evaluate.load("gst_metric")` then finds it from the folder that holds both.
"""

import argparse

from gstkit.cli.arguments import add_data


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data(parser)


def run(args: argparse.Namespace) -> None:
    from gstkit.data import open_dataset
    from gstkit.data.metric import install_metric, parent_of

    folder = install_metric(parent_of(open_dataset(args.data).path))
    print(f'Wrote {folder}\nIn {folder.parent}, load it with evaluate.load("{folder.name}")')
