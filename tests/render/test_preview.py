import av
import pytest
from PIL import Image

from gstkit.cli import main
from gstkit.world import load_world


def test_a_preview_holds_a_walk_maps_and_a_world_that_previews_again(tmp_path, capsys):
    assert main(["preview", "--seed", "1", "--kind", "flat", "--size", "96x64", "--out", str(tmp_path)]) == 0
    assert "Flat" in capsys.readouterr().out
    with av.open(str(tmp_path / "walk.mp4")) as video:
        assert next(video.decode()).to_image().size == (96, 64)
        assert video.streams.video[0].frames > 100
    for name in ("map-easy.png", "map-medium.png", "map-hard.png", "route.png"):
        with Image.open(tmp_path / name) as image:
            assert image.size == (96, 64)
    assert (tmp_path / "sheet.jpg").stat().st_size
    assert load_world(tmp_path / "world.zip").kind == "flat"

    own = tmp_path / "world.glb"
    before = own.read_bytes()
    assert main(["preview", "--scene", str(own), "--size", "64x64", "--out", str(tmp_path)]) == 0
    assert load_world(tmp_path / "world.zip").kind == "imported"
    assert own.read_bytes() == before


@pytest.mark.parametrize("size", ["641x512", "640", "0x0", "9000x9000"])
def test_a_size_that_video_cannot_have_is_refused(size, capsys):
    with pytest.raises(SystemExit):
        main(["preview", "--size", size])
    assert "two even numbers" in capsys.readouterr().err


@pytest.mark.parametrize(
    "flags", [["--kind", "castle"], ["--scene", "absent.glb"], ["--scene", "absent.zip"]]
)
def test_a_bad_source_is_named_and_nothing_is_written(flags, tmp_path, capsys):
    assert main(["preview", *flags, "--out", str(tmp_path / "out")]) == 1
    assert flags[1] in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
