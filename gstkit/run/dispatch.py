"""Put prompts to a back end, several at a time, and keep every reply whatever goes wrong."""

import random
import sys
import threading
import time
from collections.abc import Callable, Iterator

from tqdm import tqdm

from gstkit.errors import InputError
from gstkit.prompts import Prompt
from gstkit.run.backend import Backend, Reply, RequestFailed, TryAgain
from gstkit.run.costs import Purse
from gstkit.run.store import RunStore

RETRIES = 6  # With the waits below, this outlasts a rate limit that is counted by the minute.
FIRST_WAIT_S = 1.0
LONGEST_BACKOFF_S = 60.0
# A server that asks for more has a quota by the hour or the day. Better to say so than to hang.
LONGEST_WAIT_S = 900.0
# So many failures with no reply between them have one cause, which asking on will not mend.
MOST_FAILURES_IN_A_ROW = 20


class Dispatcher:
    def __init__(
        self,
        backend: Backend,
        store: RunStore,
        retries: int,
        on_done: Callable[[], object],
        purse: Purse | None = None,
    ) -> None:
        self._backend, self._store, self._retries, self._on_done = backend, store, retries, on_done
        self._purse = purse
        self._stop = threading.Event()
        self._taking, self._counting = threading.Lock(), threading.Lock()
        self._errors: list[BaseException] = []
        self._hold_until = 0.0
        self._failures_in_a_row = 0

    def ask_all(self, prompts: Iterator[Prompt], workers: int) -> None:
        """Requests in flight are paid for, so an error or a first Ctrl-C waits for them and stores them."""
        finished = [threading.Event() for _ in range(workers)]
        for event in finished:
            threading.Thread(target=self._work, args=(prompts, event), daemon=True).start()
        try:
            _wait_for(finished)
        except KeyboardInterrupt:
            self._stop.set()
            tqdm.write("Waiting for the replies in flight. Press Ctrl-C again to give them up.", sys.stderr)
            _wait_for(finished)
            raise
        if self._errors:
            raise self._errors[0]

    def _work(self, prompts: Iterator[Prompt], finished: threading.Event) -> None:
        try:
            while True:
                with self._taking:
                    prompt = (
                        None
                        if self._stop.is_set() or (self._purse and self._purse.is_empty)
                        else next(prompts, None)
                    )
                if prompt is None:
                    return
                try:
                    self._ask(prompt)
                except RequestFailed as failure:
                    self._failed(prompt.uid, str(failure))
        except BaseException as error:
            self._errors.append(error)
            self._stop.set()
        finally:
            finished.set()

    def _ask(self, prompt: Prompt) -> None:
        not_before = 0.0
        for attempt in range(self._retries + 1):
            while (wait_s := max(not_before, self._hold_until) - time.monotonic()) > 0:
                if self._stop.wait(wait_s):
                    break
            if self._stop.is_set():
                return
            try:
                reply = self._backend.ask(prompt)
            except TryAgain as refusal:
                self._hold_back(refusal)
                if attempt == self._retries:
                    raise
                # Jitter keeps requests that failed together from coming back together.
                backoff_s = min(FIRST_WAIT_S * 2**attempt, LONGEST_BACKOFF_S) * random.uniform(1, 1.25)
                not_before = time.monotonic() + backoff_s
            else:
                self._keep(prompt.uid, reply)
                return

    def _hold_back(self, refusal: TryAgain) -> None:
        wait_s = refusal.wait_s or 0
        if wait_s > LONGEST_WAIT_S:
            raise InputError(
                f"the server asks for a wait of {wait_s / 60:,.0f} minutes ({refusal}). "
                "Run the same command again then"
            )
        with self._counting:
            self._hold_until = max(self._hold_until, time.monotonic() + wait_s)

    def _keep(self, uid: str, reply: Reply | str) -> None:
        reply = Reply(reply) if isinstance(reply, str) else reply
        if not isinstance(reply, Reply) or not isinstance(reply.text, str):
            raise TypeError(f"{self._backend.name}.ask must return text or a Reply of text; got {reply!r}")
        self._store.add(uid, self._purse.paid(reply) if self._purse else reply)
        with self._counting:
            self._failures_in_a_row = 0
            self._on_done()

    def _failed(self, uid: str, cause: str) -> None:
        with self._counting:
            # A question that failed last time too says nothing new about the server.
            self._failures_in_a_row += uid not in self._store.failures
            self._store.failures[uid] = cause
            self._on_done()
            if self._failures_in_a_row >= MOST_FAILURES_IN_A_ROW:
                raise InputError(
                    f"stopped after {MOST_FAILURES_IN_A_ROW} failed requests in a row. The last: {cause}\n"
                    "The replies so far are kept, and the same command goes on from them"
                )


def _wait_for(events: list[threading.Event]) -> None:
    for event in events:
        while not event.wait(0.2):  # On Windows, a wait without a limit is deaf to Ctrl-C.
            pass
