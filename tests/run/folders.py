"""Dataset folders of any size, with chosen answers and no media."""

from gstkit.data import Question, open_dataset
from gstkit.data.writing import finish


def question(task, number, answer, scenes=20, **fields):
    return Question(
        f"{task}/{number}", task, f"s{number % scenes}", "generated", ("Well?",), None, (), answer, **fields
    )


def folder_of(parent, test, local=(), train=()):
    folder = parent / "data"
    folder.mkdir()
    configs = {"GST-Bench": test, "GST-Bench-Local": local, "GST-Train": train}
    finish(
        folder,
        {name: rows for name, rows in configs.items() if rows},
        source="official",
        origin={"release": "a test"},
    )
    return open_dataset(folder)
