"""A table of results as LaTeX, Markdown or CSV. Whatever a model is called stays text in each."""

import csv
import io
import re
import textwrap
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from gstkit.data.text import inert


@dataclass(frozen=True)
class Cell:
    value: float | None = None
    interval: tuple[float, float] | None = None
    is_best: bool = False
    form: str = "{:.1f}"

    @property
    def text(self) -> str:
        return "" if self.value is None else self.form.format(self.value)

    @property
    def bounds(self) -> str:
        return "" if self.interval is None else "[{:.1f}, {:.1f}]".format(*self.interval)


@dataclass(frozen=True)
class Column:
    title: str
    group: str = ""


@dataclass(frozen=True)
class Table:
    caption: str
    columns: Sequence[Column]
    sections: dict[str, list[tuple[str, list[Cell]]]]  # Rows by heading: each has a label and its cells.
    notes: Sequence[str] = field(default_factory=list)


def markdown(table: Table) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", " ".join(text.split()))

    def shown(cell: Cell) -> str:
        return " ".join(filter(None, [f"**{cell.text}**" if cell.is_best else cell.text, cell.bounds]))

    rows = [["Model", *(escaped(f"{c.group}: {c.title}" if c.group else c.title) for c in table.columns)]]
    rows.append(["---", *["--:"] * len(table.columns)])
    for heading, own in table.sections.items():
        rows += [[f"*{escaped(heading)}*", *[""] * len(table.columns)]] if heading else []
        rows += [[escaped(label), *map(shown, cells)] for label, cells in own]
    lines = ["| " + " | ".join(row) + " |" for row in rows]
    return (
        "\n".join(
            [escaped(table.caption), "", *lines, "", *(f"- {escaped(note)}" for note in table.notes)]
        ).rstrip()
        + "\n"
    )


_IN_LATEX = {
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
}


def _tex(text: str) -> str:
    """pdfLaTeX has few characters, so accents are dropped, and any other is given by its number."""
    plain = (c for c in unicodedata.normalize("NFKD", " ".join(text.split())) if not unicodedata.combining(c))
    return "".join(_IN_LATEX.get(c, c) if " " <= c <= "~" else f"(U+{ord(c):04X})" for c in plain).replace(
        "--", "-{}-"
    )


def latex(table: Table) -> str:
    def shown(cell: Cell) -> str:
        text = cell.text.replace("-", "$-$").replace("<", "$<$")
        text = rf"\textbf{{{text}}}" if cell.is_best else text
        return stacked([text, rf"\scriptsize{cell.bounds.replace('-', '$-$')}"], "r") if cell.bounds else text

    def stacked(lines: Sequence[str], side: str) -> str:
        """The table is shrunk to the page's width, so whatever is wide makes all of it small."""
        joined = r"\\".join(lines)
        return rf"\begin{{tabular}}[t]{{@{{}}{side}@{{}}}}{joined}\end{{tabular}}" if lines[1:] else joined

    def wrapped(text: str, letters: int, side: str) -> str:
        return stacked([*map(_tex, textwrap.wrap(text, letters, break_long_words=False))], side)

    def line(cells: Iterable[str]) -> str:
        return " & ".join(cells) + r" \\"

    groups, rules, start = [""], [], 2
    for group, own in groupby(table.columns, lambda column: column.group):
        size = len(list(own))
        groups.append(rf"\multicolumn{{{size}}}{{c}}{{{wrapped(group, 10 * size, 'c')}}}")
        rules += [rf"\cmidrule(lr){{{start}-{start + size - 1}}}"] if group else []
        start += size
    titles = (r"\shortstack{" + r"\\".join(map(_tex, c.title.rsplit(" ", 1))) + "}" for c in table.columns)
    body = [line(groups), " ".join(rules)] if rules else []
    body.append(line(["Model", *titles]))
    for heading, rows in table.sections.items():
        body.append(r"\midrule")
        body += (
            [rf"\multicolumn{{{len(table.columns) + 1}}}{{l}}{{\emph{{{_tex(heading)}}}}} \\"]
            if heading
            else []
        )
        body += [line([wrapped(label, 22, "l"), *map(shown, cells)]) for label, cells in rows]
    return "\n".join(
        [
            r"% Needs \usepackage{booktabs} and \usepackage{graphicx}.",
            r"\begin{table*}[t]",
            r"\centering\setlength{\tabcolsep}{3pt}",
            rf"\caption{{{_tex(' '.join([table.caption, *table.notes]))}}}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{l{'r' * len(table.columns)}}}",
            r"\toprule",
            *body,
            r"\bottomrule",
            r"\end{tabular}}",
            r"\end{table*}",
            "",
        ]
    )


def as_csv(table: Table) -> str:
    """In full precision, with each interval's ends in columns of their own."""
    every = [(heading, label, cells) for heading, rows in table.sections.items() for label, cells in rows]
    bounded = [any(cells[place].interval for *_, cells in every) for place in range(len(table.columns))]
    headers = ["model", "source"]
    for column, has_interval in zip(table.columns, bounded, strict=True):
        name = f"{column.group}: {column.title}" if column.group else column.title
        headers += [name, f"{name} low", f"{name} high"] if has_interval else [name]
    rows: list[Sequence[object]] = [headers]
    for heading, label, cells in every:
        figures = (
            [c.value, *(c.interval or (None, None))][: 3 if wide else 1]
            for c, wide in zip(cells, bounded, strict=True)
        )
        rows.append([label, heading or "run", *(figure for own in figures for figure in own)])
    return csv_text(rows)


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([inert(cell) for cell in row] for row in rows)
    return text.getvalue()


FORMATS: dict[str, Callable[[Table], str]] = {"markdown": markdown, "latex": latex, "csv": as_csv}
