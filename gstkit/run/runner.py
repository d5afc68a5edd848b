"""A run from start to end: ask the questions that are not yet stored, and keep the replies."""

import sys
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, cast

from tqdm import tqdm

from gstkit.data import DatasetFolder, Question
from gstkit.prompts.conversation import Prompt, prepare_prompts, text_prompt
from gstkit.prompts.protocol import Protocol
from gstkit.run.backend import Backend
from gstkit.run.batches import Batches, BatchService
from gstkit.run.costs import Purse, estimated_tokens
from gstkit.run.departures import provenance_of
from gstkit.run.dispatch import RETRIES, Dispatcher
from gstkit.run.planning import RunPlan, plan_model
from gstkit.run.store import (
    BATCHES_FILE,
    RunStore,
    open_store,
    read_replies,
    resumable_replies,
    sample_folder,
)

_LOG_EVERY_S = 10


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

    `options` are the command's other flags, such as `tasks`, `samples`, `base_url`, or `train` (a
    DatasetFolder).
    """
    plan = plan_model(model, dataset, out, config=config, protocol=protocol, limit=limit, **options)
    carry_out(plan, retries)
    return plan.out


def carry_out(plan: RunPlan, retries: int = RETRIES) -> None:
    departures = provenance_of(plan.record, plan.dataset).departures
    folders = [sample_folder(plan.out, sample) for sample in plan.samples]
    spent_usd = sum(reply.cost_usd or 0 for folder in folders for reply in read_replies(folder).values())
    purse, started = Purse(plan.pricing, plan.budget, spent_usd), False
    for sample, folder in zip(plan.samples, folders, strict=True):
        # A shard has a store of its own, and joins the whole run's when it ends.
        place = folder / "shards" / "{}-of-{}".format(*plan.shard) if plan.shard else folder
        elsewhere = resumable_replies(folder, plan.record) if plan.shard else {}
        with open_store(place, plan.record, not plan.backend.free, departures) as store:
            pending = plan.pending(store.replies | elsewhere)
            if pending and not started:
                _check_media(plan, pending)
                plan.backend.start()
                started = True
            if pending and (plan.batch or (place / BATCHES_FILE).exists()):
                _ask_in_batches(plan, pending, sample, place, store, purse)
            elif pending:
                _ask(plan, pending, sample, store, retries, purse)
        if plan.shard:
            with open_store(folder, plan.record, False, departures, wait=True) as whole:
                for uid in [uid for uid in store.replies if uid not in whole.replies]:
                    whole.add(uid, store.replies[uid])
                whole.failures |= store.failures
    if purse.is_empty and any(plan.pending(sample=sample) for sample in plan.samples):
        tqdm.write(
            f"Stopped at the budget of ${plan.budget:,.2f}. A larger one goes on from here.", sys.stderr
        )


def _check_media(plan: RunPlan, pending: Sequence[Question]) -> None:
    """A missing or damaged file should stop the run before anything is paid for."""
    if plan.backend.needs_media:
        for path in {path for q in pending for path in (q.images if plan.protocol.blind else q.media)}:
            plan.dataset.locate(path)


def _prompts(plan: RunPlan, questions: Iterable[Question], sample: int) -> Generator[Prompt, None, None]:
    if not plan.backend.needs_media:
        yield from (replace(text_prompt(question), sample=sample) for question in questions)
        return
    # Replies come in waves, so a whole wave of prompts must stand ready.
    with closing(
        prepare_prompts(plan.dataset, questions, plan.protocol, 2 * plan.backend.concurrency)
    ) as prompts:
        yield from (replace(prompt, sample=sample) for prompt in prompts)


def _ask(
    plan: RunPlan, pending: Sequence[Question], sample: int, store: RunStore, retries: int, purse: Purse
) -> None:
    total = len(plan.pending({}))
    bar = tqdm(
        mininterval=0.1 if sys.stderr.isatty() else _LOG_EVERY_S,
        desc=plan.backend.name + (f", sample {sample}" if len(plan.samples) > 1 else ""),
        total=total,
        initial=total - len(pending),
        unit=" questions",
        delay=1,
    )
    with bar, closing(_prompts(plan, pending, sample)) as prompts:
        dispatcher = Dispatcher(plan.backend, store, retries, bar.update, purse)
        dispatcher.ask_all(prompts, min(plan.backend.concurrency, len(pending)))


def _ask_in_batches(
    plan: RunPlan, pending: Sequence[Question], sample: int, folder: Path, store: RunStore, purse: Purse
) -> None:
    """Batches that an earlier command sent are collected even if this one does not ask for batches."""
    batches = Batches(cast(BatchService, plan.backend), folder, store)
    purse.pricing = replace(purse.pricing, batch=True)
    if plan.batch:
        sent = batches.under_way
        unsent = [question for question in pending if question.uid not in sent]
        with closing(_prompts(plan, unsent, sample)) as prompts:
            batches.send(_affordable(plan, prompts, purse, len(sent)))
    batches.collect(lambda uid, reply: store.add(uid, purse.paid(reply)))
    purse.pricing = plan.pricing


def _affordable(plan: RunPlan, prompts: Iterable[Prompt], purse: Purse, under_way: int) -> Iterator[Prompt]:
    """A batch cannot be stopped halfway, so each request counts as if it would use all of its tokens."""
    promised_usd = purse.spent_usd
    for number, prompt in enumerate(prompts):
        if plan.budget is not None:
            most_usd = (
                purse.pricing.usd(estimated_tokens(prompt, plan.record.model), plan.record.longest_reply) or 0
            )
            promised_usd += most_usd * (1 if number else 1 + under_way)
            if promised_usd > plan.budget:
                tqdm.write("The other questions might pass the budget, so they were not sent.", sys.stderr)
                return
        yield prompt
