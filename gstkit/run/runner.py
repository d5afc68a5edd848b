"""A run from start to end: choose the questions, ask those not yet stored, keep the replies."""

import re
import sys
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from tqdm import tqdm

from gstkit.data import DatasetFolder, Question
from gstkit.errors import InputError, argument, quote
from gstkit.prompts.conversation import prepare_prompts, text_prompt
from gstkit.prompts.protocol import WAYS, Protocol
from gstkit.run.backend import Backend
from gstkit.run.baselines import PriorBaseline, RandomBaseline
from gstkit.run.departures import provenance_of
from gstkit.run.dispatch import RETRIES, Dispatcher
from gstkit.run.sampling import choose_questions
from gstkit.run.store import RunRecord, open_store, resumable_replies
from gstkit.tasks import TRAIN, benchmark_of, select_tasks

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
        raise InputError(f"{argument(unused[0])} does not apply to {model}")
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
    tasks: Sequence[str] | None = None,
) -> Plan:
    config, protocol = dataset.config_name(config), protocol.for_dataset(dataset)
    chosen = [task.name for task in select_tasks(tasks, config)] if tasks else None
    questions, limit = choose_questions(dataset, config, chosen, limit, protocol.seed)
    applies = {name: dataset.benchmark.has_video or not way.needs_video for name, way in WAYS.items()}
    settings = {name: value for name, value in protocol.as_settings().items() if applies[name]}
    record = RunRecord(
        backend.name,
        config,
        dataset.fingerprint,
        settings | backend.settings,
        limit,
        len(questions),
        tasks=chosen,
    )
    return Plan(backend, dataset, protocol, questions, record, Path(out or _default_folder(record, protocol)))


def _default_folder(record: RunRecord, protocol: Protocol) -> Path:
    marks = ["blind"] * protocol.blind + ["shuffled"] * protocol.shuffle_frames
    marks += [
        mode.name for mode in benchmark_of(record.config).asking.modes[1:] if mode.name == protocol.mode
    ]
    marks += [f"{len(record.tasks)}-tasks"] if record.tasks else []
    return Path("runs", re.sub(r"[^\w.-]+", "-", record.model).strip("-."), "-".join([record.config, *marks]))


def carry_out(plan: Plan, retries: int = RETRIES) -> None:
    backend = plan.backend
    departures = provenance_of(plan.record, plan.dataset).departures
    with open_store(plan.out, plan.record, not backend.free, departures) as store:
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
    tasks: Sequence[str] | None = None,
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
    plan = plan_run(backend, dataset, out, config, protocol, limit, tasks)
    carry_out(plan, retries)
    return plan.out
