"""What sets a run apart from a complete one under its benchmark's protocol."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from gstkit.data import DatasetFolder
from gstkit.errors import quote
from gstkit.prompts import Protocol
from gstkit.run.backend import Reply
from gstkit.run.store import RunRecord
from gstkit.scoring.summary import Provenance

# These say where or what a model is, or which questions are taken. Any other setting is a departure.
_NEUTRAL = ("seed", "sample_seed", "base_url", "revision", "trust_remote_code", "fitted_on", "constants")
_TOKEN_LIMITS = ("max_tokens", "max_completion_tokens")
_SERVICES = ("openai/", "anthropic/", "gemini/")
_ENDINGS = {
    "length": "Replies cut off by the limit on tokens: {:,}. A reasoning model needs a larger --max-tokens.",
    "refusal": "Replies in which the model refused: {:,}.",
    "content_filter": "Replies stopped by the provider's filter: {:,}.",
}


def provenance_of(record: RunRecord, dataset: DatasetFolder) -> Provenance:
    usual = vars(Protocol().for_dataset(dataset)) | {"temperature": 0}
    usual |= dict.fromkeys(_TOKEN_LIMITS, dataset.benchmark.asking.max_tokens)
    settings = {name: value for name, value in record.settings.items() if name not in _NEUTRAL}
    departures = [_named(name, value) for name, value in settings.items() if value != usual.get(name)]
    if record.model.startswith(_SERVICES):  # A parameter that was taken out of the request is not recorded.
        if "temperature" not in settings:
            departures.append("the server's own temperature")
        if settings.keys().isdisjoint(_TOKEN_LIMITS):
            departures.append("the server's own limit on tokens")
    return Provenance(
        record.model, record.planned if record.limit else None, tuple(departures), _input_of(record, dataset)
    )


def protocol_of(record: RunRecord) -> Protocol:
    return Protocol().given(record.settings)


def _input_of(record: RunRecord, dataset: DatasetFolder) -> str | None:
    """What the model was shown of the scene."""
    protocol = protocol_of(record)
    if _is_baseline(record) or protocol.blind:
        return "no video" if dataset.benchmark.has_video else "no pictures"
    if not dataset.benchmark.has_video:
        return "pictures"
    forms = {"native": "the video itself", "labelled": f"{protocol.frames} labelled frames"}
    return forms.get(protocol.video, f"{protocol.frames} frames")


def _named(setting: str, value: Any) -> str:
    name = setting.replace("_", " ")
    if value is True:
        return name
    is_a_word = isinstance(value, str) and value.replace("-", "_").isidentifier()
    return f"{name} {value if is_a_word else quote(value, 60)}"


def provenance_notes(provenance: Provenance, questions: int) -> Iterator[str]:
    if provenance.sample:
        yield f"This is a sample of {provenance.sample:,} of the {questions:,} questions, even across tasks."
    if provenance.is_oracle:
        yield "The model was given the true layout, so this score is never ranked."
    if provenance.departures:
        yield f"Departures from the default protocol: {', '.join(provenance.departures)}."


def run_notes(record: RunRecord, replies: Sequence[Reply], dataset: DatasetFolder) -> Iterator[str]:
    if (owed := record.planned - len(replies)) > 0:
        yield (
            f"INCOMPLETE: {owed:,} of {record.planned:,} questions have no reply (failed requests: "
            f"{len(record.failures):,}). They are left out, not scored as wrong. "
            "Run the command again to ask them."
        )
    questions = sum(dataset.manifest.configs[record.config].tasks.values())
    yield from provenance_notes(provenance_of(record, dataset), questions)
    if dataset.manifest.source == "official" and dataset.benchmark.asking.modes and not _is_baseline(record):
        yield "The prompts have the official layout, with instructions in gst-bench's own words."
    endings = Counter(reply.finish_reason for reply in replies)
    yield from (text.format(endings[reason]) for reason, text in _ENDINGS.items() if endings[reason])
    if empty := sum(not reply.text.strip() for reply in replies):
        yield f"Empty replies: {empty:,}."
    yield from sorted({reply.remark for reply in replies if reply.remark})
    if len(models := sorted({reply.served_by for reply in replies if reply.served_by})) > 1:
        yield f"The replies came from more than one model: {', '.join(map(repr, models))}."


def _is_baseline(record: RunRecord) -> bool:
    return record.model.startswith("baseline/")
