"""Run every check that a folder's data allows."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any

from gstkit.audit import balance, integrity, separation
from gstkit.audit.shortcuts import measure_shortcuts, shortcut_problems
from gstkit.data import DatasetFolder
from gstkit.tasks import BENCH

MOST_PROBLEMS = 20  # Kept for each check. The rest are counted.


@dataclass(frozen=True)
class Check:
    problems: list[str] = field(default_factory=list)
    failures: int = 0
    figures: Any = None
    skipped: str | None = None  # Why it could not run.

    @classmethod
    def of(cls, problems: Iterable[str], figures: Any = None) -> "Check":
        found = list(problems)
        return cls(found[:MOST_PROBLEMS], len(found), figures)


@dataclass(frozen=True)
class Audit:
    checks: dict[str, Check]

    @property
    def ok(self) -> bool:
        return not any(check.failures for check in self.checks.values())

    def as_dict(self) -> dict[str, Any]:
        return {"ok": self.ok, **asdict(self)}


def audit(dataset: DatasetFolder) -> Audit:
    manifest = dataset.manifest
    checks = {"files": Check.of(integrity.file_problems(dataset))}
    if checks["files"].failures:
        return Audit(checks)  # Every other check reads those files.
    checks["rows"] = Check.of(integrity.row_problems(dataset))
    if checks["rows"].failures:
        return Audit(checks)
    checks["separation"] = Check.of(separation.problems(dataset))

    if manifest.answers == "withheld":
        checks["secrecy"] = Check.of(integrity.secrecy_problems(dataset))
        skipped = Check(skipped="the answers are withheld; audit the private half")
        return Audit(checks | dict.fromkeys(("answers", "balance", "shortcuts"), skipped))

    if any((dataset.path / "worlds").glob("*/*")) or "generator" in manifest.origin:
        from gstkit.audit.answers import derive_answers  # The renderer is slow to load.

        checks["answers"] = Check.of(*derive_answers(dataset))
    else:
        checks["answers"] = Check(skipped="imported questions carry no ground truth")

    # Balance and shortcuts are what the generator promises. Of other sets they are only reported.
    promised = manifest.source == "generated"
    figures = balance.measure(dataset)
    checks["balance"] = Check.of(balance.problems(figures) if promised else (), figures)
    if shortcuts := measure_shortcuts(dataset):
        problems = shortcut_problems(shortcuts, manifest.configs[BENCH.name].scenes)
        checks["shortcuts"] = Check.of(problems if promised else (), shortcuts)
    else:
        checks["shortcuts"] = Check(skipped="the solvers need both GST-Train and GST-Bench")
    return Audit(checks)
