"""Generate a dataset folder: GST-Bench, GST-Bench-Local and GST-Train.

The same settings give the same questions, with any number of workers. After an interruption, the same
command takes up the scenes that were finished.
"""

import argparse

from gstkit.cli.arguments import add_plugin, add_tasks, whole_number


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
        help="quick: a few scenes, in a minute or two (the default). full: 50, with the official counts",
    )
    parser.add_argument(
        "--difficulty",
        choices=("standard", "hard", "extreme"),
        default="standard",
        help="default: %(default)s",
    )
    parser.add_argument(
        "--twins",
        action="store_true",
        help="sets of four questions that differ only in their videos, which caps what can be scored blind",
    )
    parser.add_argument("--benchmark", metavar="NAME", help="gst (the default), spacecast or viewspatial")
    parser.add_argument(
        "--worlds",
        nargs="+",
        action="extend",
        metavar="PATH",
        help="your own scenes: glTF files, saved worlds, or folders of them",
    )
    add_tasks(parser)
    add_plugin(parser)
    seeds = parser.add_mutually_exclusive_group()
    seeds.add_argument("--seed", type=whole_number(0), metavar="N", help="default: 0")
    seeds.add_argument(
        "--secret",
        action="store_true",
        help="draw an unguessable seed, and keep the answers in FOLDER-private; implies --twins",
    )
    parser.add_argument(
        "--scenes", type=whole_number(0), metavar="N", help="for evaluation (default: the preset's)"
    )
    parser.add_argument(
        "--train-scenes", type=whole_number(0), metavar="N", help="for training (default: the preset's)"
    )
    parser.add_argument(
        "--train-questions",
        type=whole_number(1, 10**8),
        metavar="N",
        help="a training set of this size, which asks more of each scene and films only the sampled frames",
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

    dataset = gst_bench.build(**{name: value for name, value in vars(args).items() if name != "_command"})
    summary = build_summary(dataset)
    # The dataset at a URL has only a temporary path.
    print(summary.replace(str(dataset.path), args.out, 1) if "://" in args.out else summary)
    if args.secret:
        print(
            f"\nShare {args.out}. Keep {dataset.path} to yourself: it has the answers and the only copy "
            f"of the seed."
        )
