"""The real Hub client, against a server of our own."""

import json
import shutil
import subprocess
import sys

import pytest

import gst_bench
from gstkit.data import open_dataset
from tests.hub_server import running_hub
from tests.releases import FRAMES, frame_number, write_records


@pytest.fixture
def hub(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with running_hub(tmp_path / "hf", monkeypatch) as server:
        yield server


def test_import_fetches_the_official_id_by_default_and_records_its_commit(hub, release, imported, cli):
    commit = hub.add("qwerirwq/GST-Bench", release)
    assert cli("import").status == 0
    shutil.rmtree(hub.home)
    dataset = open_dataset("gst-bench")
    assert dataset.fingerprint == imported.fingerprint
    assert dataset.manifest.origin == {"release": "qwerirwq/GST-Bench", "revision": commit}
    assert all(dataset.locate(path) for question in dataset.questions() for path in question.media)


def test_a_revision_is_imported_as_it_was(hub, release, imported, cli, tmp_path):
    first = hub.add("user-a/release", release, tag="v1")
    later = shutil.copytree(release, tmp_path / "later")
    hub.add("user-a/release", write_records(later, json.loads((later / "GST-full.json").read_text())[:5]))
    for revision in ("v1", first):
        assert cli("import", "user-a/release", "--revision", revision).status == 0
        assert open_dataset("gst-bench").fingerprint == imported.fingerprint
    cli("import", "user-a/release")
    assert len(list(open_dataset("gst-bench").questions())) == 5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["user-a/absent"], "neither a folder nor a dataset"),
        (["user-a/closed"], "hf auth login"),
        (["user-a/open", "--revision", "v9"], "no revision 'v9'"),
    ],
)
def test_what_the_hub_does_not_have_is_explained(hub, cli, tmp_path, arguments, message):
    hub.add("user-a/open")
    hub.add("user-a/closed", private=True)
    result = cli("import", *arguments)
    assert result.status == 1 and message in result.err
    assert not (tmp_path / "gst-bench").exists()


def test_a_hub_that_is_down_is_explained_and_leaves_the_earlier_folder(hub, release, imported, cli):
    cli("import", release)
    hub.stop()
    result = cli("import", "user-a/release")
    assert result.status == 1 and "fetching it from the Hub failed" in result.err
    assert open_dataset("gst-bench").fingerprint == imported.fingerprint


def test_a_rows_frames_come_from_a_hub_id_with_only_its_own_video_fetched(hub, imported):
    hub.add("user-a/set", imported.path)
    row = next(imported.questions()).as_row()
    frames = gst_bench.frames(row, data="user-a/set", count=2)
    assert [frame_number(frame) for frame in frames] == pytest.approx([0, FRAMES - 1], abs=1)
    fetched = {line.split("/", 6)[6] for line in hub.requests if "/resolve/" in line}
    assert fetched == {"manifest.json", row["video"]}


def test_load_dataset_reads_a_published_folder_whole_and_streaming(hub, imported, cli):
    assert cli("publish", "operator", "--data", imported.path).status == 0
    script = """
import datasets, json
datasets.config.USE_PARQUET_EXPORT = False  # That would ask the dataset viewer, which is another host.
whole = datasets.load_dataset("operator/gst-bench", split="test")
local = datasets.load_dataset("operator/gst-bench", "GST-Bench-Local", split="test", streaming=True)
print(json.dumps([list(whole), list(local)]))
"""
    result = subprocess.run(
        [sys.executable, "-c", script], env=hub.environment(None), capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    expected = [[q.as_row() for q in imported.questions(config)] for config in (None, "GST-Bench-Local")]
    assert json.loads(result.stdout) == expected
