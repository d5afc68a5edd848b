"""Write the subset of a dataset that people have verified in the Space's review mode.

A question is kept if somebody passed it and nobody failed it. Questions without a verdict are left out.
"""

import argparse
from pathlib import Path

from gstkit.cli.board_arguments import add_board, board_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_board(parser)
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("gst-bench-verified"),
        metavar="FOLDER",
        help="where to write (default: %(default)s)",
    )
    parser.add_argument(
        "--reviewer",
        action="append",
        metavar="NAME",
        help="count only this person's verdicts; may be repeated",
    )


def run(args: argparse.Namespace) -> None:
    from collections import Counter

    from gstkit.board.verified import latest_verdicts, write_verified
    from gstkit.cli.tables import dataset_summary, table

    board = board_of(args)
    verdicts = latest_verdicts(board, args.reviewer or ())
    subset = write_verified(board.dataset, verdicts, args.out)
    given, failed = (
        Counter(v.reviewer for v in verdicts),
        Counter(v.reviewer for v in verdicts if not v.passes),
    )
    rows = [[name, f"{count:,}", f"{failed[name]:,}"] for name, count in given.most_common()]
    print(f"Wrote {dataset_summary(subset)}\n\n{table(['Reviewer', 'Verdicts', 'Failed'], rows)}")
