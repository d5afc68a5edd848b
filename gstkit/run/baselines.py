"""Answers that look at nothing: a random guess, the best constant, and one that reads the answers."""

from collections.abc import Callable
from typing import Any, NamedTuple

from gstkit.data import DatasetFolder
from gstkit.errors import InputError, argument
from gstkit.prompts import Prompt
from gstkit.prompts.protocol import seeded
from gstkit.run.backend import Backend
from gstkit.scoring import KINDS, Options
from gstkit.scoring.constants import GUESSES, best_constant, ways_to_answer
from gstkit.scoring.grades import read_answer
from gstkit.scoring.mentions import Value
from gstkit.tasks import LOCAL_SETS, LOCAL_TASKS, TASKS, TRAIN, Task


def _nth_answer(options: Options, n: int) -> str:
    if options.multi_select:
        return ",".join(letter for bit, letter in enumerate(options.letters) if (n + 1) >> bit & 1)
    return options.letters[n]


class RandomBaseline(Backend):
    name = "baseline/random"
    needs_media = False
    free = True

    def __init__(self, seed: int = 0) -> None:
        self._seed = seed

    def ask(self, prompt: Prompt) -> str:
        draw = seeded(self._seed + prompt.sample - 1, "guess", prompt.uid)
        if prompt.options:
            return _nth_answer(prompt.options, draw % ways_to_answer(prompt.options))
        guesses = GUESSES[prompt.task.kind]
        return KINDS[prompt.task.kind].spell(guesses[draw % len(guesses)])


class PriorBaseline(Backend):
    """The one answer a task that scores most on GST-Train. A Local task takes its Global counterpart's."""

    name = "baseline/prior"
    needs_media = False
    free = True

    def __init__(self, train: DatasetFolder) -> None:
        rows = train.columns(["task", "answer"], TRAIN.name) if TRAIN.name in train.manifest.configs else {}
        answers: dict[Task, list[Value]] = {}
        for name, answer in zip(rows.get("task", ()), rows.get("answer", ()), strict=True):
            if (value := read_answer(answer, TASKS[name])) is not None:
                answers.setdefault(TASKS[name], []).append(value)
        if not answers:
            raise InputError(
                f"baseline/prior is fitted on the answers of {TRAIN.name}, and {train.path} has none. "
                f"Make a folder that has with {TRAIN.how_to_make}, and name it with {argument('train')}"
            )
        self._constants = {
            task.name: KINDS[task.kind].spell(best_constant(task.kind, values))
            for task, values in answers.items()
        }
        self._fitted_on = train.manifest.configs[TRAIN.name].fingerprint
        self._stand_ins = {local: tasks[0] for tasks in LOCAL_SETS for local in tasks[1:]}

    @property
    def settings(self) -> dict[str, Any]:
        return {"fitted_on": self._fitted_on, "constants": self._constants}

    def ask(self, prompt: Prompt) -> str:
        name = self._stand_ins.get(prompt.task, prompt.task).name
        if name not in self._constants:
            raise InputError(
                f"{TRAIN.name} has no question of {name} to fit on. "
                f"Name a larger one with {argument('train')}"
            )
        return self._constants[name]


class KeyBaseline(Backend):
    """No model at all: it copies the answer to a share of the questions, and guesses the rest.

    It lets a demo show ranks and a diagnosis. `local_share` is the share where the target is in view.
    """

    needs_media = False
    free = True

    def __init__(
        self, dataset: DatasetFolder, seed: int, name: str, share: float, local_share: float
    ) -> None:
        tested = (config for config, record in dataset.manifest.configs.items() if record.split == "test")
        columns = (dataset.columns(["uid", "answer"], config).values() for config in tested)
        self._answers = {uid: answer for own in columns for uid, answer in zip(*own, strict=True) if answer}
        self._name, self._shares, self._guess = name, (share, local_share), RandomBaseline(seed)

    @property
    def name(self) -> str:
        return self._name

    @property
    def settings(self) -> dict[str, Any]:
        return {"copies_answers": True}

    def ask(self, prompt: Prompt) -> str:
        copies = seeded(0, self._name, prompt.uid) % 1000 < 1000 * self._shares[prompt.task in LOCAL_TASKS]
        return (
            self._answers[prompt.uid] if copies and prompt.uid in self._answers else self._guess.ask(prompt)
        )


def _prior(dataset: DatasetFolder, seed: int, train: DatasetFolder | None = None) -> Backend:
    if TRAIN not in dataset.benchmark.configs:
        raise InputError(
            f"baseline/prior is fitted on {TRAIN.name}, "
            f"and {dataset.benchmark.name} has no training set like it. Use baseline/random"
        )
    return PriorBaseline(train or dataset)


class Baseline(NamedTuple):
    make: Callable[..., Backend]  # From the dataset, the seed and the options.
    options: tuple[str, ...] = ()


BASELINES = {
    "baseline/random": Baseline(lambda dataset, seed: RandomBaseline(seed)),
    "baseline/prior": Baseline(_prior, ("train",)),
}
