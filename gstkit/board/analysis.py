"""Ranks, paired comparisons and diagnoses, each worked out once from the stored marks."""

import threading
from collections.abc import Callable, Sequence
from functools import cache, lru_cache

from gstkit.board.entries import Entry
from gstkit.board.key import AnswerKey
from gstkit.board.ranking import Ranking, Standing
from gstkit.board.store import Store
from gstkit.data import DatasetFolder
from gstkit.data.counterparts import diagnose_local
from gstkit.errors import InputError
from gstkit.scoring import Scores, summarise
from gstkit.scoring.diagnosis import Diagnosis
from gstkit.tasks import BENCH, LOCAL


class Analysis:
    """It holds until an entry is scored again. The board then makes a new one."""

    def __init__(self, dataset: DatasetFolder, store: Store, key: Callable[[str], AnswerKey]) -> None:
        self._dataset, self._store, self._key = dataset, store, key
        self._lock = threading.Lock()
        self._ranking = cache(self._new_ranking)
        self.compare = lru_cache(256)(self._compare)
        self.diagnose = lru_cache(64)(self._diagnose)

    def standings(self, config: str, entries: Sequence[Entry]) -> list[Standing]:
        with self._lock:
            return self._ranking(config).standings(entries)

    def _new_ranking(self, config: str) -> Ranking:
        key = self._key(config)
        return Ranking(key.blank, lambda entry: key.in_row_order(self._store.marks(entry)))

    def _compare(self, config: str, first: str, second: str) -> Scores:
        return summarise(self._key(config).grades_of(self._store.marks(first) - self._store.marks(second)))

    def _diagnose(self, on_global: str, on_local: str) -> Diagnosis | None:
        global_grades = self._key(BENCH.name).grades_of(self._store.marks(on_global))
        local_grades = self._key(LOCAL.name).grades_of(self._store.marks(on_local))
        try:
            return diagnose_local(global_grades, local_grades, self._dataset)
        except InputError:
            return None
