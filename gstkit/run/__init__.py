"""Model back ends, resumable runs, and the one way from replies to a graded result."""

from gstkit.prompts import Picture, Prompt, Protocol, prepare_prompts
from gstkit.run.backend import Backend, Reply, RequestFailed, TryAgain
from gstkit.run.results import GradedRun, grade_run
from gstkit.run.runner import run_model

__all__ = [
    "Backend",
    "GradedRun",
    "Picture",
    "Prompt",
    "Protocol",
    "Reply",
    "RequestFailed",
    "TryAgain",
    "grade_run",
    "prepare_prompts",
    "run_model",
]
