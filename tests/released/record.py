"""Write stored/ with a release's own code. Never run it with newer code: that would pin nothing.

PYTHONPATH=RELEASE:RELEASE/space python record.py GENERATED

GENERATED is that release's build of the `generated` fixture: seed 0, one test and one training scene.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
import surface
from surface import ARCHIVE, STORED

import gst_bench
from gstkit.board import Model, open_board
from gstkit.board.notes import Attempt, Verdict
from gstkit.cli import main
from gstkit.data import open_dataset
from gstkit.run import grade_run
from gstkit.world import load_world
from tests.hub_server import running_hub
from tests.releases import make_records, write_records
from tests.siblings.releases import write_spacecast, write_viewspatial
from tests.space.serving import serving


def write(name, value):
    (STORED / f"{name}.json").write_text(json.dumps(value, indent=0) + "\n")


def record_board(dataset, scratch):
    from huggingface_hub import create_repo, snapshot_download

    with pytest.MonkeyPatch.context() as patch, running_hub(scratch / "hf", patch):
        create_repo(ARCHIVE, repo_type="dataset")
        board = open_board(dataset, STORED / "board", ARCHIVE)
        board.submit(STORED / "run", Model("random", "baseline", 7), user="user", sender="user")
        board.hide(board.submit(STORED / "run-local", Model("random", "baseline")).entry.id)
        first = next(dataset.questions())
        board.note(Attempt("GST-Bench", first.uid, "visitor", first.answer, "2026-01-01T00:00:00Z"))
        board.note(Verdict("GST-Bench", first.uid, "reviewer", True, True, "2026-01-01T00:00:00Z"))
        board.sync()
        shutil.copytree(snapshot_download(ARCHIVE, repo_type="dataset"), STORED / "archive")
    return {name: entry.scores.average.score for name, entry in board.entries().items()}


def record(generated, scratch):
    shutil.rmtree(STORED, ignore_errors=True)
    (scratch / "release").mkdir()
    release = write_records(scratch / "release", make_records(scratch / "release", scenes=2, local=True))
    dataset = gst_bench.import_release(release, STORED / "gst-bench")
    shutil.rmtree(STORED / "gst_metric")
    for config, out in {"GST-Bench": "run", "GST-Bench-Local": "run-local"}.items():
        main(
            [
                "run",
                "baseline/random",
                f"--data={dataset.path}",
                f"--config={config}",
                f"--out={STORED / out}",
            ]
        )
    entries = record_board(dataset, scratch)
    for lock in STORED.rglob("*.lock"):
        lock.unlink()
    world = min(generated.path.glob("worlds/*/world.zip"), key=lambda path: path.stat().st_size)
    shutil.copy(world, STORED / "world.zip")

    home = Path(shutil.copytree(STORED, scratch / "home"))
    outputs = surface.command_outputs(home) | {"metric": surface.metric_output(home)}
    with serving(open_board(home / "gst-bench", home / "board")) as served:
        endpoints = surface.space_endpoints(served)
    write("questions", surface.asked(generated))
    write("names", surface.exported_names())
    write("flags", surface.command_flags())
    write("keys", {name: sorted(surface.key_paths(output)) for name, output in outputs.items()})
    facts = {
        "fingerprint": dataset.fingerprint,
        "asked": surface.asked(dataset),
        "average": outputs["score"]["average"],
        "entries": entries,
        "endpoints": endpoints,
        "world": surface.world_facts(load_world(world)),
    }
    write("facts", facts)
    record_siblings_and_exports(scratch)


def record_siblings_and_exports(scratch):
    siblings = {}
    for name, write_release in {"viewspatial": write_viewspatial, "spacecast": write_spacecast}.items():
        dataset = gst_bench.import_release(write_release(scratch / f"{name}-release"), scratch / name)
        main(["run", "baseline/random", f"--data={dataset.path}", f"--out={scratch / f'{name}-run'}"])
        siblings[name] = {
            "fingerprint": dataset.fingerprint,
            "average": grade_run(scratch / f"{name}-run", dataset).scores.average.score,
        }
        for folder in (name, f"{name}-run"):
            shutil.copytree(scratch / folder, scratch / "siblings" / folder)
    shutil.make_archive(STORED / "siblings", "gztar", scratch / "siblings")
    write("siblings", siblings)
    write("exports", surface.export_keys(open_dataset(STORED / "gst-bench"), scratch / "exports"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        record(open_dataset(sys.argv[1]), Path(folder))
