"""From a model's name and its settings to a plan: which questions are asked, how, and where replies go."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from gstkit.data import DatasetFolder, Question
from gstkit.errors import InputError, argument, quote
from gstkit.prompts.protocol import WAYS, Protocol
from gstkit.run.backend import Backend
from gstkit.run.backends import BACKENDS, make_backend, published_input
from gstkit.run.costs import Pricing
from gstkit.run.sampling import choose_questions
from gstkit.run.store import RunRecord, resumable_replies, sample_folder
from gstkit.tasks import select_tasks

SAMPLING_TEMPERATURE = 1.0
MOST_SAMPLES = 1000
_MARKED_IN_FULL = {"blind": "blind", "shuffle_frames": "shuffled", "no_bridges": "no-bridges"}


@dataclass(frozen=True)
class RunPlan:
    backend: Backend
    dataset: DatasetFolder
    protocol: Protocol
    questions: list[Question]
    record: RunRecord
    out: Path
    batch: bool = False
    price: tuple[float, float] | None = None
    budget: float | None = None
    shard: tuple[int, int] | None = None  # Which of how many, counted from 1.

    @property
    def samples(self) -> range:
        return range(1, self.record.settings.get("samples", 1) + 1)

    @property
    def pricing(self) -> Pricing:
        return Pricing(self.record.model, self.record.settings.get("base_url"), self.price, self.batch)

    def pending(self, stored: Mapping[str, object] | None = None, sample: int = 1) -> list[Question]:
        stored = resumable_replies(sample_folder(self.out, sample), self.record) if stored is None else stored
        index, count = self.shard or (1, 1)
        # Questions on one video go to one shard, which then decodes it alone.
        own = set(sorted({q.video or q.uid for q in self.questions})[index - 1 :: count])
        return [q for q in self.questions if q.uid not in stored and (q.video or q.uid) in own]


def plan_model(
    model: str | Backend,
    dataset: DatasetFolder,
    out: str | PathLike[str] | None = None,
    *,
    config: str | None = None,
    protocol: Protocol | None = None,
    limit: int | None = None,
    tasks: Sequence[str] | None = None,
    as_published: bool = False,
    samples: int | None = None,
    batch: bool = False,
    price: Sequence[float] | None = None,
    budget: float | None = None,
    shard: str | None = None,
    **options: Any,
) -> RunPlan:
    protocol, param = protocol or Protocol(), dict(options.pop("param", None) or {})
    # A service would bill `n` replies to one request. Each is asked for and kept instead.
    samples = samples or param.get("n", 1)
    param.pop("n", None)
    if not isinstance(samples, int) or not 1 <= samples <= MOST_SAMPLES:
        raise InputError(f"{argument('samples')} must be from 1 to {MOST_SAMPLES:,}; got {quote(samples)}")
    if isinstance(model, str):
        if samples > 1 and model.partition("/")[0] in BACKENDS:
            param.setdefault("temperature", SAMPLING_TEMPERATURE)
        backend = make_backend(model, dataset, protocol.seed, param=param or None, **options)
    elif options or param:
        raise TypeError(f"options are for a named model, not a Backend; got {', '.join([*options, *param])}")
    else:
        backend = model
    if as_published and dataset.benchmark.has_video:
        protocol = replace(protocol, video=published_input(backend.name))
    if batch and not hasattr(backend, "batch_request"):
        raise InputError(f"{argument('batch')} is for openai/ and anthropic/ models")
    more = {"samples": samples} if samples > 1 else {}
    plan = plan_run(backend, dataset, out, config, protocol, limit, tasks, more)
    if budget is not None and not budget >= 0:
        raise InputError(f"{argument('budget')} is in dollars, 0 or more; got {budget}")
    return replace(plan, batch=batch, price=_price(price), budget=budget, shard=_shard(shard))


def plan_run(
    backend: Backend,
    dataset: DatasetFolder,
    out: str | PathLike[str] | None,
    config: str | None,
    protocol: Protocol,
    limit: int | None,
    tasks: Sequence[str] | None = None,
    more: Mapping[str, Any] | None = None,
) -> RunPlan:
    config, protocol = dataset.config_name(config), protocol.for_dataset(dataset)
    if protocol.video == "native" and backend.needs_media and not backend.takes_video:
        raise InputError(
            f"{backend.name} takes no video, only frames. Leave {argument('video', 'native')} out"
        )
    chosen = [task.name for task in select_tasks(tasks, config)] if tasks else None
    seed = protocol.seed if protocol.sample_seed is None else protocol.sample_seed
    questions, limit = choose_questions(
        dataset, config, chosen, limit, seed, keep_truth=bool(protocol.oracle)
    )
    changes = protocol.changes(Protocol().for_dataset(dataset))
    idle = {
        name for name, way in WAYS.items() if way.needs_video and not dataset.benchmark.has_video
    } - changes.keys()
    settings = {name: value for name, value in protocol.as_settings().items() if name not in idle}
    settings |= backend.settings | dict(more or {})
    record = RunRecord(
        backend.name, config, dataset.fingerprint, settings, limit, len(questions), tasks=chosen
    )
    return RunPlan(
        backend, dataset, protocol, questions, record, Path(out or _default_folder(record, changes))
    )


def _default_folder(record: RunRecord, changes: Mapping[str, Any]) -> Path:
    marks = [mark for name, mark in _MARKED_IN_FULL.items() if name in changes]
    marks += [changes[name] for name in ("mode", "video") if name in changes]
    marks += [f"oracle-{changes['oracle']}"] if "oracle" in changes else []
    marks += [f"tasks-{hashlib.sha256(str(record.tasks).encode()).hexdigest()[:6]}"] if record.tasks else []
    return Path("runs", file_name(record.model), "-".join([record.config, *marks]))


def file_name(text: str) -> str:
    return re.sub(r"[^\w.-]+", "-", text).strip("-.")


def _price(price: Sequence[float] | None) -> tuple[float, float] | None:
    if price is not None and not (len(price) == 2 and all(0 <= each < 1e6 for each in price)):
        raise InputError(f"{argument('price')} is two numbers: dollars for a million tokens in, and out")
    return price and (price[0], price[1])  # type: ignore[return-value]


def _shard(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    found = re.fullmatch(r"(\d{1,6})/(\d{1,6})", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise InputError(f"{argument('shard')} is I/N, with I from 1 to N, such as 2/8; got {quote(text)}")
    return int(found[1]), int(found[2])
