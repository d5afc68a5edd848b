"""Generate a dataset folder: GST-Bench, GST-Bench-Local and GST-Train.

The same settings give the same questions, with any number of workers. After an interruption, the same
command takes up the scenes that were finished.
"""

import argparse

from gstkit.cli.arguments import whole_number


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        default="gst-bench",
        metavar="FOLDER",
        help="a folder, or an fsspec URL such as s3://BUCKET/FOLDER (default: %(default)s)",
    )
    parser.add_argument(
        "--preset",
        choices=("quick", "full"),
        default="quick",
        help="quick: 4 small scenes, in about a minute (the default). full: 50, with the official counts",
    )
    parser.add_argument(
        "--difficulty",
        choices=("standard", "hard", "extreme"),
        default="standard",
        help="default: %(default)s",
    )
    seeds = parser.add_mutually_exclusive_group()
    seeds.add_argument("--seed", type=whole_number(0), metavar="N", help="default: 0")
    seeds.add_argument(
        "--secret",
        action="store_true",
        help="draw an unguessable seed, and keep the answers in FOLDER-private",
    )
    parser.add_argument(
        "--scenes", type=whole_number(0), metavar="N", help="for evaluation (default: the preset's)"
    )
    parser.add_argument(
        "--train-scenes", type=whole_number(0), metavar="N", help="for GST-Train (quick: 2, full: 30)"
    )
    parser.add_argument(
        "--workers", type=whole_number(1, 1024), metavar="N", help="processes (default: one a core)"
    )
    parser.add_argument(
        "--ray",
        metavar="ADDRESS",
        help="run the scenes on a Ray cluster (HOST:PORT or auto), at most --workers at once",
    )


def run(args: argparse.Namespace) -> None:
    import gst_bench
    from gstkit.cli.tables import build_summary

    dataset = gst_bench.build(
        args.out,
        preset=args.preset,
        difficulty=args.difficulty,
        seed=args.seed,
        secret=args.secret,
        scenes=args.scenes,
        train_scenes=args.train_scenes,
        workers=args.workers,
        ray=args.ray,
    )
    summary = build_summary(dataset)
    # The dataset at a URL has only a temporary path.
    print(summary.replace(str(dataset.path), args.out, 1) if "://" in args.out else summary)
    if args.secret:
        print(
            f"\nShare {args.out}. Keep {dataset.path} to yourself: it has the answers and the only copy "
            f"of the seed."
        )
