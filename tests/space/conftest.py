import pytest

from tests.hub_server import running_hub


@pytest.fixture(scope="module", autouse=True)
def hub(tmp_path_factory):
    """Also keeps Gradio's analytics off, and its uploads in a folder of the tests' own."""
    with pytest.MonkeyPatch.context() as patch, running_hub(tmp_path_factory.mktemp("hf"), patch) as server:
        patch.setenv("GRADIO_TEMP_DIR", str(tmp_path_factory.mktemp("uploads")))
        yield server
