"""A folder that is no longer what its fingerprint says gives no score, and no media."""

import hashlib
import json
import os
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import gst_bench
from gstkit.data import checksums, open_dataset
from gstkit.errors import InputError


@pytest.fixture
def folder(imported, tmp_path):
    return shutil.copytree(imported.path, tmp_path / "gst-bench")


@pytest.fixture
def answers(imported, tmp_path):
    (tmp_path / "right.json").write_text(json.dumps({q.uid: q.answer for q in imported.questions()}))
    return tmp_path / "right.json"


def shard_of(folder, config="GST-Bench"):
    return next((folder / "data" / config).iterdir())


def rewrite(folder):
    table = pq.read_table(shard_of(folder))
    rows = table.to_pylist()
    rows[0]["answer"] = "7"
    pq.write_table(pa.Table.from_pylist(rows, table.schema), shard_of(folder))


def swap(folder):
    shutil.copyfile(shard_of(folder, "GST-Bench-Local"), shard_of(folder))


def cut(folder):
    pq.write_table(pq.read_table(shard_of(folder))[:24], shard_of(folder))


def flip_a_bit(path):
    status, content = path.stat(), bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.mark.parametrize("damage", [rewrite, swap, cut, lambda folder: flip_a_bit(shard_of(folder))])
def test_a_changed_shard_stops_scoring_and_running(damage, folder, answers, cli, tmp_path):
    damage(folder)
    for command in (["score", answers], ["run", "baseline/random", "--out", tmp_path / "run"]):
        result = cli(*command, "--data", folder)
        assert result.status == 1
        assert f"{shard_of(folder).name} has changed" in result.err


@pytest.mark.parametrize("damage", [rewrite, swap, cut])
def test_a_manifest_edited_to_fit_other_rows_does_not_lend_its_fingerprint(damage, folder, answers, cli):
    before = hashlib.sha256(shard_of(folder).read_bytes()).hexdigest()
    damage(folder)
    after = hashlib.sha256(shard_of(folder).read_bytes()).hexdigest()
    (folder / "manifest.json").write_text((folder / "manifest.json").read_text().replace(before, after))
    assert "the rows of GST-Bench are not those" in cli("score", answers, "--data", folder).err


def test_a_swapped_video_and_a_truncated_picture_are_not_shown(imported, folder):
    question, other = (next(q for q in imported.questions() if q.scene == s) for s in ("scene_0", "scene_1"))
    shutil.copyfile(folder / other.video, folder / question.video)
    picture = folder / question.images[0]
    picture.write_bytes(picture.read_bytes()[:-4])
    for read, name in ((gst_bench.frames, question.video), (gst_bench.images, question.images[0])):
        with pytest.raises(InputError, match=f"{name} has changed"):
            read(question.as_row(), folder)


@pytest.mark.parametrize("tick", [0, 2])
def test_a_file_that_changes_after_it_was_read_is_caught(folder, monkeypatch, tick):
    monkeypatch.setattr(checksums, "_CLOCK_TICK_S", tick)
    dataset = open_dataset(folder)
    video = next(dataset.questions()).video
    flip_a_bit(dataset.locate(video))
    with pytest.raises(InputError, match="has changed"):
        dataset.locate(video)


@pytest.mark.parametrize(
    "change", [{"origin": []}, {"left_out": [1]}, {"answers": None}, {"origin": {"sampled_frames": "many"}}]
)
def test_a_manifest_of_the_wrong_shape_is_refused(folder, change):
    manifest = json.loads((folder / "manifest.json").read_text())
    (folder / "manifest.json").write_text(json.dumps(manifest | change))
    with pytest.raises(InputError, match="is not a dataset manifest"):
        open_dataset(folder)


def test_a_set_may_state_its_number_of_frames(folder):
    assert open_dataset(folder).sampled_frames == 64
    manifest = json.loads((folder / "manifest.json").read_text())
    (folder / "manifest.json").write_text(json.dumps(manifest | {"origin": {"sampled_frames": 96}}))
    assert open_dataset(folder).sampled_frames == 96
