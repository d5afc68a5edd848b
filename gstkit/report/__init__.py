"""What a model gets wrong: comparisons, the Global and Local diagnosis, and the HTML report."""

from gstkit.data.counterparts import diagnose_local
from gstkit.report.comparison import Comparison, compare_runs
from gstkit.scoring.diagnosis import Diagnosis

__all__ = ["Comparison", "Diagnosis", "compare_runs", "diagnose_local"]
