import json
import zipfile

import pyarrow.parquet as pq
import pytest

import gst_bench
from gstkit.data import viewspatial as viewspatial_importer
from gstkit.errors import InputError
from gstkit.registry import BENCHMARKS
from gstkit.scoring import KINDS
from gstkit.tasks import TASKS
from tests.hub_server import running_hub
from tests.siblings.releases import (
    VIEWSPATIAL_TYPES,
    picture,
    spacecast_rows,
    viewspatial_records,
    write_spacecast,
    write_viewspatial,
)


def test_the_registry_has_the_published_counts_and_no_name_twice():
    totals = [sum(task.official_count for task in each.configs[0].tasks) for each in BENCHMARKS]
    assert totals == [2762, 5712, 3862]
    assert len(TASKS) == sum(len(each.tasks) for each in BENCHMARKS) == 16 + 5 + 16
    assert {task.kind for task in TASKS.values()} == set(KINDS)


def test_a_viewspatial_row_shows_its_choices_and_keeps_its_pictures_in_order(viewspatial):
    record, question = viewspatial_records()[-1], list(viewspatial.questions())[-1]
    assert viewspatial.manifest.configs["ViewSpatial-Bench"].tasks == VIEWSPATIAL_TYPES
    assert (question.uid, question.answer) == ("59", record["answer"])
    assert question.texts[0].startswith(f"{record['question']}\n{record['choices']}\n")
    stored = [viewspatial.locate(path).read_bytes() for path in question.images]
    assert stored == [picture(path.partition("/")[2]) for path in record["image_path"]]


def test_scans_of_one_room_and_questions_on_one_picture_share_a_scene(viewspatial):
    scenes = viewspatial.columns(["scene"])["scene"]
    assert scenes[:3] == ["scene0000", "scene0000", "scene0001"]
    assert scenes[24] == scenes[32] == scenes[40] != scenes[25]


def test_archives_unpacked_folders_and_a_clone_give_one_fingerprint(viewspatial, tmp_path):
    unpacked = write_viewspatial(tmp_path / "clone" / "ViewSpatial-Bench", zipped=False)
    assert gst_bench.import_release(unpacked, tmp_path / "a").fingerprint == viewspatial.fingerprint
    (tmp_path / "clone" / "eval").mkdir()
    (unpacked / "ViewSpatial-Bench.json").rename(tmp_path / "clone" / "eval" / "ViewSpatial-Bench.json")
    assert gst_bench.import_release(tmp_path / "clone", tmp_path / "b").fingerprint == viewspatial.fingerprint


def test_broken_viewspatial_records_are_all_named_and_skipping_them_moves_no_uid(tmp_path, cli):
    records = viewspatial_records()
    (tmp_path / "outside.jpg").write_bytes(picture(0))
    records[0]["image_path"] = ["ViewSpatial-Bench/../outside.jpg"]
    records[1]["image_path"] = [f"ViewSpatial-Bench/{tmp_path}/outside.jpg"]
    records[2]["image_path"] = ["ViewSpatial-Bench/link.jpg"]
    records[3]["image_path"] = ["ViewSpatial-Bench/val2017/cut.jpg"]
    records[4]["answer"] = "A. nowhere"
    records[5]["choices"] = "A. left"
    records[6]["question_type"] = "L1 / Distance"
    release = write_viewspatial(tmp_path / "release", records)
    (release / "link.jpg").symlink_to(tmp_path / "outside.jpg")
    with zipfile.ZipFile(release / "val2017.zip", "a") as archive:
        archive.writestr("val2017/cut.jpg", picture(0, (640, 480))[:3000])
    refused = cli("import", release, "--out", tmp_path / "out")
    assert refused.status == 1 and not (tmp_path / "out").exists()
    causes = ["leaves the release"] * 3 + [
        "not a readable image",
        "not one of the",
        "2 to 4 lines",
        "unknown",
    ]
    assert all(cause in line for cause, line in zip(causes, refused.err.splitlines()[1:-1], strict=True))
    rest = gst_bench.import_release(release, tmp_path / "out", skip_broken=True)
    assert rest.columns(["uid"])["uid"] == [str(n) for n in range(7, 60)]


def test_a_damaged_archive_and_an_outsize_picture_are_named(tmp_path, monkeypatch):
    release = write_viewspatial(tmp_path / "release")
    (release / "val2017.zip").write_bytes(b"version https://git-lfs")
    monkeypatch.setattr(viewspatial_importer, "MAX_PICTURE_BYTES", 100)
    with pytest.raises(InputError, match=r"(?s)unpacks to more than.*val2017.zip is not a whole zip archive"):
        gst_bench.import_release(release, tmp_path / "out")


def test_spacecast_keeps_levels_apart_and_its_pictures_as_they_were(spacecast):
    tasks = spacecast.manifest.configs["SpaceCast-Bench"].tasks
    assert len(tasks) == 16
    assert tasks["L2 / Rotate Object Direction"] == tasks["L3 / Rotate Object Direction"] == 4
    for row, question in zip(spacecast_rows(), spacecast.questions(), strict=True):
        assert (question.uid, question.answer) == (row["question_uid"], ",".join(sorted(row["answer"])))
        assert question.texts[0].startswith(f"{row['question']}\n\nA) {row['options'][0]}\nB) ")
        assert ("Several options" in question.texts[0]) == row["multi_select"]
        stored = [spacecast.locate(path).read_bytes() for path in question.images]
        assert stored == [image["bytes"] for image in row["images"]]


def test_broken_spacecast_rows_and_a_missing_shard_are_all_named(tmp_path, cli):
    rows = spacecast_rows()
    rows[1]["question_uid"] = rows[0]["question_uid"]
    rows[2]["level"] = "L3"
    rows[3]["images"][0]["bytes"] = None
    rows[4]["options"] = list("abcdefghijklmnopqrstuvwxyz!")
    rows[12]["answer"] = ["A", "B"]
    rows[13]["answer"] = ["E"]
    rows[16]["type"] = "distance"  # The code of its category, which the official loader takes too.
    release = write_spacecast(tmp_path / "release", rows)
    (release / "data" / "test-00001-of-00002.parquet").unlink()
    lines = cli("import", release, "--out", tmp_path / "out").err.splitlines()[1:-1]
    causes = [
        "shard is missing",
        "repeated",
        "unknown level",
        "not an image",
        "2 to 26",
        *["one of A to D"] * 2,
    ]
    assert all(cause in line for cause, line in zip(causes, lines, strict=True))


def test_every_folder_has_one_schema_and_its_own_card(viewspatial, spacecast, imported):
    folders = viewspatial, spacecast, imported
    schemas = [pq.read_schema(next(folder.path.glob("data/*/*.parquet"))) for folder in folders]
    assert schemas[0] == schemas[1] == schemas[2]
    credits = ["lidingm/ViewSpatial-Bench", "hongxingli/SpaceCast-Bench", "qwerirwq/GST-Bench"]
    for folder, own in zip(folders, credits, strict=True):
        card = (folder.path / "README.md").read_text()
        assert [credit for credit in credits if credit in card] == [own]
        assert ("GST-Train" in card) == (folder is imported)
    assert "the published set has 3,862" in spacecast.caveats[0]


def test_each_imports_from_its_hub_id(viewspatial, spacecast, tmp_path, monkeypatch):
    with running_hub(tmp_path / "hf", monkeypatch) as hub:
        for dataset in (viewspatial, spacecast):
            hub.add(dataset.benchmark.hub_id, dataset.path.parent / "release")
            again = gst_bench.import_release(dataset.benchmark.hub_id, tmp_path / dataset.path.name)
            assert again.fingerprint == dataset.fingerprint


def test_one_benchmark_never_replaces_another(viewspatial, tmp_path, cli):
    gst_bench.import_release(viewspatial.path.parent / "release", tmp_path / "out")
    refused = cli("import", write_spacecast(tmp_path / "release"), "--out", tmp_path / "out")
    assert refused.status == 1 and "--out spacecast-bench" in refused.err
    assert (
        json.loads((tmp_path / "out" / "manifest.json").read_text())["fingerprint"] == viewspatial.fingerprint
    )


def test_an_unknown_folder_is_told_every_layout(tmp_path, cli):
    err = cli("import", tmp_path, "--out", tmp_path / "out").err
    assert all(name in err for name in ("GST-full.json", "ViewSpatial-Bench.json", "data/test-*.parquet"))
