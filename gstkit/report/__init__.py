"""What a model gets wrong: comparisons, the Global and Local diagnosis, and the HTML report."""

from gstkit.report.comparison import Comparison, compare_runs
from gstkit.report.diagnosis import Diagnosis, diagnose_local

__all__ = ["Comparison", "Diagnosis", "compare_runs", "diagnose_local"]
