"""What a model gets wrong: the Global and Local diagnosis, and the HTML report."""

from gstkit.report.diagnosis import Diagnosis, diagnose_local

__all__ = ["Diagnosis", "diagnose_local"]
