"""Check a dataset folder. It shares the generator's worlds and renderer, but does its own geometry."""

from typing import Any

from gstkit.audit.checks import Audit, Check, audit

__all__ = ["Audit", "Check", "add_checker", "audit"]


def add_checker(task: Any, checker: Any) -> None:
    """Register what checks a task's answers: from a `Witness` and a row, each problem as a sentence."""
    from gstkit.audit.checkers import CHECKERS  # The renderer is slow to load.

    CHECKERS[task] = checker
