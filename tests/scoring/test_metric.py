import json
import re
from concurrent.futures import ThreadPoolExecutor

import evaluate
import numpy as np
import pytest
from datasets import load_dataset

from gstkit.bundled import bundled
from gstkit.tasks import GLOBAL_TASKS

ANGLE, DISTANCE, POINT = (task.name for task in GLOBAL_TASKS[:3])
MIXED = {
    "predictions": [None, 30, "2 m", np.float32(1.1), [10, 20], ""],
    "references": [0, "30", 2.0, "1.1", "<point>10 20</point>", None],
    "tasks": [ANGLE, ANGLE, DISTANCE, DISTANCE, POINT, POINT],
}


@pytest.fixture
def metric(tmp_path):
    return evaluate.load(str(bundled("metrics/gst_metric")), cache_dir=str(tmp_path))


def test_mixed_values_score_the_same_at_once_in_batches_and_one_by_one(metric):
    whole = metric.compute(**MIXED)
    assert (whole[ANGLE], whole[DISTANCE], whole[POINT], whole["missing"], whole["skipped"]) == (
        50,
        100,
        100,
        1,
        1,
    )
    for part in (slice(0, 1), slice(1, 1), slice(1, 6)):
        metric.add_batch(**{name: column[part] for name, column in MIXED.items()})
    assert metric.compute() == whole
    for prediction, reference, task in zip(*MIXED.values(), strict=True):
        metric.add(prediction=prediction, reference=reference, task=task)
    assert metric.compute() == whole


def test_strict_refuses_a_unit(metric):
    assert metric.compute(**MIXED, strict=True)[DISTANCE] == 50


def test_mistakes_are_explained(metric):
    with pytest.raises(ValueError, match="takes predictions, references, tasks"):
        metric.compute(predictions=["1"], references=["1"])
    with pytest.raises(ValueError, match="unknown task 'nope'"):
        metric.compute(predictions=["1"], references=["1"], tasks=["nope"])
    with pytest.raises(ValueError, match="nothing to score"):
        metric.compute(predictions=[], references=[], tasks=[])


def test_the_metric_and_the_command_agree_to_the_last_digit(imported, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(imported.path.parent)
    ds = load_dataset("gst-bench", split="test", cache_dir=tmp_path)
    replies = [f"The answer is {answer}" if n % 3 else "5" for n, answer in enumerate(ds["answer"])]
    (tmp_path / "replies.json").write_text(json.dumps(dict(zip(ds["uid"], replies, strict=True))))
    ours = json.loads(cli("score", tmp_path / "replies.json", "--json").out)
    theirs = evaluate.load("gst_metric", cache_dir=str(tmp_path)).compute(
        predictions=replies, references=ds["answer"], tasks=ds["task"], scenes=ds["scene"]
    )
    assert 60 < ours["average"] == theirs["average"] < 100
    assert not theirs["partial"]
    assert {name: (t["score"], t["n"], t["interval"]) for name, t in ours["tasks"].items()} == {
        task.name: (theirs[task.name], 3, theirs["intervals"][task.name]) for task in GLOBAL_TASKS
    }


def test_the_example_on_the_card_holds(imported, monkeypatch):
    monkeypatch.chdir(imported.path.parent)
    [example] = re.findall(r"```python\n(.*?)```", bundled("metrics/gst_metric/README.md").read_text(), re.S)
    names = {}
    exec(example, names)
    assert names["result"]["counts"]["average"] == 2


def test_a_process_with_no_rows_does_not_hold_up_the_others(tmp_path):
    def load(number):
        shared = {"num_process": 2, "experiment_id": "one", "cache_dir": str(tmp_path), "timeout": 20}
        return evaluate.load(str(bundled("metrics/gst_metric")), process_id=number, **shared)

    first, second = load(0), load(1)
    with ThreadPoolExecutor(2) as pool:
        whole = pool.submit(first.compute, **MIXED)
        idle = pool.submit(second.compute, predictions=[], references=[], tasks=[])
        assert (whole.result()[ANGLE], idle.result()) == (50, None)
