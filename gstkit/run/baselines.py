"""Answers that look at nothing: a random guess, and the best constant."""

from typing import Any

from gstkit.data import DatasetFolder
from gstkit.errors import InputError, argument
from gstkit.prompts import Prompt
from gstkit.prompts.protocol import seeded
from gstkit.run.backend import Backend
from gstkit.scoring import KINDS, Options
from gstkit.scoring.constants import GUESSES, best_constant, ways_to_answer
from gstkit.scoring.grades import read_answer
from gstkit.scoring.mentions import Value
from gstkit.tasks import LOCAL_SETS, TASKS, TRAIN, Task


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
        draw = seeded(self._seed, "guess", prompt.uid)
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
