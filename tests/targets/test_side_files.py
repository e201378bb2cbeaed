import os
import re
import tempfile

import pytest

from learned_shader import LearnedShaderError
from learned_shader.targets.writer import export

from support import NEBULA, contents, random_checkpoint, textures_of


def with_grids(count, side=4):
    return random_checkpoint({"grids": [{"size": [side + n, 3]} for n in range(count)]})


def listed(path):
    return re.findall(r"_grid\d:[\s/]+(\S+),", path.read_text())


@pytest.mark.parametrize(
    "names",
    [
        ("небо.glsl", "море.glsl", "____.glsl"),
        ("my sky.wgsl", "my_sky.wgsl"),
        ("a-" * 70 + "1.hlsl", "a-" * 70 + "2.hlsl"),
    ],
    ids=["Cyrillic", "a space", "long"],
)
def test_exports_keep_their_own_grids_however_often_they_are_written(tmp_path, names):
    checkpoints = {name: with_grids(2, 4 + at) for at, name in enumerate(names)}
    for name in (*names, *reversed(names)):
        export(checkpoints[name], tmp_path / name)
    assert len(contents(tmp_path)) == 6 * len(names)
    for name, checkpoint in checkpoints.items():
        found = [(tmp_path / grid).read_bytes() for grid in listed(tmp_path / name)]
        assert found == [grid.data for grid in textures_of(checkpoint)]


def test_a_name_that_no_other_export_has_taken_stays_plain(tmp_path):
    (tmp_path / "my+sky.glsl").write_text("// a shader of the user's own")
    for name in ("my sky.glsl", "sea.glsl"):
        export(with_grids(1), tmp_path / name)
    assert listed(tmp_path / "my sky.glsl") == ["my_sky.glsl.grid0.f16"]
    assert listed(tmp_path / "sea.glsl") == ["sea.glsl.grid0.f16"]


def test_an_export_takes_away_only_the_grids_of_the_one_that_it_replaces(tmp_path, nebula):
    export(with_grids(3), tmp_path / "небо.glsl")
    (tmp_path / "____.glsl.grid7.f16").write_text("mine")
    others = contents(tmp_path)
    for checkpoint, files in ((with_grids(3), 8), (with_grids(1), 4), (nebula, 1)):
        export(checkpoint, tmp_path / "море.glsl")
        assert len(contents(tmp_path)) == len(others) + files
        assert others.items() <= contents(tmp_path).items()
    export(nebula, tmp_path / "небо.glsl", "html")
    assert set(contents(tmp_path)) == {"небо.glsl", "море.glsl", "____.glsl.grid7.f16"}


@pytest.mark.parametrize("mode", [0o600, 0o444, 0o775], ids=oct)
def test_a_replaced_file_keeps_its_mode(cli, tmp_path, mode):
    def write():
        export(with_grids(1), tmp_path / "a.glsl")
        cli("render", NEBULA, "-o", tmp_path / "a.png", "--size", "8x8")

    write()
    for path in tmp_path.iterdir():
        path.chmod(mode)
    write()
    assert [path.stat().st_mode & 0o777 for path in tmp_path.iterdir()] == [mode] * 5


def test_a_pipe_or_a_device_is_not_replaced(tmp_path, nebula):
    os.mkfifo(tmp_path / "a.glsl")
    with pytest.raises(LearnedShaderError, match="not an ordinary file"):
        export(nebula, tmp_path / "a.glsl")
    assert (tmp_path / "a.glsl").is_fifo()


def test_a_folder_that_denies_writing_is_tried_once(tmp_path, nebula, monkeypatch):
    tries = []

    def denied(path, *arguments, **options):
        tries.append(path)
        raise PermissionError(13, "Permission denied")

    with monkeypatch.context() as patch:
        patch.setattr(tempfile, "TemporaryFile", None)
        patch.setattr(os, "open", denied)
        with pytest.raises(LearnedShaderError, match="Permission denied"):
            export(nebula, tmp_path / "a.glsl")
    assert len(tries) == 1
