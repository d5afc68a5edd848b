"""Anthropic's and Google's own clients, the batch APIs, and the services' faults, against a local server."""

import json
import socket
import threading
import time
from contextlib import suppress

import pytest

from gstkit.run import batches
from tests.run.endpoint import completion, error

AZURE = "Exceeded maximum number of images (50) allowed in the request."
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


def test_a_model_that_only_streams_is_asked_again_and_its_thought_is_kept(ask, server, stored):
    deltas = [{"reasoning_content": "Or B?"}, {"content": "Answer:"}, {"content": " A"}]
    chunks = [{"choices": [{"delta": delta}]} for delta in deltas] + [
        {"choices": [{"delta": {}, "finish_reason": "stop"}]},
        {
            "usage": {
                "prompt_tokens": 9,
                "completion_tokens": 7,
                "completion_tokens_details": {"reasoning_tokens": 4},
            }
        },
    ]
    events = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n\n"
    refusal = error(400, "This model only support stream mode, please enable the stream parameter.")
    server.script = lambda _, body: events if body.get("stream") else refusal
    assert ask("--limit", 1).status == 0
    [row] = stored()
    assert (row["prediction"], row["reasoning"], row["reasoning_tokens"]) == ("Answer: A", "Or B?", 4)


@pytest.mark.parametrize(
    ("model", "fault", "said"),
    [
        (
            "anthropic/claude",
            error(400, "Your credit balance is too low to access the API."),
            "out of credit",
        ),
        ("gemini/pro", error(400, "API key not valid. Please pass a valid API key."), "refused the key"),
        (
            "openai/routed",
            error(400, "Provider returned error", metadata={"raw": json.dumps(error(400, AZURE)[1])}),
            "number of images (50) allowed in the request.'. Raise the server's limit, or lower --frames",
        ),
    ],
)
def test_a_cause_behind_a_400_is_named(ask_of, server, model, fault, said):
    server.script = lambda *_: fault
    assert said in ask_of(model).err


def test_vllm_gets_a_warning_about_the_order_of_pictures(ask, server):
    server.script = lambda *_: completion() | {"prompt_logprobs": None}
    assert "--interleave-mm-strings" in ask("--limit", 1).out


def test_no_reply_is_paid_for_and_dropped(ask, server):
    result = ask("--limit", 1, "--param", "n=5")
    assert [request.body.get("n", 1) for request in server.requests] == [
        1
    ] * 5 and "over 5 samples" in result.out


def test_a_dry_run_and_a_run_give_money_from_the_librarys_prices(ask_of):
    planned = json.loads(ask_of("openai/gpt-4o", "--dry-run", "--json").out)
    dollars = planned["input_tokens"] * 2.5e-6, planned["most_output_tokens"] * 10e-6
    assert planned["cost_usd"] == pytest.approx([dollars[0], sum(dollars)], abs=1e-4)
    spent = json.loads(ask_of("openai/gpt-4o", "--json").out)
    assert spent["cost_usd"] == pytest.approx(2 * (60 * 2.5e-6 + 40 * 1.25e-6 + 3 * 10e-6))


def test_the_timeout_bounds_a_server_that_drips(ask):
    def drip(listener):
        with suppress(OSError), listener.accept()[0] as connection:
            connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 1000\r\n\r\n")
            for _ in range(1000):
                connection.sendall(b" ")
                time.sleep(0.02)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=drip, args=(listener,), daemon=True).start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
        result = ask("--limit", 1, "--base-url", url, "--timeout", 1, "--retries", 0)
    assert "no whole answer from the server within 1 s" in result.err
