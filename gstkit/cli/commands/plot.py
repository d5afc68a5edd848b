"""Draw a paper's figure from runs, at the width of a column.

bars        each competency and the average, with intervals
radar       each task
frames      the average against the number of frames
difficulty  the average on sets of each difficulty
cost        the average against what the run cost
"""

import argparse
from pathlib import Path

from gstkit.cli.runs import add_runs, graded_runs
from gstkit.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_runs(parser)
    parser.add_argument(
        "--kind",
        choices=("bars", "radar", "frames", "difficulty", "cost"),
        default="bars",
        help="default: bars",
    )
    parser.add_argument("--out", type=Path, metavar="FILE", help="a .pdf, .svg or .png (default: KIND.pdf)")
    parser.add_argument("--width", type=float, default=3.3, metavar="INCHES", help="default: %(default)s")


def run(args: argparse.Namespace) -> None:
    from gstkit.files import write_atomically
    from gstkit.report.labels import labels_of
    from gstkit.report.plots import plot
    from gstkit.report.tables import notes_of

    out = args.out or Path(f"{args.kind}.pdf")
    if out.suffix.lower() not in (".pdf", ".svg", ".png"):
        raise InputError(f"--out {out} must end in .pdf, .svg or .png")
    if not 1.5 <= args.width <= 20:
        raise InputError(f"--width is in inches, from 1.5 to 20; got {args.width}")
    runs = graded_runs(args.runs, args.data, args.strict)
    # The runs of one line differ in what its axis shows.
    labels = labels_of(
        runs, args.label, ("frames ",) if args.kind in ("frames", "difficulty", "cost") else ()
    )
    labelled = list(zip(labels, runs, strict=True))
    write_atomically(out, plot(labelled, args.kind, out.suffix.lower()[1:], args.width))
    print(f"Wrote {out}", *(f"Note: {note}" for note in notes_of(labelled)), sep="\n")
