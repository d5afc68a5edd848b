"""Check a dataset folder. Shares no code with the generator, and does its own geometry."""

from gstkit.audit.checks import Audit, Check, audit

__all__ = ["Audit", "Check", "audit"]
