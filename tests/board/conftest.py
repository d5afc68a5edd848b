import pytest

from gstkit.board import open_board
from tests.board.models import make_dataset
from tests.hub_server import running_hub


@pytest.fixture(scope="session")
def dataset(tmp_path_factory):
    """Eight scenes, and two questions for each task and scene. Do not change it."""
    return make_dataset(tmp_path_factory.mktemp("open") / "gst-bench")


@pytest.fixture(scope="session")
def secret(tmp_path_factory):
    """The private half of a secret set. Its public half is beside it."""
    return make_dataset(tmp_path_factory.mktemp("secret") / "gst-bench", secret=True)


@pytest.fixture
def board(dataset, tmp_path):
    return open_board(dataset, tmp_path / "board")


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with running_hub(tmp_path / "hf", monkeypatch) as server:
        yield server
