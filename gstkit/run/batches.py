"""A run through a service's batch API, at half the price. No interruption pays for a request twice."""

import hashlib
import json
import secrets
import sys
import time
from abc import abstractmethod
from collections.abc import Callable, Coroutine, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from tqdm import tqdm

from gstkit.data.formats import StoredFormat
from gstkit.errors import InputError
from gstkit.files import write_atomically
from gstkit.prompts import Prompt
from gstkit.run.backend import Reply, RequestFailed, TryAgain
from gstkit.run.service import Refusal, ServiceBackend
from gstkit.run.store import BATCHES_FILE, RunStore

POLL_S = 30.0
MOST_BYTES = 150 * 10**6  # OpenAI takes a file of 200 MB, and Anthropic 256 MB.
MOST_REQUESTS = 10_000
_TRANSFER_S = 3600
_FORMAT = StoredFormat(
    "gst-bench-batches", 1, "a run's list of batches", "Restore it, or they are paid for again"
)


@dataclass
class Job:
    """It is on disk before it is sent. One that has no id yet may still have reached the service."""

    uids: list[str]
    token: str = field(default_factory=lambda: secrets.token_hex(12))
    begun: float = field(default_factory=time.time)
    id: str | None = None
    not_these: list[str] = field(default_factory=list)  # The ids of this run's earlier jobs.

    def key(self, uid: str) -> str:
        """Services take only short, plain keys."""
        return hashlib.sha256(f"{self.token} {uid}".encode()).hexdigest()[:32]


class BatchService(ServiceBackend):
    @abstractmethod
    async def submit(self, job: Job, requests: Sequence[tuple[str, dict[str, Any]]]) -> str:
        """Returns the job's id."""

    @abstractmethod
    async def find(self, job: Job) -> str | None:
        """The id of a job whose sending was interrupted, if the service got it."""

    @abstractmethod
    async def results(self, job_id: str) -> dict[str, str | Refusal] | None:
        """Each key's body or error, or None while the job runs.

        The empty key has an error of the whole job.
        """


class Batches:
    def __init__(self, backend: BatchService, folder: Path, store: RunStore) -> None:
        self._backend, self._path, self._store = backend, folder / BATCHES_FILE, store
        self._jobs: list[Job] = []
        if self._path.exists():
            self._jobs = _FORMAT.read(self._path, lambda jobs: [Job(**job) for job in jobs])
        for job in self._jobs:
            job.id = job.id or self._call(backend.find(job))
        self._save([job for job in self._jobs if job.id])

    @property
    def under_way(self) -> set[str]:
        return {uid for job in self._jobs for uid in job.uids}

    def send(self, prompts: Iterable[Prompt]) -> None:
        for requests in _chunks((prompt.uid, self._backend.batch_request(prompt)) for prompt in prompts):
            job = Job(list(requests), not_these=[each.id for each in self._jobs if each.id])
            self._save([*self._jobs, job])
            job.id = self._call(
                self._backend.submit(job, [(job.key(uid), body) for uid, body in requests.items()])
            )
            self._save(self._jobs)
            tqdm.write(f"Sent batch {job.id}, of {len(job.uids):,} questions.", sys.stderr)

    def collect(self, keep: Callable[[str, Reply], None]) -> None:
        """Wait for every job. The same command goes on waiting after an interruption."""
        while self._jobs:
            for job in list(self._jobs):
                if (results := self._call(self._backend.results(job.id or ""), patient=True)) is not None:
                    self._store_results(job, results, keep)
                    self._save([each for each in self._jobs if each is not job])
            if self._jobs:
                time.sleep(POLL_S)

    def _store_results(
        self, job: Job, results: dict[str, str | Refusal], keep: Callable[[str, Reply], None]
    ) -> None:
        for uid in (uid for uid in job.uids if uid not in self._store.replies):
            result = (
                results.get(job.key(uid)) or results.get("") or Refusal(400, "the batch ended without it")
            )
            try:
                if isinstance(result, Refusal):
                    raise result
                keep(uid, self._backend.read(result))
            except Refusal as refusal:
                self._store.failures[uid] = str(self._backend.error_of(refusal))
            except RequestFailed as failure:
                self._store.failures[uid] = str(failure)

    def _call(self, call: Coroutine[Any, Any, Any], patient: bool = False) -> Any:
        try:
            try:
                return self._backend.wait_for(call, _TRANSFER_S)
            except Refusal as refusal:
                raise self._backend.error_of(refusal) from None
        except RequestFailed as failure:
            if patient and isinstance(failure, TryAgain):
                return None
            raise InputError(
                f"the batch API failed ({failure}). Run the command again: nothing is sent twice"
            ) from None

    def _save(self, jobs: list[Job]) -> None:
        self._jobs = jobs
        if jobs:
            write_atomically(self._path, _FORMAT.text({"jobs": list(map(asdict, jobs))}))
        else:
            self._path.unlink(missing_ok=True)


def _chunks(requests: Iterable[tuple[str, dict[str, Any]]]) -> Iterator[dict[str, dict[str, Any]]]:
    chunk: dict[str, dict[str, Any]] = {}
    total = 0
    for uid, body in requests:
        size = len(json.dumps(body))
        if chunk and (total + size > MOST_BYTES or len(chunk) == MOST_REQUESTS):
            yield chunk
            chunk, total = {}, 0
        chunk[uid], total = body, total + size
    if chunk:
        yield chunk
