import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.hub_server import running_hub
from tests.space.serving import PATIENCE_S


@pytest.fixture(scope="module", autouse=True)
def hub(tmp_path_factory):
    """Also keeps Gradio's analytics off, and its uploads in a folder of the tests' own."""
    with pytest.MonkeyPatch.context() as patch, running_hub(tmp_path_factory.mktemp("hf"), patch) as server:
        patch.setenv("GRADIO_TEMP_DIR", str(tmp_path_factory.mktemp("uploads")))
        yield server


@pytest.fixture(scope="module")
def opened(space):
    """One browser and one page serve a whole file, on that file's `space`."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("there is no chromium on PATH")
    expect.set_options(timeout=PATIENCE_S * 1000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(
            viewport={"width": 1400, "height": 1000}, permissions=["clipboard-read", "clipboard-write"]
        )
        page.set_default_timeout(PATIENCE_S * 1000)
        faults = []
        page.route(
            re.compile(f"^(?!{re.escape(space.url)})"),
            lambda route: (faults.append(route.request.url), route.abort()),
        )
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("response", lambda response: response.status >= 500 and faults.append(response.url))
        page.goto(space.url)
        yield page, faults
        browser.close()


@pytest.fixture
def page(opened):
    """No test may fetch from elsewhere, raise in the page, or run a name as code."""
    page, faults = opened
    yield page
    assert faults == [] and page.evaluate("window.ran") is None
