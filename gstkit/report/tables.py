"""The tables of a paper: scores by task, Global against Local, and one row for each question."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from gstkit.errors import InputError, argument, name_some, quote
from gstkit.registry import PublishedTable
from gstkit.report.comparison import diagnose_runs
from gstkit.report.formats import Cell, Column, Table
from gstkit.run import GradedRun
from gstkit.scoring import Estimate, difference
from gstkit.scoring.significance import holm, paired_p_value
from gstkit.scoring.wording import blind_sentence, title_of
from gstkit.tasks import BENCH, CONFIGS, LOCAL, LOCAL_SETS

Labelled = Sequence[tuple[str, GradedRun]]


def tables_of(runs: Labelled, against: str | None = None, published: bool = False) -> list[Table]:
    """One for each config of each dataset. Scores on different sets never share a table."""
    if against is not None and against not in dict(runs):
        raise InputError(
            f"{argument('against')} is {quote(against)}, but the rows are {name_some(list(dict(runs)), 30)}"
        )
    groups: dict[tuple[str, str], list[tuple[str, GradedRun]]] = {}
    for label, run in runs:
        groups.setdefault((run.dataset.fingerprint, run.config), []).append((label, run))
    tables = []
    for (fingerprint, config), own in groups.items():
        on_global = dict(groups.get((fingerprint, BENCH.name), ())) if config == LOCAL.name else {}
        if pairs := [(label, on_global[label], run) for label, run in own if label in on_global]:
            tables.append(local_table(pairs, published))
        if len(pairs) < len(own):
            tables.append(main_table(own, against, published))
    return tables


def main_table(runs: Labelled, against: str | None = None, published: bool = False) -> Table:
    first = runs[0][1]
    tasks = [
        task for task in CONFIGS[first.config].tasks if any(task.name in run.scores.tasks for _, run in runs)
    ]
    competencies = list(dict.fromkeys(task.competency for task in tasks))
    columns = [Column(task.title, title_of(task.competency)) for task in tasks]
    columns += [*(Column(title_of(name), "Competency") for name in competencies), Column("Average")]
    rows = []
    for label, run in runs:
        scores = run.scores
        cells = [replace(_cell(scores.tasks.get(task.name)), interval=None) for task in tasks]
        cells += [_cell(scores.competencies.get(name)) for name in competencies]
        rows.append((label, [*cells, _cell(None if scores.withheld else scores.average)]))
    # A row on other questions, or with the layout given away, does not compete.
    asked = [[grade.status != "skipped" for grade in run.grades] for _, run in runs]
    competes = [
        own == max(asked, key=sum) and not run.provenance.is_oracle
        for own, (_, run) in zip(asked, runs, strict=True)
    ]
    sections = {"": _with_best(rows, competes)}
    notes = [blind_sentence(first.scores.ceiling, first.scores.shortcut), *notes_of(runs)]
    if against in dict(runs) and len(runs) > 1:
        columns += [Column("Difference", f"Against {against}"), Column("p", f"Against {against}")]
        for (_, cells), tested in zip(sections[""], _tested(runs, dict(runs)[against]), strict=True):
            cells += tested
        notes.append(
            "p is from a paired test that swaps whole scenes, "
            f"with Holm's correction for {len(runs) - 1} tests."
        )
    if published:
        table = _published(first)
        figures = (
            [*(row.tasks.get(t.name) for t in tasks), *[None] * len(competencies), row.average]
            for row in table.rows()
        )
        padded = ([*map(Cell, own), *[Cell()] * (len(columns) - len(own))] for own in figures)
        sections[f"Published by {table.credit}"] = list(
            zip((row.model for row in table.rows()), padded, strict=True)
        )
    return Table(_caption(first, first.config), columns, sections, notes)


def local_table(pairs: Sequence[tuple[str, GradedRun, GradedRun]], published: bool = False) -> Table:
    settings = ("Global", "Local-Video", "Local-Image")
    quantities = [tasks[0].title.partition(" (")[0] for tasks in LOCAL_SETS]
    rows, notes = (
        [],
        ["Global scores are on the questions that have Local counterparts, where the set links them."],
    )
    for label, on_global, on_local in pairs:
        diagnosis = diagnose_runs(on_global, on_local)
        found = {
            row.title: (row.global_, row.local_video.score, row.local_image.score) for row in diagnosis.rows
        }
        rows.append((label, [_cell(each) for name in quantities for each in found.get(name, (None,) * 3)]))
        notes += [f"{label} fails at {diagnosis.verdict}."] if diagnosis.verdict else []
    sections = {"": _with_best(rows, [not run.provenance.is_oracle for _, run, _ in pairs])}
    if published:
        table = _published(pairs[0][2])
        sections[f"Published by {table.credit}"] = [
            (row.model, [Cell(row.tasks[task.name]) for tasks in LOCAL_SETS for task in tasks])
            for row in table.rows()
        ]
    columns = [Column(setting, name) for name in quantities for setting in settings]
    notes += notes_of([(label, run) for label, _, run in pairs])
    return Table(_caption(pairs[0][1], "Global against Local"), columns, sections, notes)


def question_rows(runs: Labelled) -> Iterator[dict[str, Any]]:
    """One for each question that counts, of each run."""
    for label, run in runs:
        for question, grade, reply in zip(
            run.dataset.questions(run.config), run.grades, run.replies, strict=True
        ):
            if grade.status != "skipped":
                read = grade.prediction
                yield {
                    "run": label,
                    "config": run.config,
                    "uid": question.uid,
                    "scene": question.scene,
                    "task": question.task,
                    "competency": grade.task.competency,
                    "answer": question.answer,
                    "reply": reply and reply.text.encode(errors="replace").decode(),
                    "finish_reason": reply and reply.finish_reason,
                    "status": grade.status,
                    "reading": None
                    if read is None
                    else "{:g} {:g}".format(*read)
                    if isinstance(read, tuple)
                    else str(read),
                    "reason": grade.reason,
                    "score": float(grade.score),
                    **{name: float(value) for name, value in (question.factors or {}).items()},
                }


def _cell(estimate: Estimate | None) -> Cell:
    return Cell(estimate.score, estimate.interval) if estimate else Cell()


def _with_best(rows: list[tuple[str, list[Cell]]], competes: Sequence[bool]) -> list[tuple[str, list[Cell]]]:
    """Cells that print alike are bold alike."""
    rivals = [cells for (_, cells), can in zip(rows, competes, strict=True) if can]
    for column in range(len(rows[0][1])) if len(rivals) > 1 else ():
        best = max(
            (cells[column] for cells in rivals), key=lambda cell: -1 if cell.value is None else cell.value
        )
        for cells in rivals:
            cells[column] = replace(
                cells[column], is_best=bool(best.text) and cells[column].text == best.text
            )
    return rows


def _tested(runs: Labelled, base: GradedRun) -> list[list[Cell]]:
    raw = [None if run is base else paired_p_value(run.grades, base.grades) for _, run in runs]
    corrected = iter(holm([p for p in raw if p is not None]))
    cells = []
    for (_, run), p in zip(runs, raw, strict=True):
        if p is None:
            cells.append([Cell(), Cell()])
            continue
        gap, p = difference(_shared(run, base), _shared(base, run)).average, next(corrected)
        cells.append(
            [Cell(gap.score, gap.interval, form="{:+.1f}"), Cell(p, form="<0.001" if p < 0.001 else "{:.3f}")]
        )
    return cells


def _shared(run: GradedRun, other: GradedRun) -> list[Any]:
    return [a for a, b in zip(run.grades, other.grades, strict=True) if "skipped" not in (a.status, b.status)]


def _published(run: GradedRun) -> PublishedTable:
    table, manifest = CONFIGS[run.config].published, run.dataset.manifest
    if table is None or manifest.source != "official" or manifest.verified:
        raise InputError(
            f"published scores belong to the whole official set, and {run.dataset.path} is another. "
            f"Leave {argument('published')} out"
        )
    return table


def _caption(run: GradedRun, what: str) -> str:
    return (
        f"{what}, on the {run.dataset.manifest.source} set {run.dataset.fingerprint}. "
        "Scores are from 0 to 100, with 95% intervals over scenes."
    )


def notes_of(runs: Labelled) -> list[str]:
    """Each once, with the rows that it concerns unless it concerns all."""
    concerned: dict[str, list[str]] = {}
    for label, run in runs:
        given = [f"Input: {run.provenance.input}."] if run.provenance.input else []
        for note in (*given, *run.scores.notes):
            concerned.setdefault(note, []).append(label)
    return [
        note if len(own) == len(runs) else f"{', '.join(dict.fromkeys(own))}: {note}"
        for note, own in concerned.items()
    ]
