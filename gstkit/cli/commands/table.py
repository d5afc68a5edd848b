"""Make a paper's table from runs: tasks, competencies and the average, with intervals and the best in bold.

Runs of one model on GST-Bench and on GST-Bench-Local also give the Global and Local table.
"""

import argparse
from pathlib import Path
from typing import Any

from gstkit.cli.runs import add_runs, graded_runs, show_tables
from gstkit.errors import InputError

_SUFFIXES = {".tex": "latex", ".csv": "csv", ".parquet": "parquet"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_runs(parser)
    parser.add_argument(
        "--format",
        choices=("markdown", "latex", "csv", "parquet"),
        help="default: by --out's suffix, or markdown",
    )
    parser.add_argument("--out", type=Path, metavar="FILE", help="default: standard output")
    parser.add_argument(
        "--against", metavar="RUN", help="test each row against this one, by its path or its label"
    )
    parser.add_argument("--published", action="store_true", help="add the published rows, on an official set")
    parser.add_argument(
        "--questions",
        action="store_true",
        help="one row a question instead, with its reply, reading and factors",
    )


def run(args: argparse.Namespace) -> None:
    from gstkit.report.labels import labels_of
    from gstkit.report.tables import question_rows, tables_of

    form = args.format or _SUFFIXES.get(
        args.out.suffix.lower() if args.out else "", "csv" if args.questions else "markdown"
    )
    if form not in (("csv", "parquet") if args.questions else ("markdown", "latex", "csv")) or (
        form == "parquet" and not args.out
    ):
        raise InputError(
            "--questions gives CSV, or Parquet with --out. Any other table is Markdown, LaTeX or CSV"
        )
    runs = graded_runs(args.runs, args.data, args.strict)
    labelled = list(zip(labels_of(runs, args.label), runs, strict=True))
    if args.questions:
        _show_questions(list(question_rows(labelled)), form, args.out)
        return
    by_path = {path.resolve(): label for path, (label, _) in zip(args.runs, labelled, strict=True)}
    against = args.against and by_path.get(Path(args.against).resolve(), args.against)
    show_tables(tables_of(labelled, against, args.published), form, args.out)


def _show_questions(rows: list[dict[str, Any]], form: str, out: Path | None) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    from gstkit.files import replacing, write_atomically
    from gstkit.report.formats import csv_text

    columns = {
        name: [row.get(name) for row in rows] for name in dict.fromkeys(name for row in rows for name in row)
    }
    if form == "parquet" and out:
        with replacing(out) as scratch:
            pq.write_table(pa.table(columns), scratch)
    else:
        text = csv_text([list(columns), *zip(*columns.values(), strict=True)])
        write_atomically(out, text) if out else print(text, end="")
    if out:
        print(f"Wrote {len(rows):,} rows to {out}")
