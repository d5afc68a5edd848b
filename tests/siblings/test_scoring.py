import csv
import json
from importlib.resources import files

import numpy as np
import pytest

from gstkit.scoring import Grade, summarise
from gstkit.tasks import CONFIGS
from tests.siblings.releases import spacecast_rows, viewspatial_records, write_lines


@pytest.fixture
def score(cli):
    def run(path, dataset, *flags):
        result = cli("score", path, "--data", dataset.path, "--json", *flags)
        return result.err if result.status else json.loads(result.out)

    return run


def test_viewspatial_averages_as_its_published_table_does():
    config = CONFIGS["ViewSpatial-Bench"]
    with files("gstkit.registry").joinpath("published/published_viewspatial.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 26
    for row in rows:
        right = {
            task: round(float(row[config.published.columns[task.name]]) / 100 * task.official_count)
            for task in config.tasks
        }
        grades = []
        for task, count in right.items():
            grades += [Grade(task, "s", "A", "A", 1.0, "read")] * count
            grades += [Grade(task, "s", "A", "B", 0.0, "read")] * (task.official_count - count)
        scores = summarise(grades)
        ours = [scores.average.score, *(each.score for each in scores.competencies.values())]
        theirs = [float(row[name]) for name in ("overall", "camera_average", "person_average")]
        # One of GPT-4o's published figures is 0.02 from what its own row gives.
        assert ours == pytest.approx(theirs, abs=0.02 if row["model"] == "GPT-4o" else 0.011), row["model"]


def test_the_interval_of_a_mean_over_questions_is_that_of_a_plain_bootstrap():
    rng, tasks = np.random.default_rng(1), CONFIGS["ViewSpatial-Bench"].tasks
    marks = rng.random((200, 10)) < rng.random((200, 1))
    grades = [
        Grade(tasks[0 if scene else 1], f"s{scene}", "A", "A", float(mark), "read")
        for scene, own in enumerate(marks)
        for mark in own
    ]
    plain = [100 * marks[rng.integers(200, size=200)].mean() for _ in range(2000)]
    assert summarise(grades).average.interval == pytest.approx(np.percentile(plain, [2.5, 97.5]), abs=0.6)


def official_csv(path, records):
    """The first type is answered rightly, in words that only the default reading follows. Row 59 failed."""
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(
            ["ID", "Question", "Question_Type", "Predicted Answer", "Correct Answer", "IsCorrect"]
        )
        for n, record in enumerate(records[:59]):
            reply = (
                f'I see a "room".\nIt is a close call. Answer: {record["answer"]}' if n < 24 else "No idea"
            )
            asked = f"{record['question']}{record['choices']}\nPick one."
            writer.writerow([n, asked, record["question_type"], reply, record["answer"], False])
    return path


def test_viewspatials_official_results_score_over_questions(viewspatial, tmp_path, score):
    records = viewspatial_records()
    results = official_csv(tmp_path / "result.csv", records)
    scores = score(results, viewspatial)
    assert (scores["average"], scores["missing"], scores["unreadable"]) == (pytest.approx(40), 1, 35)
    assert scores["competencies"]["camera_perspective"]["score"] == pytest.approx(75)
    articles = sum(record["answer"].startswith("A") for record in records[:24])
    assert score(results, viewspatial, "--strict")["average"] == pytest.approx(100 * articles / 60)


def test_results_made_on_a_release_in_another_order_are_refused(viewspatial, tmp_path, score):
    results = official_csv(tmp_path / "result.csv", viewspatial_records()[::-1])
    assert "Import the release that these results were made on" in score(results, viewspatial)


def right_answers():
    return [{"question_uid": row["question_uid"], "prediction": row["answer"]} for row in spacecast_rows()]


@pytest.mark.parametrize("flags", [(), ("--strict",)])
def test_spacecast_wants_the_exact_set_and_averages_over_categories(spacecast, tmp_path, score, flags):
    rows, lines = spacecast_rows(), right_answers()
    lines[0]["prediction"] = rows[0]["answer"][:2]
    lines[1]["prediction"] = sorted({*rows[1]["answer"], "A", "B", "C"})
    lines[2] |= {"prediction": None, "raw_response": None, "status": "error"}
    lines[3]["prediction"] = " ; ".join(rows[3]["answer"]).lower()
    lines[4] |= {"prediction": None, "raw_response": f"So.\nAnswer: {' and '.join(rows[4]['answer'])}"}
    lines[12] = {"question_uid": "q012", "raw_response": rows[12]["options"][ord(rows[12]["answer"][0]) - 65]}
    scores = score(write_lines(tmp_path / "p.jsonl", lines), spacecast, *flags)
    assert scores["tasks"]["L1 / Attachment"]["score"] == pytest.approx(75)
    assert scores["average"] == pytest.approx((75 + 15 * 100) / 16)
    assert scores["competencies"]["l1_static_perception"]["score"] == pytest.approx(100 * 29 / 32)


def test_strictly_spacecasts_prediction_field_holds_letters_and_ours_a_reply(spacecast, tmp_path, score):
    def average(key, *flags):
        said = {line["question_uid"]: f"Answer: {','.join(line['prediction'])}" for line in right_answers()}
        lines = [{key: uid, "prediction": reply} for uid, reply in said.items()]
        return score(write_lines(tmp_path / "p.jsonl", lines), spacecast, *flags)["average"]

    assert [average("question_uid"), average("question_uid", "--strict"), average("uid", "--strict")] == [
        100,
        0,
        100,
    ]


def test_an_incomplete_spacecast_file_gets_no_headline(spacecast, tmp_path, score, cli):
    path = write_lines(tmp_path / "p.jsonl", right_answers()[1:])
    scores = score(path, spacecast)
    assert (scores["average"], scores["interval"], scores["missing"]) == (None, None, 1)
    assert scores["tasks"]["L1 / Attachment"]["score"] == pytest.approx(100 * 11 / 12)
    table = cli("score", path, "--data", spacecast.path).out
    assert next(line for line in table.splitlines() if line.startswith("Average")).split()[1] == "withheld"


def test_a_repeated_or_unknown_spacecast_uid_is_an_error(spacecast, tmp_path, score):
    lines = [*right_answers(), right_answers()[5], {"question_uid": "nope", "prediction": "A"}]
    message = score(write_lines(tmp_path / "p.jsonl", lines), spacecast)
    assert "'nope'" in message and "repeated uids" in message and "'q005'" in message


def test_the_cards_example_runs_on_load_dataset_and_the_metric(spacecast, monkeypatch, tmp_path):
    import datasets

    monkeypatch.chdir(spacecast.path.parent)
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path)
    rows = iter(spacecast_rows())

    def my_model(messages):
        row = next(rows)
        assert [turn["role"] for turn in messages] == ["system", "user"]
        assert all(max(part["image"].size) <= 1280 for part in messages[1]["content"][1:])
        return ", ".join(row["options"][ord(letter) - 65] for letter in row["answer"])

    example = (spacecast.path / "README.md").read_text().split("```python")[1].split("```")[0]
    names = {"my_model": my_model}
    exec(example.replace("evaluate.load", "result = evaluate.load"), names)
    assert names["result"]["average"] == 100
    ds, metric = names["ds"], names["evaluate"].load("gst_metric")
    bare = {"references": ds["answer"], "tasks": ds["task"]}
    assert metric.compute(predictions=ds["answer"], **bare, strict=True)["average"] == 100
    assert metric.compute(predictions=[None, *ds["answer"][1:]], **bare)["average"] is None
