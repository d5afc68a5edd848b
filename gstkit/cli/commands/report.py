"""Write one HTML file that shows what a model gets wrong.

RUN is a run's folder, or any file of predictions that `score` reads. The file holds its own pictures and
needs no network.
"""

import argparse
from pathlib import Path

from gstkit.cli.arguments import add_data


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="RUN", help="a run's folder, or a file of predictions")
    add_data(parser)
    parser.add_argument(
        "--local",
        type=Path,
        metavar="RUN",
        help="the same model on GST-Bench-Local, which adds the diagnosis",
    )
    parser.add_argument("--out", type=Path, metavar="FILE", help="default: report.html in RUN, or beside it")
    parser.add_argument("--strict", action="store_true", help="read replies as the official scorer does")


def run(args: argparse.Namespace) -> None:
    from gstkit.data import open_dataset
    from gstkit.errors import InputError
    from gstkit.files import write_atomically
    from gstkit.report.page import report_html
    from gstkit.run import grade_run

    out = args.out or (
        args.run / "report.html" if args.run.is_dir() else args.run.with_suffix(".report.html")
    )
    if out.is_dir() or out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--out {out} is not an HTML file. Give a name that ends in .html")
    dataset = open_dataset(args.data)
    graded, local = (path and grade_run(path, dataset, strict=args.strict) for path in (args.run, args.local))
    write_atomically(out, report_html(graded, local))
    print(f"Wrote {out} ({out.stat().st_size / 1e6:.1f} MB)")
