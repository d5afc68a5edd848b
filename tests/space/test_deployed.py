"""What `publish` uploads, run as Hugging Face runs it, against our own Hub."""

import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest
from gradio_client import handle_file
from gradio_client.exceptions import AppError

from gstkit.board import open_board
from gstkit.board.notes import Verdict
from tests.board.models import make_dataset, replies_of, write_replies
from tests.hub_server import token_of
from tests.space.serving import PATIENCE_S, api_client, free_port

# A Space installs requirements.txt and nothing more.
_START = """
import runpy, sys
sys.modules.update(dict.fromkeys(["datasets", "evaluate", "numba", "openai", "scipy", "shapely", "trimesh"]))
import gst_space, gstkit
assert gstkit.__file__.startswith(sys.argv[1]) and gst_space.__file__.startswith(sys.argv[1])
runpy.run_path("app.py", run_name="__main__")
"""


@contextmanager
def deployed(hub, disk):
    repo = hub.repos["space", "operator/gst-bench"]
    for name, content in repo.files.items():
        (disk / name).parent.mkdir(parents=True, exist_ok=True)
        (disk / name).write_bytes(content)
    environment = (
        hub.environment()
        | repo.settings["variables"]
        | {
            "HF_HOME": str(disk / ".cache"),
            "SYSTEM": "spaces",
            "SPACE_ID": "operator/gst-bench",
            "OAUTH_CLIENT_ID": "space",
            "OAUTH_CLIENT_SECRET": "made-up",
            "OAUTH_SCOPES": "profile",
            "OPENID_PROVIDER_URL": hub.url,
            "GRADIO_SERVER_NAME": "127.0.0.1",
            "GRADIO_SERVER_PORT": str(free_port()),
        }
    )
    command = [sys.executable, "-c", _START, disk]
    with subprocess.Popen(command, cwd=disk, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = next(line for line in process.stdout if line.startswith("The Space is at")).split()[4]
            with httpx.Client(base_url=url, timeout=PATIENCE_S, trust_env=False) as http:
                yield process, url, http
        finally:
            process.kill()


def signed_in(http):
    """The cookie of a sign-in. It is marked secure, so on plain HTTP it is carried by hand."""
    started = http.get("login/huggingface")
    callback = http.get(started.headers["Location"]).headers["Location"]
    finished = http.get(callback, headers={"Cookie": f"session={started.cookies['session']}"})
    return {"Cookie": f"session={finished.cookies['session']}"}


def test_a_published_space_signs_people_in_and_keeps_its_board_through_kill_9(
    hub, cli, tmp_path, monkeypatch
):
    secret = make_dataset(tmp_path / "gst-bench", secret=True)
    assert cli("publish", "operator", "--data", tmp_path / "gst-bench").status == 0
    first, second = (write_replies(tmp_path / f"{n}.jsonl", replies_of(secret, n)) for n in (1, 0.5))

    with deployed(hub, tmp_path / "first disk") as (_, url, http):
        assert "sign in" in cli("submit", first, "--name", "m", "--space", url).err
        with (
            api_client(url, oauth_token="hf_expired") as client,
            pytest.raises(AppError, match="did not confirm"),
        ):
            client.predict(handle_file(first), name="m", api_name="/submit")
        with api_client(url, headers=signed_in(http)) as client:
            assert (
                client.predict(handle_file(first), name="by cookie", api_name="/submit")["user"] == "user-a"
            )
        with monkeypatch.context() as other:
            other.setenv("HF_TOKEN", token_of("user-b"))
            flags = ("submit", second, "--name", "by token", "--space", url, "--sign-in")
            hub.failing = "/commit/"
            assert "not saved" in cli(*flags).err
            assert "by token" not in http.post("gst/leaderboard").text
            hub.failing = None
            assert cli(*flags).status == 0
            spare = [write_replies(tmp_path / f"{n}.jsonl", replies_of(secret, n)) for n in (0.2, 0.3, 0.4)]
            for file in spare[:2]:
                assert cli("submit", file, "--name", "spare", "--space", url, "--sign-in").status == 0

    laptop = open_board(secret, tmp_path / "operator's laptop", "operator/gst-bench-board")
    for entry in laptop.entries().values():
        laptop.hide(entry.id, entry.model.name == "spare")

    with deployed(hub, tmp_path / "second disk") as (process, url, http):
        page = http.post("gst/leaderboard").text
        assert all(text in page for text in ("by cookie", "by user-a", "by token", "by user-b"))
        assert "spare" not in page
        with (
            api_client(url, oauth_token=token_of("user-b")) as client,
            pytest.raises(AppError, match="limit of 3"),
        ):
            client.predict(handle_file(spare[2]), name="m", api_name="/submit")
        assert http.get(f"gst/file/{next(secret.questions()).video}").status_code == 200
        verdict = {"mode": "review", "q": "q6", "go": "judge", "view_located": "yes", "reviewer": "user-b"}
        assert "Sign in" in http.post("gst/trial", params=verdict).text
        http.post("gst/trial", params=verdict, headers=signed_in(http))
        process.terminate()
        assert process.wait(PATIENCE_S) == 0

    [kept] = open_board(secret, tmp_path / "laptop", "operator/gst-bench-board").store.notes(Verdict)
    assert (kept.uid, kept.reviewer) == ("q6", "user-a")
