"""With few frames, some targets are in none of those that a model gets."""

import json
import re

from gstkit.data import frame_indices
from gstkit.data.frames import count_frames

FRAMES = 4


def unseen_in(dataset, config):
    def is_unseen(question):
        sent = frame_indices(count_frames(dataset.locate(question.video)), FRAMES)
        return not any(a <= frame <= b for a, b in question.truth["target_frames"] for frame in sent)

    with_targets = [q for q in dataset.questions(config) if "target_frames" in q.truth]
    return {q.uid for q in with_targets if is_unseen(q)}, len(with_targets)


def test_a_run_and_its_report_count_them_apart(cli, server, generated, tmp_path):
    unseen, total = unseen_in(generated, "GST-Bench")
    where = "--base-url", server.url, "--data", generated.path, "--out", tmp_path / "run"
    figures = json.loads(cli("run", "openai/m", *where, "--frames", FRAMES, "--json").out)[
        "target_in_no_frame"
    ]
    assert (figures["n"], figures["others"]) == (len(unseen), total - len(unseen)) and unseen
    cli("report", tmp_path / "run", "--data", generated.path, "--out", tmp_path / "report.html")
    assert f"no frame that was sent: {len(unseen)}." in (tmp_path / "report.html").read_text()


def test_a_training_export_leaves_them_out_and_says_so(cli, generated, tmp_path, caplog):
    unseen, _ = unseen_in(generated, "GST-Train")
    result = cli("export", "--format", "trl", "--data", generated.path, "--frames", FRAMES, "--out", tmp_path)
    kept = {json.loads(line)["uid"] for line in (tmp_path / "train/metadata.jsonl").read_text().splitlines()}
    assert kept == {q.uid for q in generated.questions("GST-Train")} - unseen
    assert re.search(rf"shows their target: {len(unseen)} ", result.err + caplog.text)
