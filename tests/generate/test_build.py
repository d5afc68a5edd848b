import json
import math
import shutil
import subprocess
import sys
import time

import pytest
from datasets import load_dataset

import gst_bench
from gstkit.audit import audit
from gstkit.data import open_dataset
from gstkit.data.writing import WORK, draft_of, drafting
from gstkit.generate import Settings, secret
from gstkit.generate.jobs import result_file
from gstkit.tasks import GLOBAL_TASKS, TASKS


def test_all_three_configs_load_and_every_task_is_there(generated, tmp_path):
    for config, split in (("GST-Bench", "test"), ("GST-Train", "train")):
        rows = load_dataset(str(generated.path), config, split=split, cache_dir=tmp_path)
        assert list(rows["task"]) == [task.name for task in GLOBAL_TASKS for _ in range(2)]
    local = load_dataset(str(generated.path), "GST-Bench-Local", split="test", cache_dir=tmp_path)
    assert {row["competency"] for row in local} == {"local_video", "local_image"}
    assert gst_bench.frames(local[0], generated.path, count=2)[0].size == (640, 512)
    assert "Scores without the video" in (generated.path / "README.md").read_text()


def test_a_local_set_is_its_global_question_with_the_camera_turned(generated):
    by_uid = {question.uid: question for question in generated.questions()}
    for local in generated.questions("GST-Bench-Local"):
        original = by_uid[local.global_uid]
        ours, theirs = local.truth["pose"], original.truth["pose"]
        assert local.truth["target"] == original.truth["target"]
        assert ours | {"yaw_deg": 0} == theirs | {"yaw_deg": 0} and ours != theirs
        assert local.video == (original.video if TASKS[local.task].video else None)
        assert ("walked" in " ".join(local.texts)) == bool(local.video)
        assert (
            local.answer == original.answer
            if TASKS[local.task].kind == "distance"
            else abs(int(local.answer)) <= 40
        )


def test_a_direction_is_positive_when_the_map_shows_the_target_to_the_left(generated):
    directions = [q for q in generated.questions() if "Direction" in q.task]
    assert directions
    for question in directions:
        (x, y, heading), (target_x, target_y) = (question.truth["on_map"][key] for key in ("pose", "target"))
        left, up = (x - target_x) * 640, (y - target_y) * 512
        assert math.cos(math.atan2(left, up) - math.radians(heading + int(question.answer))) > 0.999


def test_a_killed_build_does_not_load_and_resumes_to_what_two_workers_made(generated, tmp_path, cli):
    out = tmp_path / "gst-bench"
    arguments = ["build", "--out", str(out), "--scenes", "1", "--train-scenes", "1", "--workers", "1"]
    first = draft_of(out) / result_file(next(Settings(scenes=1).jobs()))
    with subprocess.Popen(
        [sys.executable, "-m", "gstkit.cli", *arguments], stderr=subprocess.DEVNULL
    ) as build:
        while not first.exists() and build.poll() is None:
            time.sleep(0.05)
        build.kill()
    assert first.exists() and not out.exists()
    assert not list(draft_of(out).rglob("*.parquet"))
    assert "unfinished build with other settings" in cli(*arguments, "--seed", "1").err
    [route] = draft_of(out).glob("worlds/test_*/route-0.json")
    written = route.stat().st_mtime_ns

    resumed = cli(*arguments)
    assert "view shows too little" in resumed.out
    assert (out / route.relative_to(draft_of(out))).stat().st_mtime_ns == written
    assert open_dataset(out).manifest == generated.manifest
    assert not (out / WORK).exists()


def test_a_count_that_cannot_be_met_is_reported(generated, tmp_path, cli):
    settings, out = Settings(scenes=1, train_scenes=0), tmp_path / "short"
    rows = [question.as_row() for question in generated.questions()][1:]
    with pytest.raises(KeyboardInterrupt), drafting(out, settings.as_dict()) as draft:
        result = {"rows": rows, "rejected": {}, "frames": 0, "cpu_seconds": 0}
        (draft / result_file(next(settings.jobs()))).write_text(json.dumps(result))
        raise KeyboardInterrupt
    printed = cli("build", "--out", out, "--scenes", 1, "--train-scenes", 0).out
    assert printed.split()[-3:] == [GLOBAL_TASKS[0].name, "1", "2"]
    assert "1 of the 2 questions wanted" in (out / "README.md").read_text()


def test_a_hard_secret_set_gives_nothing_away_and_scores_in_private(tmp_path, cli, monkeypatch):
    seed = 0x9E3779B97F4A7C15F39CC0605CEDC834
    monkeypatch.setattr(secret.secrets, "randbits", lambda _: seed)
    public, private = tmp_path / "set", tmp_path / "set-private"
    arguments = (
        "build",
        "--secret",
        "--out",
        public,
        "--scenes",
        1,
        "--train-scenes",
        0,
        "--difficulty",
        "hard",
    )
    assert str(seed) not in cli(*arguments).out
    shown, kept = open_dataset(public), open_dataset(private)
    assert kept.manifest.origin["seed"] == seed
    assert not any(str(seed).encode() in path.read_bytes() for path in public.rglob("*") if path.is_file())
    assert {
        (q.answer, q.truth, q.factors) for config in shown.manifest.configs for q in shown.questions(config)
    } == {(None,) * 3}
    assert audit(shown).ok and audit(kept).ok

    linked = {question.global_uid for question in kept.questions("GST-Bench-Local")}
    far = [
        q.factors["rooms_between"] for q in kept.questions() if "Egocentric" in q.task and q.uid not in linked
    ]
    assert min(far) >= 1

    right = {
        ours.uid: theirs.answer for ours, theirs in zip(shown.questions(), kept.questions(), strict=True)
    }
    (tmp_path / "right.json").write_text(json.dumps(right))
    assert "has no answers" in cli("score", tmp_path / "right.json", "--data", public).err
    assert (
        json.loads(cli("score", tmp_path / "right.json", "--data", private, "--json").out)["average"] == 100
    )

    assert "cannot be made again" in cli(*arguments).err
    shutil.rmtree(public)
    assert cli(*arguments).status == 0
    assert open_dataset(public).manifest == shown.manifest
