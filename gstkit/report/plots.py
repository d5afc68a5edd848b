"""A paper's figures. Each series has its own marker or hatching, so that none needs colour."""

import io
import math
import textwrap
from collections.abc import Callable, Sequence
from itertools import cycle
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from gstkit.errors import InputError
from gstkit.report.tables import Labelled
from gstkit.run import GradedRun
from gstkit.scoring import Estimate
from gstkit.scoring.wording import title_of
from gstkit.tasks import TASKS

COLUMN_INCHES = 3.3
_STYLE = {
    "font.size": 7,
    "pdf.fonttype": 42,
    "svg.hashsalt": "gst-bench",
    "text.parse_math": False,
    "hatch.linewidth": 0.4,
}
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#999999")  # Okabe and Ito's.
_MARKERS, _DASHES, _HATCHES = "os^Dv<>PX*", ("-", "--", ":", "-."), ("", "/////", ".....", "xxxxx", "-----")
_DIFFICULTIES = ("standard", "hard", "extreme")


def _frames(run: GradedRun) -> float | None:
    settings = run.record.settings if run.record else {}
    return None if settings.get("blind") or settings.get("video") == "native" else settings.get("frames")


def _difficulty(run: GradedRun) -> float | None:
    level = run.dataset.manifest.origin.get("difficulty")
    return _DIFFICULTIES.index(level) if level in _DIFFICULTIES else None


AXES: dict[str, tuple[str, Callable[[GradedRun], float | None]]] = {
    "frames": ("Frames of each video", _frames),
    "difficulty": ("Difficulty", _difficulty),
    "cost": (
        "Dollars for 1,000 questions",
        lambda run: run.cost_usd and 1000 * run.cost_usd / run.scores.average.n,
    ),
}
FIGURES = ("bars", "radar", *AXES)


def plot(runs: Labelled, kind: str, file_format: str, width_inches: float = COLUMN_INCHES) -> bytes:
    if len({run.config for _, run in runs}) > 1:
        raise InputError(
            "these runs are on different configs, whose scores share no axis. Plot each config's apart"
        )
    if kind != "difficulty" and len({run.dataset.fingerprint for _, run in runs}) > 1:
        raise InputError(
            "these runs are on different sets. Only the plot against difficulty can show them together"
        )
    if withheld := [label for label, run in runs if run.scores.withheld and kind != "radar"]:
        raise InputError(
            f"{withheld[0]} has no average, as it lacks some predictions. Finish it, or plot a radar"
        )
    with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
        legend_inches = 0.14 * len(dict(runs))
        figure = Figure(
            (width_inches, (1 if kind == "radar" else 0.62) * min(width_inches, 4.5) + legend_inches),
            layout="constrained",
        )
        axes = figure.add_subplot(polar=kind == "radar")
        handles = (
            _against(axes, runs, kind) if kind in AXES else {"bars": _bars, "radar": _radar}[kind](axes, runs)
        )
        names = [textwrap.fill(label, int(17 * width_inches)) for label in handles]
        figure.legend(list(handles.values()), names, loc="outside lower center", frameon=False)
        if kind == "radar":  # The layout leaves too little room for the label at the top.
            figure.suptitle(" ")
        content = io.BytesIO()
        undated = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}.get(file_format)
        figure.savefig(content, format=file_format, dpi=300, metadata=undated)
    return content.getvalue()


def _errors(estimates: Sequence[Estimate | None]) -> np.ndarray:
    spans = [
        (e.score - e.interval[0], e.interval[1] - e.score) if e and e.interval else (math.nan,) * 2
        for e in estimates
    ]
    return np.clip(np.transpose(spans), 0, None)


def _scores(estimates: Sequence[Estimate | None]) -> list[float]:
    return [estimate.score if estimate else math.nan for estimate in estimates]


def _frame(axes: Any, runs: Labelled) -> dict[str, Any]:
    axes.set(ylabel="Score", ylim=(0, 102))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", linewidth=0.3)
    axes.set_axisbelow(True)
    ceilings = [run.scores.ceiling.average for _, run in runs if run.scores.ceiling]
    if len(ceilings) < len(runs):
        return {}
    return {
        "Blind ceiling of the average": axes.axhline(
            max(ceilings), color="black", linewidth=0.7, linestyle=(0, (1, 2))
        )
    }


def _bars(axes: Any, runs: Labelled) -> dict[str, Any]:
    groups = list(dict.fromkeys(name for _, run in runs for name in run.scores.competencies))
    width, handles = 0.8 / len(runs), {}
    for place, ((label, run), colour, hatch) in enumerate(zip(runs, cycle(_COLOURS), cycle(_HATCHES))):
        estimates = [*map(run.scores.competencies.get, groups), run.scores.average]
        middles = np.arange(len(estimates)) - 0.4 + width * (place + 0.5)
        look = {
            "color": colour,
            "hatch": hatch,
            "edgecolor": "black",
            "linewidth": 0.4,
            "error_kw": {"linewidth": 0.7},
        }
        handles[label] = axes.bar(middles, _scores(estimates), width, yerr=_errors(estimates), **look)
    axes.set_xticks(
        range(len(groups) + 1), [*(textwrap.fill(title_of(name), 12) for name in groups), "Average"]
    )
    return handles | _frame(axes, runs)


def _radar(axes: Any, runs: Labelled) -> dict[str, Any]:
    tasks = list(dict.fromkeys(name for _, run in runs for name in run.scores.tasks))
    if len(tasks) < 3:
        raise InputError("a radar needs three tasks or more. Plot bars")
    angles, handles = np.linspace(0, 2 * math.pi, len(tasks) + 1), {}
    for (label, run), look in zip(runs, _looks(), strict=False):
        [handles[label]] = axes.plot(
            angles, _scores([run.scores.tasks.get(name) for name in (*tasks, tasks[0])]), **look
        )
    axes.set(
        ylim=(0, 100),
        yticks=(25, 50, 75),
        theta_zero_location="N",
        theta_direction=-1,
        rlabel_position=180 / len(tasks),
    )
    axes.set_xticks(angles[:-1], [textwrap.fill(TASKS[name].title, 11) for name in tasks], fontsize=6)
    axes.tick_params(axis="x", pad=7)
    axes.tick_params(axis="y", labelsize=5)
    axes.grid(linewidth=0.3)
    return handles


def _against(axes: Any, runs: Labelled, kind: str) -> dict[str, Any]:
    title, measure = AXES[kind]
    series: dict[str, list[tuple[float, Estimate]]] = {}
    for label, run in runs:
        if (x := measure(run)) is None or (kind == "cost" and not x):
            raise InputError(f"{label} has no {kind} to plot against. Leave that run out")
        series.setdefault(label, []).append((x, run.scores.average))
    handles = {}
    for (label, points), look in zip(series.items(), _looks(), strict=False):
        xs, estimates = zip(*sorted(points, key=lambda point: point[0]), strict=True)
        handles[label] = axes.errorbar(
            xs, _scores(estimates), _errors(estimates), capsize=1.5, elinewidth=0.6, **look
        )
    axes.set(xlabel=title, xscale="linear" if kind == "difficulty" else "log")
    if kind == "cost":  # Matplotlib's own labels on this scale are formulas, which `_STYLE` turns off.
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter(NullFormatter())
    else:
        ticks = sorted({x for points in series.values() for x, _ in points})
        axes.set_xticks(ticks, [_DIFFICULTIES[int(x)] if kind == "difficulty" else f"{x:g}" for x in ticks])
        axes.minorticks_off()
    return handles | _frame(axes, runs)


def _looks() -> Any:
    looks = zip(cycle(_COLOURS), cycle(_MARKERS), cycle(_DASHES))
    return ({"color": c, "marker": m, "linestyle": d, "markersize": 3, "linewidth": 1} for c, m, d in looks)
