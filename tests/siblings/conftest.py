import pytest

import gst_bench
from tests.siblings.releases import write_spacecast, write_viewspatial


@pytest.fixture(scope="session")
def viewspatial(tmp_path_factory):
    home = tmp_path_factory.mktemp("viewspatial")
    return gst_bench.import_release(write_viewspatial(home / "release"), home / "viewspatial-bench")


@pytest.fixture(scope="session")
def spacecast(tmp_path_factory):
    home = tmp_path_factory.mktemp("spacecast")
    return gst_bench.import_release(write_spacecast(home / "release"), home / "spacecast-bench")
