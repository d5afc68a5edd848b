"""The flags that name a leaderboard."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from gstkit.cli.arguments import add_data

if TYPE_CHECKING:
    from gstkit.board import Board


def add_board(parser: argparse.ArgumentParser) -> None:
    add_data(parser)
    parser.add_argument(
        "--board",
        type=Path,
        metavar="FOLDER",
        help="where the leaderboard is stored (default: gst-bench-board, beside the dataset folder)",
    )
    parser.add_argument("--archive", metavar="OWNER/NAME", help="the Hub dataset that keeps a Space's board")


def board_of(args: argparse.Namespace) -> "Board":
    from gstkit.board import open_board

    return open_board(args.data, args.board, args.archive)
