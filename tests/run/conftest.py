import json

import pytest

from gstkit.run import dispatch
from tests.run.endpoint import serve


@pytest.fixture(autouse=True)
def _short_waits_and_no_keys(monkeypatch):
    monkeypatch.setattr(dispatch, "FIRST_WAIT_S", 0.01)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)


@pytest.fixture
def server():
    with serve() as endpoint:
        yield endpoint


@pytest.fixture
def command(server, imported, tmp_path):
    """The arguments of a run against that server."""
    where = "--base-url", server.url, "--data", imported.path, "--out", tmp_path / "run"
    return ["run", "openai/model", *map(str, where), "--frames", "2"]


@pytest.fixture
def ask(cli, command):
    return lambda *flags: cli(*command, *flags)


@pytest.fixture
def stored(tmp_path):
    return lambda: [
        json.loads(line) for line in (tmp_path / "run/predictions.jsonl").read_text().splitlines()
    ]
