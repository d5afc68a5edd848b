"""Anthropic's and Google's own clients, the batch APIs, and the services' faults, against a local server."""

import json

import pytest

from gstkit.run import batches
from tests.run.endpoint import completion, error

CLAUDE = {
    "model": "claude",
    "content": [{"type": "thinking", "thinking": "Or B?"}, {"type": "text", "text": "A"}],
    "stop_reason": "end_turn",
    "usage": {"input_tokens": 60, "cache_read_input_tokens": 40, "output_tokens": 3},
}
GEMINI = {
    "candidates": [
        {"content": {"parts": [{"text": "Or B?", "thought": True}, {"text": "A"}]}, "finishReason": "STOP"}
    ],
    "usageMetadata": {"promptTokenCount": 100, "candidatesTokenCount": 3},
}


@pytest.fixture
def ask_of(cli, command, monkeypatch):
    for name in ("ANTHROPIC_API_KEY", "GEMINI_API_KEY"):
        monkeypatch.setenv(name, "a-test-key")
    return lambda model, *flags: cli("run", model, *command[2:], "--limit", 2, *flags)


@pytest.mark.parametrize(
    ("model", "answer", "flags", "sent"),
    [
        ("anthropic/claude", CLAUDE, [], "image/jpeg"),
        ("gemini/pro", GEMINI, ["--video", "native"], "video/mp4"),
    ],
)
def test_a_makers_client_sends_the_video_and_keeps_thought_apart(
    ask_of, server, stored, model, answer, flags, sent
):
    server.script = lambda *_: answer
    result = ask_of(model, *flags)
    assert result.status == 0, result.err
    assert sent in json.dumps(server.requests[0].body)
    assert [(row["prediction"], row["input_tokens"]) for row in stored()] == [("A", 100)] * 2


def test_a_server_that_takes_video_gets_a_video_url(ask, server):
    ask("--video", "native", "--limit", 1)
    assert "video_url" in [part["type"] for part in server.requests[0].body["messages"][0]["content"]]


@pytest.mark.parametrize("family", ["openai", "anthropic"])
def test_a_batch_that_was_sent_is_not_sent_again(ask_of, server, stored, monkeypatch, family):
    keys, state = [], {"ended": False, "sent": 0}

    def anthropic(_, body):
        if isinstance(body, dict):
            state["sent"] += 1
            keys.extend(request["custom_id"] for request in body["requests"])
        if server.requests[-1].path.endswith("/results"):
            rows = ({"custom_id": key, "result": {"type": "succeeded", "message": CLAUDE}} for key in keys)
            return "".join(json.dumps(row) + "\n" for row in rows)
        status = "ended" if state["ended"] else "in_progress"
        return {"id": "job", "processing_status": status, "results_url": f"{server.url}/results"}

    def openai(_, body):
        path = server.requests[-1].path
        if path.endswith("/files"):
            keys.extend(json.loads(line)["custom_id"] for line in body.splitlines() if line.startswith(b"{"))
            return {"id": "in"}
        if path.endswith("/content"):
            rows = (
                {"custom_id": key, "response": {"status_code": 200, "body": completion()}} for key in keys
            )
            return "".join(json.dumps(row) + "\n" for row in rows)
        state["sent"] += isinstance(body, dict)
        return {
            "id": "job",
            "status": "completed" if state["ended"] else "in_progress",
            "output_file_id": "out",
        }

    def stop(_):
        raise KeyboardInterrupt

    server.script = {"openai": openai, "anthropic": anthropic}[family]
    with monkeypatch.context() as patched:
        patched.setattr(batches, "time", type("Clock", (), {"sleep": staticmethod(stop)}))
        assert ask_of(f"{family}/model", "--batch").status
    state["ended"] = True
    result = ask_of(f"{family}/model", "--batch")
    assert (result.status, state["sent"], len(stored())) == (0, 1, 2), result.err


def test_a_passing_throttle_is_retried_and_a_request_that_is_too_large_is_not(ask, server, stored):
    throttle = error(
        429, "Allocated quota exceeded, please increase your quota limit.", code="insufficient_quota"
    )
    server.script = lambda number, _: throttle if number == 0 else None
    assert ask("--limit", 1).status == 0
    too_large = error(
        429, "Request too large for model on tokens per min (TPM): Limit 30000, Requested 50000."
    )
    server.script = lambda *_: too_large
    assert ask("--limit", 2).status
    assert (len(server.requests), len(stored())) == (3, 1)
