"""The texture files and the videos of engines, and numbered frames."""

import json
import struct
import subprocess
import zlib

import numpy as np
import pytest
import zstandard
from PIL import Image

from learned_shader import LearnedShaderError
from learned_shader.media.folders import FrameFolder, order_frames
from learned_shader.media.opening import open_clip
from learned_shader.media.reading import read_image
from learned_shader.targets.writer import export

from maps import random_material
from specimens import dds
from support import ROOT, program

FILES = ROOT / "tests" / "data" / "textures"
EXPECTED = json.loads((FILES / "expected.json").read_text())
CODES = np.random.default_rng(0).integers(0, 2**16, (4, 8, 4)).astype("<u2")
BYTES = (CODES >> 8).astype(np.uint8)


def old_dds(data, flags, bits=0, masks=(0, 0, 0, 0), letters=0):
    fields = (b"DDS ", 124, 0x1007, 4, 8, 32, flags, letters, bits, *masks, 0x1000)
    return struct.pack("<4s4I56x9I16x", *fields) + data.tobytes()


def ktx2(format, data, scheme=0, transfer=2, primaries=1, **keys):
    pack = {2: zstandard.compress, 3: zlib.compress}.get(scheme, bytes)
    listed = b"".join(
        struct.pack("<I", len(each)) + each + bytes(-len(each) % 4)
        for each in (f"{key}\0{value}\0".encode() for key, value in keys.items())
    )
    colors, level = bytes(13) + bytes([primaries, transfer, 0]), pack(data.tobytes())
    sides = (format, 1, 8, 4, 0, 0, 1, 1, scheme, 104, 16, 120, len(listed))
    places = (120 + len(listed), len(level), data.nbytes)
    header = struct.pack("<12s13I16x3Q", b"\xabKTX 20\xbb\r\n\x1a\n", *sides, *places)
    return header + colors + listed + level


@pytest.fixture
def read(tmp_path):
    def written(name, content):
        (tmp_path / name).write_bytes(content)
        return read_image(tmp_path / name)

    return written


@pytest.mark.parametrize("name", EXPECTED)
def test_each_kind_of_file_has_its_pixels(cli, tmp_path, name):
    wanted = EXPECTED[name]
    flags = ["--parameter", wanted["parameter"]] if "parameter" in wanted else []
    cli("render", FILES / name, "-o", tmp_path / "a.npy", *flags)
    found = np.load(tmp_path / "a.npy")
    assert found.shape == (wanted["height"], wanted["width"], 4)
    for each in wanted["pixels"]:
        np.testing.assert_allclose(
            found[each["y"], each["x"]], each["rgba"], atol=wanted["tolerance"]
        )


HALVES, FLOATS = (CODES / 99 - 300).astype("<f2"), (CODES / 7 - 300).astype("<f4")
SIGNED = np.maximum(CODES.view("<i2") / 32767, -1)
FIELDS = np.dstack([CODES[..., 0] >> 11, CODES[..., 0] >> 5 & 63, CODES[..., 0] & 31])
DDS = {
    "G16R16": (
        old_dds(CODES[..., :2], 0x40, 32, (0xFFFF, 0xFFFF0000, 0, 0)),
        CODES[..., :2] / 65535,
    ),
    "R5G6B5": (old_dds(CODES[..., 0], 0x40, 16, (0xF800, 0x7E0, 31, 0)), FIELDS / [31, 63, 31]),
    "R8G8B8": (
        old_dds(BYTES[..., 2::-1], 0x40, 24, (255 << 16, 255 << 8, 255, 0)),
        BYTES[..., :3] / 255,
    ),
    "V16U16": (old_dds(CODES[..., :2], 0x80000, 32, (0xFFFF, 0xFFFF0000, 0, 0)), SIGNED[..., :2]),
    "A16B16G16R16": (old_dds(CODES, 4, letters=36), CODES / 65535),
    "G16R16F": (old_dds(HALVES[..., :2], 4, letters=112), HALVES[..., :2]),
    "R32F": (old_dds(FLOATS[..., 0], 4, letters=114), FLOATS[..., :1]),
    "R32G32B32_FLOAT": (dds(8, 4, 6, FLOATS[..., :3].tobytes()), FLOATS[..., :3]),
    "R16G16B16A16_FLOAT": (dds(8, 4, 10, HALVES.tobytes()), HALVES[..., :3]),
    "R16_UNORM": (dds(8, 4, 56, CODES[..., 0].tobytes()), CODES[..., :1] / 65535),
    "R11G11B10_FLOAT": (
        dds(8, 4, 26, struct.pack("<I", 0x3C0 | 0x420 << 11 | 0x1C0 << 22) * 32),
        [[[1, 3, 0.5]]],
    ),
    "R9G9B9E5": (
        dds(8, 4, 67, struct.pack("<I", 256 | 3 << 9 | 64 << 18 | 17 << 27) * 32),
        [[[2, 3 / 128, 0.5]]],
    ),
}


@pytest.mark.parametrize("name", DDS)
def test_a_dds_that_is_not_compressed_keeps_every_bit(read, name):
    content, wanted = DDS[name]
    found = read("a.dds", content).pixels[..., : np.shape(wanted)[2]]
    np.testing.assert_allclose(found, np.broadcast_to(wanted, found.shape), atol=1e-6)
    with pytest.raises(LearnedShaderError, match=r"a\.dds"):
        read("a.dds", content[:-1])


def test_signed_blocks_go_from_minus_one_to_one(read):
    codes = sum(at % 8 << 3 * at for at in range(16)).to_bytes(6, "little")
    falling, rising = struct.pack("2b", 127, -127) + codes, struct.pack("2b", -128, 0) + codes
    red, green = read("a.dds", dds(4, 4, 84, falling + rising)).pixels.reshape(16, 4)[:8, :2].T
    np.testing.assert_allclose(red, np.array([7, -7, 5, 3, 1, -1, -3, -5]) / 7, atol=1e-6)
    np.testing.assert_allclose(green, [-1, 0, -0.8, -0.6, -0.4, -0.2, -1, 1], atol=1e-6)
    assert (read("a.dds", dds(4, 4, 81, falling)).pixels[:2, :, 2].ravel() == red).all()


@pytest.mark.parametrize("scheme", [0, 2, 3])
def test_a_ktx2_with_each_kind_of_compression(read, scheme):
    picture = read("a.ktx2", ktx2(43, BYTES, scheme))
    np.testing.assert_allclose(picture.pixels, BYTES / 255, atol=1e-6)
    halves = read("a.ktx2", content := ktx2(90, HALVES[..., :3], scheme, transfer=1))
    assert (halves.pixels[..., :3] == HALVES[..., :3]).all()
    assert (picture.color_space, halves.color_space) == ("srgb", "linear")
    for damaged in (
        content[:-9],
        content[:60],
        content[:120] + bytes(len(content) - 120) * bool(scheme),
    ):
        with pytest.raises(LearnedShaderError, match=r"a\.ktx2"):
            read("a.ktx2", damaged)


def test_what_a_ktx2_says_of_its_rows_and_channels(read):
    found = read("a.ktx2", ktx2(37, BYTES, KTXorientation="ru", KTXswizzle="bg01")).pixels
    np.testing.assert_allclose(found[::-1, :, :2], BYTES[..., [2, 1]] / 255, atol=1e-6)
    assert (found[..., 2:] == (0, 1)).all()
    with pytest.raises(LearnedShaderError, match=r"Basis Universal.*ktx transcode"):
        read("a.ktx2", ktx2(0, BYTES))


def test_the_ktx2_files_of_an_export_open(tmp_path):
    export(saved := random_material("rgba4"), tmp_path / "a.glsl")
    level = saved.format.program(saved, "f", "clamp").mipmaps[0].levels[0]
    codes = np.frombuffer(level, "<u2")[:, None] >> [12, 8, 4, 0] & 15
    found = read_image(tmp_path / "a.glsl.grid0.ktx2").pixels
    np.testing.assert_allclose(found.reshape(-1, 4), codes / 15, atol=1e-6)


@pytest.mark.parametrize("flags", [["-q:v", "10", "a.ogv"], ["-pix_fmt", "yuv420p", "a.y4m"]])
def test_a_video_whose_frames_repeat_keeps_its_times(tmp_path, flags):
    """Theora writes an empty packet for a frame that is like the last."""
    greys = [40, 40, 40, 120, 120, 200, 200, 200]
    command = [program("ffmpeg"), "-v", "error", "-f", "rawvideo", "-pix_fmt", "rgb24", "-r", "10"]
    data = np.repeat(np.uint8(greys), 32 * 32 * 3).tobytes()
    subprocess.run(
        [*command, "-s", "32x32", "-i", "-", *flags], input=data, cwd=tmp_path, check=True
    )
    clip = open_clip(tmp_path / flags[-1])
    shown = np.searchsorted(clip.times, np.arange(8) / 10 + 0.05) - 1
    np.testing.assert_allclose([255 * clip.frame(at)[9, 9, 1] for at in shown], greys, atol=3)
    assert clip.duration == pytest.approx(0.8, abs=0.01)


@pytest.mark.parametrize(
    "names",
    [
        "a.-010 a.-002 a.0000 a.0003",
        "a-2 a-1 a0 a1",
        "a_-2 a_-1",
        "shot-1 shot-2 shot-10",
        "-1 0 1",
    ],
)
def test_frames_with_minus_signs_play_forwards(tmp_path, names):
    wanted = [f"{name}.png" for name in names.split()]
    assert order_frames(tmp_path, sorted(wanted))[0] == wanted


def test_a_pattern_names_frames_both_ways(cli, tmp_path):
    Image.new("RGB", (4, 4)).save(tmp_path / "other.0001.png")
    flags = ["--size", "16x12", "--range", 0, 1]
    cli("render", "stripe", *flags, "--frames", 3, "-o", tmp_path / "a.%04d.png")
    cli("render", "stripe", *flags[:2], "--parameter", 1, "-o", tmp_path / "last.png")
    clip = FrameFolder(tmp_path / "a.%04d.png")
    assert [file.name for file in clip.files] == ["a.0001.png", "a.0002.png", "a.0003.png"]
    assert (clip.frame(2) == read_image(tmp_path / "last.png").pixels).all()
    cli("render", tmp_path / "a.%04d.png", "-o", tmp_path / "again.gif")
    same = cli("render", tmp_path / "a.%04d.png", "-o", tmp_path / "a.%04d.png", status=1)
    assert "a.0001.png" in same.stderr
    assert (
        "No file is named like"
        in cli("render", tmp_path / "b%d.png", "-o", tmp_path / "c.gif", status=1).stderr
    )


def test_a_shorter_run_of_frames_is_not_mixed_with_an_earlier_one(cli, tmp_path):
    command = ["render", "stripe", "--size", "16x12", "-o", tmp_path / "a%d.png", "--frames"]
    cli(*command, 4)
    cli(*command, 2)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["a1.png", "a2.png"]


@pytest.mark.parametrize(
    ("said", "words"),
    [({}, ""), ({"primaries": 10}, "Display P3 primaries"), ({"transfer": 10}, "an HDR picture")],
)
def test_a_ktx2_file_in_other_colours_is_warned_of(cli, tmp_path, said, words):
    (tmp_path / "a.ktx2").write_bytes(ktx2(43, np.zeros((4, 8, 4), np.uint8), **said))
    warned = cli("render", tmp_path / "a.ktx2", "-o", tmp_path / "a.png").stderr
    assert words in warned
    assert ("Warning" in warned) == bool(words)
