"""A run from start to end: choose the questions, ask those not yet stored, keep the replies."""

import re
import sys
from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from itertools import chain, zip_longest
from os import PathLike
from pathlib import Path
from typing import Any

from tqdm import tqdm

from gstkit.data import DatasetFolder, Question
from gstkit.errors import InputError, quote
from gstkit.run.backend import Backend
from gstkit.run.baselines import PriorBaseline, RandomBaseline
from gstkit.run.dispatch import RETRIES, Dispatcher
from gstkit.run.prompts import VIDEO_SETTINGS, Protocol, prepare_prompts, seeded, text_prompt
from gstkit.run.store import RunRecord, open_store, resumable_replies
from gstkit.tasks import TRAIN, benchmark_of

_LOG_EVERY_S = 10
_OPTIONS = {
    "openai": {"base_url", "api_key_env", "max_tokens", "param", "concurrency", "timeout"},
    "hf": {"max_tokens", "param"},
    "baseline/prior": {"train"},
    "baseline/random": set(),
}


def make_backend(model: str, dataset: DatasetFolder, seed: int = 0, **options: Any) -> Backend:
    """The back end for `openai/NAME`, `hf/NAME`, `baseline/random` or `baseline/prior`."""
    family, _, name = model.partition("/")
    accepted = _OPTIONS.get(model if family == "baseline" else family)
    if accepted is None or not name:
        raise InputError(
            f"unknown model {quote(model)}. Expected openai/NAME, hf/NAME, hf/FOLDER, baseline/random "
            "or baseline/prior"
        )
    options = {option: value for option, value in options.items() if value is not None}
    if unused := sorted(options.keys() - accepted):
        raise InputError(f"--{unused[0].replace('_', '-')} does not apply to {model}")
    if "max_tokens" in accepted:
        options.setdefault("max_tokens", dataset.benchmark.asking.max_tokens)
    if name == "prior" and family == "baseline" and TRAIN not in dataset.benchmark.configs:
        raise InputError(
            f"{dataset.benchmark.name} has no training set to fit {model} on. Use baseline/random"
        )
    if family == "openai":
        from gstkit.run.openai_backend import OpenAIBackend

        return OpenAIBackend(name, **options)
    if family == "hf":
        from gstkit.run.hf_backend import TransformersBackend

        return TransformersBackend(name, **options)
    return RandomBaseline(seed) if name == "random" else PriorBaseline(options.get("train", dataset))


def sample_evenly(questions: Iterable[Question], limit: int, seed: int = 0) -> list[Question]:
    """One from each task in turn. A larger sample holds a smaller, and Local samples match Global ones."""
    by_task: dict[str, list[Question]] = {}
    for question in questions:
        by_task.setdefault(question.task, []).append(question)
    shuffled = [
        sorted(by_task[task], key=lambda question: seeded(seed, question.global_uid or question.uid))
        for task in sorted(by_task)
    ]
    return list(filter(None, chain.from_iterable(zip_longest(*shuffled))))[:limit]


@dataclass(frozen=True)
class Plan:
    backend: Backend
    dataset: DatasetFolder
    protocol: Protocol
    questions: list[Question]
    record: RunRecord
    out: Path

    def pending(self, stored: Mapping[str, object] | None = None) -> list[Question]:
        stored = resumable_replies(self.out, self.record) if stored is None else stored
        return [question for question in self.questions if question.uid not in stored]


def plan_run(
    backend: Backend,
    dataset: DatasetFolder,
    out: str | PathLike[str] | None,
    config: str | None,
    protocol: Protocol,
    limit: int | None,
) -> Plan:
    config, protocol = dataset.config_name(config), protocol.on(dataset.benchmark)
    if limit is not None and limit < 1:
        raise InputError(f"the limit must be 1 or more; got {limit}")
    questions = [replace(question, truth=None) for question in dataset.questions(config)]
    limit = limit if limit is not None and limit < len(questions) else None
    if limit:
        questions = sample_evenly(questions, limit, protocol.seed)
    idle = () if dataset.benchmark.has_video else VIDEO_SETTINGS
    settings = {
        name: value for name, value in asdict(protocol).items() if name not in idle
    } | backend.settings
    record = RunRecord(backend.name, config, dataset.fingerprint, settings, limit, len(questions))
    return Plan(backend, dataset, protocol, questions, record, Path(out or _default_folder(record, protocol)))


def _default_folder(record: RunRecord, protocol: Protocol) -> Path:
    marks = ["blind"] * protocol.blind + ["shuffled"] * protocol.shuffle_frames
    marks += [
        mode.name for mode in benchmark_of(record.config).asking.modes[1:] if mode.name == protocol.mode
    ]
    return Path("runs", re.sub(r"[^\w.-]+", "-", record.model).strip("-."), "-".join([record.config, *marks]))


def carry_out(plan: Plan, retries: int = RETRIES) -> None:
    backend = plan.backend
    with open_store(plan.out, plan.record, sync=not backend.free) as store:
        pending = plan.pending(store.replies)
        if not pending:
            return
        if backend.needs_media:  # A missing file should stop the run before anything is paid for.
            for path in {path for q in pending for path in (q.images if plan.protocol.blind else q.media)}:
                plan.dataset.locate(path)
            # Replies come in waves, so a whole wave of prompts must stand ready.
            prompts = prepare_prompts(plan.dataset, pending, plan.protocol, ahead=2 * backend.concurrency)
        else:
            prompts = (text_prompt(question) for question in pending)
        backend.start()
        total = len(plan.questions)
        pause_s = 0.1 if sys.stderr.isatty() else _LOG_EVERY_S
        bar = tqdm(
            mininterval=pause_s,
            desc=backend.name,
            total=total,
            initial=total - len(pending),
            unit=" questions",
            delay=1,
        )
        with bar, closing(prompts):
            dispatcher = Dispatcher(backend, store, retries, bar.update)
            dispatcher.ask_all(prompts, min(backend.concurrency, len(pending)))


def run_model(
    model: str | Backend,
    dataset: DatasetFolder,
    out: str | PathLike[str] | None = None,
    *,
    config: str | None = None,
    protocol: Protocol | None = None,
    limit: int | None = None,
    retries: int = RETRIES,
    **options: Any,
) -> Path:
    """Ask a model every question that `out` has no reply to, and return that folder.

    `options` are the command's flags for a named model, such as `base_url`, or `train` (a DatasetFolder).
    """
    protocol = protocol or Protocol()
    if options and not isinstance(model, str):
        raise TypeError(f"options are for a named model, not a Backend; got {', '.join(options)}")
    backend = make_backend(model, dataset, protocol.seed, **options) if isinstance(model, str) else model
    plan = plan_run(backend, dataset, out, config, protocol, limit)
    carry_out(plan, retries)
    return plan.out
