"""Names for runs that stand side by side: whatever differs between them."""

from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

from gstkit.errors import InputError, argument
from gstkit.run import GradedRun


def labels_of(
    runs: Sequence[GradedRun], given: Sequence[str] | None = None, without: Collection[str] = ()
) -> list[str]:
    """Runs on different configs may share a label. `without` names departures that an axis shows already."""
    if given:
        if len(given) != len(runs):
            raise InputError(
                f"there are {len(runs)} runs, and {argument('label')} is given {len(given)} times. "
                "Give one each"
            )
        return list(given)
    own = [[d for d in run.provenance.departures if not d.startswith(tuple(without))] for run in runs]
    models = [_model(run) for run in runs]
    shared = set.intersection(*map(set, own))
    seeds = [run.record and run.record.settings.get("seed") for run in runs]
    labels = []
    for model, departures, seed in zip(models, own, seeds, strict=True):
        marks = [departure for departure in departures if departure not in shared]
        has_rivals = any(
            m == model and d == departures and s != seed for m, d, s in zip(models, own, seeds, strict=True)
        )
        marks += [f"seed {seed}"] * has_rivals
        labels.append(f"{model} ({', '.join(marks)})" if marks else model)
    if without:
        return labels
    seen: Counter[tuple[str, str, str]] = Counter()
    for place, run in enumerate(runs):
        seen[key := (labels[place], run.config, run.dataset.fingerprint)] += 1
        labels[place] += f" [{seen[key]}]" if seen[key] > 1 else ""
    return labels


def _model(run: GradedRun) -> str:
    model = run.provenance.model
    if model is None:
        path = Path(run.name)
        return path.resolve().parent.name if path.stem == "predictions" else path.stem
    return model if model.startswith("baseline/") else model.partition("/")[2] or model
