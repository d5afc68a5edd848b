"""Serve the Space: the leaderboard, the questions, and submissions.

A secret set is scored from its private half, and its answers stay on the server.
"""

import argparse

from gstkit.cli.arguments import whole_number
from gstkit.cli.board_arguments import add_board, board_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_board(parser)
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    parser.add_argument(
        "--port", type=whole_number(1, 65535), metavar="N", help="default: 7860, or the next free"
    )
    parser.add_argument(
        "--daily-limit",
        type=whole_number(0),
        metavar="N",
        help="submissions for each user and day (default: 3 on a secret set, else no limit)",
    )


def run(args: argparse.Namespace) -> None:
    board = board_of(args)

    from gst_space import serve

    serve(board, args.host, args.port, daily_limit=args.daily_limit)
