"""The experiments of a paper, from a run's flags to its table and figure."""

import csv
import io
import json
import re
import shutil
import subprocess

import pytest

from tests.run.endpoint import completion


def test_a_system_prompt_and_an_instruction_are_sent_and_bind_the_run(ask, server):
    assert ask("--limit", 1, "--system", "Be brief.", "--instruction", "Take care.").status == 0
    system, user = server.requests[0].body["messages"]
    assert (system["content"], user["content"][-1]["text"].strip()) == ("Be brief.", "Take care.")
    assert ask("--limit", 1, "--system", "Be long.").status and len(server.requests) == 1


def test_samples_are_all_kept(ask, server):
    result = ask("--limit", 2, "--samples", 3)
    assert len(server.requests) == 6 and "vote" in result.out
    ask("--limit", 2, "--samples", 3)
    assert len(server.requests) == 6


def test_shards_ask_each_question_once_and_merge(ask, server):
    ask("--shard", "1/2")
    half = len(server.requests)
    merged = json.loads(ask("--shard", "2/2", "--json").out)
    assert (half < 36, len(server.requests), merged["missing"]) == (True, 36, 0)


def test_a_budget_stops_the_run(ask, server):
    result = ask("--price", 10_000, 0, "--budget", 2, "--concurrency", 1)  # A dollar a request.
    assert result.status and 2 <= len(server.requests) <= 4


def test_an_extractor_gets_only_unreadable_replies_and_only_once(
    cli, server, imported, tmp_path, monkeypatch
):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    first, second = [q for q in imported.questions("GST-Bench") if q.answer in "ABCD"][:2]
    file = tmp_path / "replies.json"
    file.write_text(json.dumps({first.uid: "the one with a long hall", second.uid: second.answer}))
    server.script = lambda *_: completion(first.answer)
    plain = json.loads(cli("score", file, "--data", imported.path, "--json").out)
    for _ in range(2):
        helped = json.loads(
            cli("score", file, "--data", imported.path, "--json", "--extractor", "openai/m").out
        )
    assert (len(server.requests), plain["unreadable"], helped["unreadable"]) == (1, 1, 0)
    assert helped["average"] > plain["average"]


@pytest.mark.parametrize(("form", "kind"), [("text", "text"), ("map", "image_url")])
def test_an_oracle_puts_the_layout_first_and_marks_the_score(cli, server, generated, tmp_path, form, kind):
    where = "--base-url", server.url, "--data", generated.path, "--out", tmp_path / "run"
    result = cli("run", "openai/m", *where, "--limit", 1, "--blind", "--oracle", form)
    content = server.requests[0].body["messages"][0]["content"]
    assert "true layout" in content[0]["text"] and content[form == "map"]["type"] == kind
    assert f"oracle {form}" in result.out


@pytest.fixture
def runs(cli, imported, tmp_path):
    for seed in (1, 2):
        cli("run", "baseline/random", "--data", imported.path, "--seed", seed, "--out", tmp_path / str(seed))
    return tmp_path / "1", tmp_path / "2", "--data", imported.path


def test_a_table_holds_the_scores_and_a_figure_is_drawn(cli, runs, tmp_path):
    score = json.loads(cli("score", runs[0], *runs[2:], "--json").out)["average"]
    assert f"{score:.1f}" in cli("table", *runs, "--against", runs[0], "--published").out
    assert (
        len(list(csv.DictReader(io.StringIO(cli("table", *runs, "--questions", "--format", "csv").out))))
        == 72
    )
    for kind in ("bars", "radar"):
        assert cli("plot", *runs, "--kind", kind, "--out", tmp_path / "figure.pdf").status == 0
        assert (tmp_path / "figure.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("kind", ["frames", "cost"])
def test_a_figure_against_a_setting_has_plain_numbers_on_its_axis(ask, cli, imported, tmp_path, kind):
    runs = [tmp_path / str(frames) for frames in (1, 3)]
    for frames, out in zip((1, 3), runs, strict=True):
        ask("--limit", 2, "--frames", frames, "--price", 10 * frames**3, 0, "--out", out)
    cli("plot", *runs, "--data", imported.path, "--kind", kind, "--out", tmp_path / "figure.svg")
    texts = re.findall(r"<!-- (.*?) -->", (tmp_path / "figure.svg").read_text())
    assert "3" in texts and not any("$" in text for text in texts)


def test_the_latex_compiles_whatever_a_model_is_called(cli, runs, tmp_path):
    if not shutil.which("pdflatex"):
        pytest.skip("there is no pdflatex on PATH")
    table = cli(
        "table", *runs, "--format", "latex", "--label", r"[a_b] 5% & \x{ #1 ^~$", "--label", "通义 é"
    ).out
    preamble = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "paper.tex").write_text(f"{preamble}\n{table}\n\\end{{document}}")
    done = subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stdout[-600:]


def test_a_sweep_runs_its_grid_resumes_and_ends_in_the_table(cli, server, imported, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    settings = f'frames = [1, 2]\nlimit = 2\nbase_url = "{server.url}"'
    (tmp_path / "grid.toml").write_text(
        f'data = "{imported.path}"\nmodels = ["openai/m"]\n[settings]\n{settings}'
    )
    for _ in range(2):
        result = cli("sweep", "grid.toml")
    assert (result.status, len(server.requests)) == (0, 4), result.err
    assert "frames 1" in result.out and "frames 2" in result.out
