"""Flags and output that the commands over several runs share."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gstkit.report.formats import Table
    from gstkit.run import GradedRun


def add_runs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "runs", nargs="+", type=Path, metavar="RUN", help="runs' folders, or files of predictions"
    )
    parser.add_argument(
        "--data",
        type=Path,
        action="append",
        metavar="FOLDER",
        help="a dataset folder; may be repeated (default: those in this folder)",
    )
    parser.add_argument(
        "--label",
        action="append",
        help="a run's name; give one for each (default: what differs between them)",
    )
    parser.add_argument("--strict", action="store_true", help="read replies as the official scorer does")


def graded_runs(paths: Sequence[Path], folders: Sequence[Path] | None, strict: bool) -> "list[GradedRun]":
    from gstkit.data import open_dataset
    from gstkit.data.folder import datasets_in
    from gstkit.run.results import dataset_of, grade_run

    datasets = list(map(open_dataset, folders or ())) or datasets_in(Path()) or [open_dataset()]
    return [
        grade_run(path, dataset_of(path, datasets) if datasets[1:] else datasets[0], strict=strict)
        for path in paths
    ]


def show_tables(tables: "Sequence[Table]", form: str, out: Path | None) -> None:
    """CSV has no place for notes, so they go to standard error."""
    from gstkit.files import write_atomically
    from gstkit.report.formats import FORMATS

    text = "\n".join(map(FORMATS[form], tables)).encode(errors="replace").decode()
    if out:
        write_atomically(out, text)
    print(f"Wrote {out}\n" if out else text, end="")
    for note in (note for table in tables for note in (table.caption, *table.notes) if form == "csv"):
        print(f"Note: {note}", file=sys.stderr)
