"""However a set is saved, it gives the same maps."""

import numpy as np
import pytest
from PIL import Image

from learned_shader.base.errors import LearnedShaderError
from learned_shader.media.images import converted, write_image
from learned_shader.media.pixels import with_four_channels
from learned_shader.media.reading import read_image
from learned_shader.sampling.source import Settings
from learned_shader.sources import open_source

from maps import material, save, saved_set

M = material()
DIRECTX = M["normal"] * [1, -1, 1] + [0, 1, 0]
ZERO = 0 * M["height"]


def maps_in(device, folder, **given):
    return open_source(device, str(folder), Settings({"maps": given} if given else {})).maps()


@pytest.mark.parametrize(
    ("name", "channels", "roles"),
    [
        ("ORM", [M["occlusion"], M["roughness"], M["metalness"]], "roughness metalness occlusion"),
        ("RMA", [M["roughness"], M["metalness"], M["occlusion"]], "roughness metalness occlusion"),
        ("metallicRoughness", [ZERO, M["roughness"], M["metalness"]], "roughness metalness"),
        (
            "MaskMap",
            [M["metalness"], M["occlusion"], ZERO, 1 - M["roughness"]],
            "roughness metalness occlusion",
        ),
        ("Metallic", [*[M["metalness"]] * 3, 1 - M["roughness"]], "roughness metalness"),
        ("Gloss", [1 - M["roughness"]], "roughness"),
        ("Roughness", [M["roughness"], ZERO, ZERO], "roughness"),
        ("Albedo", [M["color"], M["opacity"]], "color opacity"),
        ("Albedo", [M["color"], ZERO + 1], "color"),
        ("Normal_DirectX", [DIRECTX], "normal"),
        ("Normal", [DIRECTX], "normal"),
        ("Normal", [M["normal"]], "normal"),
        ("Normal", [M["normal"][..., :2], ZERO], "normal"),
    ],
)
def test_each_packing_gives_the_same_roles(device, tmp_path, name, channels, roles):
    save(tmp_path / f"wall_{name}.png", *channels)
    maps = maps_in(device, tmp_path)
    assert maps.surface.roles == tuple(roles.split())
    for role in roles.split():
        np.testing.assert_allclose(maps.numbers(role, 0), M[role], atol=1.3 / 255)


def test_the_height_map_tells_which_way_planks_face(device, tmp_path, capsys):
    height = np.broadcast_to(M["height"][:, :1], (64, 64, 1))
    green = 0.5 + np.roll(height, -1, 0) - np.roll(height, 1, 0)
    save(tmp_path / "floor_height.png", height)
    save(tmp_path / "floor_normal.png", ZERO + 0.5, 1 - green, ZERO + 1)
    np.testing.assert_allclose(
        maps_in(device, tmp_path).numbers("normal", 0)[..., 1:2], green, atol=0.004
    )
    assert "normal (DirectX), by the height map" in capsys.readouterr().err


def test_a_normal_map_that_does_not_tell_says_what_was_assumed(device, tmp_path, capsys):
    save(tmp_path / "T_Flat_N.png", ZERO + 0.5, ZERO + 0.4, ZERO + 1)
    assert maps_in(device, tmp_path).numbers("normal", 0)[0, 0, 1] == pytest.approx(0.6)
    assert "If it is not, add --map normal_gl=T_Flat_N.png" in capsys.readouterr().err


def test_sixteen_bits_of_height_come_back_whole(cli, tmp_path):
    heights = np.random.default_rng(0).integers(0, 2**16, (24, 40), np.uint16)
    (tmp_path / "set").mkdir()
    Image.fromarray(heights).save(tmp_path / "set" / "a_height.png")
    cli("render", tmp_path / "set", "--show", "height", "-o", tmp_path / "h.png")
    assert (np.rint(65535 * read_image(tmp_path / "h.png").pixels[..., 0]) == heights).all()


def test_an_exr_s_colour_is_light_and_its_data_is_not(device, tmp_path):
    def exr(name, numbers, space):
        write_image(tmp_path / f"a_{name}.exr", with_four_channels(numbers, 1), space)

    exr("color", M["color"], "srgb")
    exr("rough", M["roughness"], "linear")
    exr("disp", 20 * M["height"] - 30, "linear")
    exr("emission", 3 * M["emission"], "srgb")
    maps = maps_in(device, tmp_path)
    wanted = M | {"height": 20 * M["height"] - 30, "emission": 3 * M["emission"]}
    for role in maps.surface.roles:
        np.testing.assert_allclose(maps.numbers(role, 0), wanted[role], rtol=2e-3, atol=1e-3)


def test_levels_average_light_and_keep_normals_whole(device, tmp_path):
    maps = maps_in(device, saved_set(tmp_path))

    def quartered(values):
        return values.reshape(16, 4, 16, 4, -1).mean((1, 3))

    color = converted(quartered(converted(M["color"], "srgb", "linear")), "linear", "srgb")
    vectors = quartered(2 * M["normal"] - 1)
    normal = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True) / 2 + 0.5
    wanted = {"color": color, "normal": normal, "roughness": quartered(M["roughness"])}
    for role, numbers in wanted.items():
        np.testing.assert_allclose(maps.numbers(role, 2), numbers, atol=5e-4)
    assert np.abs(color - quartered(M["color"])).max() > 3e-3


def test_a_smaller_map_is_enlarged_round_the_seam(device, tmp_path):
    save(tmp_path / "a_color.png", material((100, 60))["color"])
    save(tmp_path / "a_rough.png", np.tile([[0.0, 1.0]], (30, 25)))
    maps = maps_in(device, tmp_path)
    assert [level.shape[1::-1] for level in maps.levels][2:4] == [(25, 15), (12, 7)]
    row = maps.numbers("roughness", 0)[0, :, 0]
    np.testing.assert_allclose(row, np.tile([0.25, 0.25, 0.75, 0.75], 25), atol=1e-4)


def test_map_names_a_file_or_leaves_a_role_out(cli, device, tmp_path):
    saved_set(tmp_path / "set")
    save(tmp_path / "set" / "shine.png", 1 - M["opacity"])
    flags = ["--map", "gloss=shine.png", "--map", "height=none", "-o", tmp_path / "a.npy"]
    said = cli("render", tmp_path / "set", "--show", "roughness", *flags).stderr
    np.testing.assert_allclose(np.load(tmp_path / "a.npy")[..., :1], M["opacity"], atol=1e-4)
    assert "passed over: shine.png is used" in said
    assert (
        "no height map"
        in cli("render", tmp_path / "set", "--show", "height", *flags, status=1).stderr
    )


@pytest.mark.parametrize(
    ("name", "channels", "flag"),
    [
        ("a_M", [M["color"]], "--map orm=a_M.png"),
        ("a_mask", [M["height"]], "--map opacity=a_mask.png"),
        ("a_normal", [M["height"]], "--map height=a_normal.png"),
    ],
)
def test_a_map_that_is_not_what_its_name_says_is_refused(device, tmp_path, name, channels, flag):
    save(tmp_path / f"{name}.png", *channels)
    with pytest.raises(LearnedShaderError, match=flag):
        maps_in(device, tmp_path)


@pytest.mark.parametrize(
    ("size", "flags", "cause"),
    [
        ((8192, 8192), [], "the limit is 16,777,216 pixels"),
        ((16384, 64), [], "a side may have 8,192"),
        ((4096, 4096), ["--bits-per-texel", 9], "is 8 bits a texel"),
    ],
)
def test_too_large_a_set_is_refused_by_its_headers(cli, tmp_path, monkeypatch, size, flags, cause):
    (tmp_path / "set").mkdir()
    Image.new("1", size).save(tmp_path / "set" / "a_color.png")
    monkeypatch.setattr("learned_shader.sources.materials.sets.read_image", None)
    assert cause in cli("train", tmp_path / "set", "-o", tmp_path / "out", *flags, status=1).stderr
