"""A material, from its folder to its verdict."""

import json

import numpy as np
import pytest

from learned_shader import LearnedShader
from learned_shader.materials.drawing import lit, lit_pixels
from learned_shader.media.reading import read_image
from learned_shader.run import saver
from learned_shader.sources import open_source
from learned_shader.sources.materials.lighting import Shot

from maps import material, psnr, saved_set
from support import NEBULA
from viewing import open_app, run


def shown(cli, folder, subject, *flags):
    cli("render", subject, "-o", folder / "shown.npy", *flags)
    return np.load(folder / "shown.npy")[..., :3]


def test_it_beats_block_compression_in_its_bits_at_every_level(cli, learned_material, tmp_path):
    source, directory = learned_material
    result = json.loads(cli("eval", directory, source, "--json").stdout)
    facts, verdict = json.loads(cli("info", directory, "--json").stdout), result["verdict"]
    assert 0.9 * 128**2 < facts["gpuBytes"] == result["gpuBytes"] <= 128**2
    assert facts["gpuBytes"] < facts["fallbackGpuBytes"] < 2 * facts["gpuBytes"]
    assert 0.8 * facts["gpuBytes"] < verdict["texture"]["bytes"] <= facts["gpuBytes"]
    assert result["psnr"] > verdict["texture"]["psnr"] + 2 > 32
    assert result["psnr"] == facts["psnr"]
    assert result["looksRight"]
    assert verdict["replace"]
    assert [each["size"][0] for each in result["levels"]] == [128 >> n for n in range(8)]
    assert min(each["psnr"] for each in result["levels"]) > 30
    assert 0 < result["roles"]["normal"]["degrees"] < 4

    found = shown(cli, tmp_path, directory, "--show", "color")
    expected = result["roles"]["color"]["psnr"]
    assert psnr(found, material((128, 128))["color"]) == pytest.approx(expected, abs=0.05)
    pair = [
        shown(cli, tmp_path, each, "--show", "normal", "--level", 2) for each in learned_material
    ]
    assert pair[0].shape == (32, 32, 3)
    assert psnr(*pair) > 28
    assert psnr(*(shown(cli, tmp_path, each, "--size", "96x64") for each in learned_material)) > 33
    assert read_image(directory / "comparison.png").pixels.shape[1] == 256 * (3 + 7)
    assert "Replace it? Yes" in cli("eval", directory, source).stdout


def test_it_has_no_seam_and_does_not_shimmer(device, learned_material):
    source = open_source(device, str(learned_material[0]))
    draws = source.draw, lit(LearnedShader.load(device, learned_material[1]))

    def wall(draw, level, u):
        return lit_pixels(device, draw, (64, 64), Shot("wall", level, (u, 0.0)), None)[..., :3]

    errors = np.abs(np.subtract(*(wall(draw, -1, 0.0) for draw in draws)))
    assert errors[:, 30:34].mean() < 2 * errors.mean()
    assert errors[30:34].mean() < 2 * errors.mean()
    for level in (1.0, 2.5, 4.0):
        # As it slides by a pixel, no step may be sharper than the mips of the maps themselves have.
        frames = [[wall(draw, level, n / 8 * 2**level / 128) for n in range(9)] for draw in draws]
        theirs, ours = np.sqrt(np.square(np.diff(frames, axis=1)).mean((1, 2, 3, 4)))
        assert 0.6 * theirs < ours < 1.2 * theirs


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "flags"),
    [("set", ["--latents", "rgba4"]), ("set", []), ("bricks", ["--vary", "wet=0:1"])],
)
def test_a_run_repeats_to_the_bit_across_a_stop(cli, tmp_path, monkeypatch, source, flags):
    source = saved_set(tmp_path / "set", (100, 60)) if source == "set" else source
    flags = [*flags, "--steps", 300, "--size", "100x60"]
    cli("train", source, "-o", tmp_path / "whole", *flags)
    with monkeypatch.context() as patch:

        def check(self):
            if self.saved_steps:
                self._signals.append(2)
                raise saver.StoppedError

        patch.setattr(saver.RunSaver, "check", check)
        cli("train", source, "-o", tmp_path / "cut", "--save-every", 101, *flags, status=130)
    assert json.loads((tmp_path / "cut" / "weights.json").read_text())["steps"] < 300
    cli("train", source, "-o", tmp_path / "cut", "--resume", tmp_path / "cut")
    one, other = ((tmp_path / name / "weights.f16").read_bytes() for name in ("whole", "cut"))
    assert one == other


@pytest.mark.slow
def test_a_procedural_material_keeps_its_slider(cli, tmp_path):
    flags = ["--vary", "wet=0:1", "--size", "128x128"]
    cli("train", "bricks", *flags, "--bits-per-texel", 12, "-o", tmp_path / "out")
    found, wanted = (
        [shown(cli, tmp_path, *words, "--show", "roughness", "--uniform", "wet", w) for w in (0, 1)]
        for words in ([tmp_path / "out"], ["bricks", *flags])
    )
    assert psnr(*wanted) < 12
    assert psnr(found, wanted) > 32


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("train SET -o OUT --model tiny", "A material takes no --model"),
        ("train SET -o OUT --max-kib 64", "follows from --bits-per-texel"),
        ("train SET -o OUT --map sheen=a.png", "no role 'sheen'"),
        ("train SET -o OUT --map color=a.png", "a.png, which is not here"),
        ("train SET -o OUT --bits-per-texel 0", "from 1 to 24"),
        ("train SET -o OUT --resume DIR --latents rgba4", "cannot change when resuming"),
        ("train silk -o OUT --bits-per-texel 4", "silk is not one"),
        ("render DIR -o OUT.png --level 8", "from 0 to 7"),
        ("render DIR -o OUT.png --show opacity", "no opacity map"),
        ("render DIR -o OUT.png --show color --size 64x64", "leave out --size"),
        ("render silk -o OUT.png --show color", "for materials"),
        ("eval DIR silk", "silk is not one"),
        ("eval DIR SET --map height=none", "the same --map flags"),
        ("eval NEBULA SET", "the checkpoint is not of one"),
        ("export DIR -o OUT.html", "lights nothing"),
        ("export DIR -o OUT.shader --godot-version 3", "for Godot 4"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(cli, learned_material, tmp_path, words, cause):
    names = dict(zip(("SET", "DIR"), learned_material, strict=True)) | {"NEBULA": NEBULA}
    line = [names.get(word, word.replace("OUT", str(tmp_path / "out"))) for word in words.split()]
    assert cause in cli(*line, status=1).stderr
    assert not list(tmp_path.iterdir())


def test_no_map_is_written_over(cli, learned_material):
    source, directory = learned_material
    file = next(source.glob("*Color.png"))
    before = file.read_bytes()
    for subject in (source, directory):
        cli("render", subject, "--show", "normal", "-o", file, status=1)
    assert file.read_bytes() == before


@pytest.mark.slow
def test_the_viewer_learns_it_and_plays_it(device, learned_material, tmp_path):
    source, directory = learned_material
    app = open_app(device, str(source), size=None)
    run(app, 2)
    first = app.readouts.metrics.psnr
    run(app, 25)
    assert app.readouts.metrics.psnr > first + 5
    app.session.save(tmp_path / "saved")
    both = open_app(device, str(source), directory, size=None)
    run(both, 2)
    assert both.readouts.metrics.psnr > 33
    alone = open_app(device, None, directory, size=None)
    run(alone, 2)
    assert alone.session.has_learned_frame
    assert (alone.playing, alone.session.parameter) == (False, 0)
