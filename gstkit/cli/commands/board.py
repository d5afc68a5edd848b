"""List a leaderboard, hide, rename or pair entries, or score every entry again.

A running server sees these changes at once. For a Space on the Hub, name its archive with --archive: it
sees a change within 15 minutes, and scores every entry again whenever it starts.
"""

import argparse
import json

from gstkit.cli.arguments import add_config, add_json
from gstkit.cli.board_arguments import add_board, board_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--hide", metavar="ID", help="take an entry off the board; its replies are kept")
    action.add_argument("--show", metavar="ID", help="put a hidden entry back")
    action.add_argument("--rename", nargs=2, metavar=("ID", "NAME"), help="give an entry another name")
    action.add_argument(
        "--pair", nargs=2, metavar=("ID", "LOCAL_ID"), help="join two entries for the diagnosis"
    )
    action.add_argument("--rescore", action="store_true", help="score every entry again from its replies")
    parser.add_argument(
        "--exact", action="store_true", help="on a secret set, list the scores that the page holds back"
    )
    add_board(parser)
    add_config(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> None:
    from gstkit.board import Board
    from gstkit.board.visitors import human_baseline
    from gstkit.cli.tables import average_cells, table
    from gstkit.scoring.gaps import VERDICT_SCENES

    board = board_of(args)
    if args.exact:
        board = Board(board.dataset, board.store, board.archive, exact=True)
    config, done = args.config, []
    if args.hide or args.show:
        entry = board.hide(args.hide or args.show, hidden=bool(args.hide))
        config = config or entry.submission.config
    if args.rename:
        renamed = board.rename(*args.rename)
        config = config or renamed.submission.config
    if args.pair:
        board.pair(*args.pair)
    if args.rescore:
        changes = [before.scores != after.scores for before, after in board.rescore()]
        done = [f"Entries scored again: {len(changes):,}. Changed: {sum(changes):,}."]
    config = board.dataset.config_name(config)
    standings, humans, ids = board.standings(config), human_baseline(board, config), board.hidden()
    hidden = [e for e in board.entries().values() if e.id in ids and e.submission.config == config]
    if args.json:
        listing = {
            "config": config,
            "fingerprint": board.dataset.fingerprint,
            "entries": [{"rank": s.rank, **s.entry.as_dict()} for s in standings],
            "hidden": [entry.as_dict() for entry in hidden],
            "human": humans and {"visitors": humans.visitors, **humans.scores.as_dict()},
        }
        print(json.dumps(listing, indent=2))
        return
    listed = [(s.entry, s.rank or ("unranked" if s.entry.complete else "incomplete")) for s in standings] + [
        (entry, "hidden") for entry in hidden
    ]
    rows = [[e.model.name, rank, *average_cells(e.scores), e.id] for e, rank in listed]
    if board.dataset.manifest.configs[config].scenes < VERDICT_SCENES and not board.is_laddered:
        done.append(f"With fewer than {VERDICT_SCENES} scenes no difference is significant, and all tie.")
    done += board.dataset.caveats + (standings[0].entry.scores.notes if standings else ())
    if humans:
        done.append(
            f"Human baseline: {average_cells(humans.scores)[0]}. Answers: {humans.scores.average.n:,}. "
            f"Visitors: {humans.visitors:,}. Tasks: {len(humans.scores.tasks)}."
        )
    body = table(["Model", "Rank", "Average", "95% interval", "Entry"], rows) if rows else "No entries yet."
    print(
        f"{config} (fingerprint {board.dataset.fingerprint})",
        body,
        "\n".join(dict.fromkeys(done)),
        sep="\n\n",
    )
