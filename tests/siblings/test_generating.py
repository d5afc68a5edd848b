"""Generated sets of both siblings, and the shortcuts of an imported one."""

import json
from dataclasses import replace

import pytest

from gstkit.audit import audit
from gstkit.audit.folds import best_shortcuts
from gstkit.audit.stills import stills
from gstkit.audit.witness import Witness
from gstkit.data.twins import twin_sets
from gstkit.train import export, gst_reward

CHANGES = ["attachment", "move-distance", "remove-occlusion", "move-occlusion", "rotate-object-direction"]


@pytest.fixture(scope="module")
def changes(built):
    return built("spacecast", benchmark="spacecast", scenes=1, train_scenes=0, tasks=CHANGES)


@pytest.fixture(scope="module")
def people(built):
    return built("viewspatial", benchmark="viewspatial", scenes=1, train_scenes=0)


@pytest.mark.parametrize(("name", "tasks"), [("changes", 6), ("people", 5)])
def test_twins_share_their_words_and_the_audit_derives_each_answer(request, name, tasks):
    dataset = request.getfixturevalue(name)
    sets = twin_sets(dataset.questions(dataset.config_name()))
    assert len(sets) == tasks
    for twins in sets:
        assert len({twin.answer for twin in twins}) == len({twin.images for twin in twins}) == len(twins) >= 3
    result = audit(dataset)
    assert result.ok, result.checks
    assert result.checks["answers"].figures["agreed"] == sum(map(len, sets))
    assert result.as_dict()["blind_ceiling"] < 30


def test_a_twins_answer_or_pictures_fail_the_audit(changes):
    for first, second, *_ in twin_sets(changes.questions("SpaceCast-Bench"))[:3]:
        witness = Witness(changes, first.truth["world"], [], {})
        assert "the pixels give" in " ".join(stills(witness, replace(first, answer=second.answer)))
        assert "not what its camera" in " ".join(stills(witness, replace(first, images=second.images)))


def test_a_reasoned_export_earns_the_full_reward_and_holds_its_stages_in_order(changes, people, tmp_path):
    export(changes, "trl", tmp_path, config="SpaceCast-Bench", reasoning=True, stages=True)
    rows = [json.loads(line) for line in (tmp_path / "test/metadata.jsonl").read_text().splitlines()]
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    assert set(gst_reward(completions=columns.pop("completion"), **columns)) == {1}
    assert columns["stage"] == sorted(columns["stage"]) and set(columns["stage"]) == {1, 2, 3}
    assert rows[0]["prompt"][0]["role"] == "system"


def test_validation_holds_out_whole_scenes(imported, tmp_path):
    export(imported, "trl", tmp_path, config="GST-Bench", frames=1, validation=0.3)
    lines = (
        (tmp_path / split / "metadata.jsonl").read_text().splitlines() for split in ("test", "validation")
    )
    kept, held = ({json.loads(line)["scene"] for line in own} for own in lines)
    assert (len(kept), len(held), kept & held) == (2, 1, set())


def test_an_option_whose_text_is_always_right_is_found(people):
    def planted(question, scene):
        texts = ["back", "left", "right"]
        texts.insert(scene % 4, "front")
        options = replace(question.options, texts=tuple(texts))
        return replace(question, scene=str(scene), options=options, answer="ABCD"[scene % 4])

    class Planted:
        manifest = people.manifest

        def questions(self, config):
            return [planted(question, scene) for question in people.questions(config) for scene in range(8)]

    found = best_shortcuts(Planted())["ViewSpatial-Bench"]
    assert found["average"] == 100 and "text" in found["solver"]


def test_a_training_set_of_a_stated_size_repeats_no_question_and_mixes_with_another(
    built, generated, tmp_path
):
    dense = built(
        "dense",
        benchmark="viewspatial",
        scenes=0,
        train_questions=24,
        tasks=["person-perspective-relative-direction"],
    )
    questions = list(dense.questions(dense.config_name()))
    assert len({(q.texts, q.images) for q in questions}) == len(questions) == 24
    counts = export(dense, "trl", tmp_path, mix=[generated], frames=1)
    rows = [json.loads(line) for line in (tmp_path / "train/metadata.jsonl").read_text().splitlines()]
    assert len(rows) == sum(counts.values()) > 24 and set(counts) == {dense.config_name(), "GST-Train"}
