"""The textures of games and renderers, and what files say of their colours."""

import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms

from learned_shader import LearnedShaderError
from learned_shader.gpu.offscreen import render_pixels
from learned_shader.media.opening import open_clip
from learned_shader.media.reading import measure_image, read_image
from learned_shader.sampling.source import Settings
from learned_shader.sources import open_source

from specimens import as_rgba, dds, exr_cube, noise, png, png_rows, psd, write_oiio

SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def changed_profile(tag, body):
    at = SRGB.index(tag, 128)
    start = int.from_bytes(SRGB[at + 4 : at + 8]) + 8
    return SRGB[:start] + body + SRGB[start + len(body) :]


def fixed(*numbers):
    return b"".join(round(number * 65536).to_bytes(4, signed=True) for number in numbers)


WIDE = changed_profile(b"gXYZ", fixed(0.2053, 0.6257, 0.0609))  # Adobe RGB's green
LINEAR = changed_profile(b"rTRC", bytes(4) + fixed(1))  # the three channels share one curve


@pytest.mark.parametrize(
    ("names", "places"), [("GR", [1, 0]), ("RGA", [0, 1]), (["flow.u", "flow.v"], [0, 1])]
)
def test_an_exr_of_two_colours_has_no_blue(tmp_path, names, places):
    samples = noise(len(names), np.float32)
    samples[..., 2:] = 1
    pixels = read_image(write_oiio(tmp_path / "a.exr", samples, list(names))).pixels
    np.testing.assert_array_equal(pixels[..., :2], samples[..., places])
    assert (pixels[..., 2:] == (0, 1)).all()


def test_a_cube_map_exr_is_whole(tmp_path):
    faces = np.arange(96, dtype=np.float32).reshape(6, 4, 4)
    (tmp_path / "a.exr").write_bytes(exr_cube(faces))
    np.testing.assert_array_equal(
        read_image(tmp_path / "a.exr").pixels[..., 0], faces.reshape(24, 4)
    )


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
def test_a_tiff_whose_zero_is_white(tmp_path, dtype):
    samples = noise(1, dtype)
    content = write_oiio(tmp_path / "a.tif", samples).read_bytes()
    black, white = (struct.pack("<2HIH", 262, 3, 1, value) for value in (1, 0))
    (tmp_path / "a.tif").write_bytes(content.replace(black, white))
    pixels = read_image(tmp_path / "a.tif").pixels
    np.testing.assert_allclose(pixels[..., :3], 1 - as_rgba(samples)[..., :3], atol=1e-6)


def test_what_cannot_be_unpacked_is_not_called_damaged(tmp_path):
    Image.fromarray(noise(3)).save(tmp_path / "a.tif", compression="zstd")
    with pytest.raises(LearnedShaderError, match=r"a.tif is compressed with ZSTD"):
        read_image(tmp_path / "a.tif")
    path = write_oiio(tmp_path / "a.exr", noise(3, np.float16), ["BY", "RY", "Y"])
    with pytest.raises(LearnedShaderError, match="luminance and chroma"):
        read_image(path)
    whole, halved = (b"Y\0" + struct.pack("<4I", 1, 0, step, step) for step in (1, 2))
    path.write_bytes(path.read_bytes().replace(whole, halved, 2))
    with pytest.raises(LearnedShaderError, match="luminance and subsampled chroma"):
        read_image(path)
    (tmp_path / "a.dds").write_bytes(dds(4, 4, 103, bytes(64)))
    with pytest.raises(LearnedShaderError, match="a DDS format that cannot be read"):
        read_image(tmp_path / "a.dds")


@pytest.mark.parametrize(
    ("chunks", "space", "is_wide"),
    [
        ({"gAMA": (100_000).to_bytes(4)}, "linear", False),
        ({"gAMA": (45_455).to_bytes(4)}, "srgb", False),
        ({"gAMA": (100_000).to_bytes(4), "sRGB": b"\0"}, "srgb", False),
        ({"gAMA": (100_000).to_bytes(4), "iCCP": b"a\0\0" + zlib.compress(SRGB)}, "srgb", False),
        ({"iCCP": b"a\0\0" + zlib.compress(LINEAR)}, "linear", False),
        (
            {"cHRM": struct.pack(">8I", 31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000)},
            "srgb",
            False,
        ),
        (
            {"cHRM": struct.pack(">8I", 31270, 32900, 64000, 33000, 21000, 71000, 15000, 6000)},
            "srgb",
            True,
        ),
    ],
)
def test_what_a_png_says_of_its_colours(tmp_path, chunks, space, is_wide):
    (path := tmp_path / "a.png").write_bytes(png(10, 6, 8, 2, png_rows(noise(3)), **chunks))
    for read in (read_image(path), open_clip(path)):
        assert (read.color_space, "learned as stored" in "".join(read.warnings)) == (space, is_wide)
    assert measure_image(path)[1] == space
    np.testing.assert_allclose(read_image(path).pixels, as_rgba(noise(3)), atol=1e-7)


def test_an_hdr_png_gets_a_note(tmp_path):
    rows = png_rows(noise(3, np.uint16))
    (tmp_path / "a.png").write_bytes(png(10, 6, 16, 2, rows, cICP=bytes([9, 16, 0, 1])))
    assert "not tone-mapped" in read_image(tmp_path / "a.png").warnings[0]


@pytest.mark.parametrize("extension", ["png", "jpg", "webp", "tif", "avif"])
def test_only_a_wide_profile_gets_a_note(tmp_path, extension):
    for profile, notes in [(SRGB, 0), (WIDE, 1), (b"broken", 0)]:
        Image.fromarray(noise(3)).save(path := tmp_path / f"a.{extension}", icc_profile=profile)
        assert ["learned as stored" in each for each in open_clip(path).warnings] == [True] * notes


def test_other_primaries_in_an_exr_get_a_note(tmp_path):
    aces = (0.7347, 0.2653, 0.0, 1.0, 0.0001, -0.077, 0.32168, 0.33767)
    for xy, notes in [(aces, 1), ((0.64, 0.33, 0.3, 0.6, 0.15, 0.06, 0.3127, 0.329), 0)]:
        path = write_oiio(tmp_path / "a.exr", noise(3, np.float32), chromaticities=("float[8]", xy))
        assert len(open_clip(path).warnings) == notes


@pytest.mark.parametrize(("alpha", "middle"), [("learn", 1), ("ignore", 0.6)])
def test_colour_under_zero_alpha_survives_resizing(device, tmp_path, alpha, middle):
    pixels = np.full((8, 16, 4), (51, 51, 51, 0), np.uint8)
    pixels[:, 9:] = 255
    Image.fromarray(pixels).save(tmp_path / "a.png")
    source = open_source(device, str(tmp_path / "a.png"), Settings.of({"alpha": alpha}))
    row = render_pixels(device, source.render, (8, 4), 0.0)[0, :, 0]
    np.testing.assert_allclose(row, [0.2] * 4 + [middle] + [1] * 3, atol=1e-6)


@pytest.mark.parametrize("mode", ["L", "LA", "P", "RGB", "RGBA"])
@pytest.mark.parametrize("options", [{}, {"rle": True, "orientation": 1}])
def test_tga(tmp_path, mode, options):
    image = Image.fromarray(noise(4 if "A" in mode else 3)).convert(mode)
    image.save(tmp_path / "a.tga", **options)
    expected = as_rgba(np.asarray(image.convert("RGBA")))
    np.testing.assert_allclose(read_image(tmp_path / "a.tga").pixels, expected, atol=1e-7)


def test_a_tga_whose_fourth_byte_is_unused_is_opaque(tmp_path):
    Image.new("RGBA", (4, 4), (255, 0, 0, 0)).save(tmp_path / "a.tga")
    assert (read_image(tmp_path / "a.tga").pixels == (1, 0, 0, 1)).all()


RED_BLOCK = struct.pack("<2HI", 0xF800, 0xF800, 0)
FIFTH_BLOCK = bytes([51, 51, 0, 0, 0, 0, 0, 0])
# BC6H's mode 11 has ends of ten bits, and BC7's mode 6 of seven and a shared one.
BC6H_BLOCK = (3 + sum(528 << at for at in range(5, 65, 10))).to_bytes(16, "little")
BC7_BLOCK = (
    64 + sum(n << 7 * at for at, n in enumerate([51, 51, 0, 0, 0, 0, 51, 51], 1))
).to_bytes(16, "little")


@pytest.mark.parametrize(
    ("format", "block", "color"),
    [
        (71, RED_BLOCK, (1, 0, 0, 1)),
        (74, b"\x33" * 8 + RED_BLOCK, (1, 0, 0, 0.2)),
        (77, FIFTH_BLOCK + RED_BLOCK, (1, 0, 0, 0.2)),
        (80, FIFTH_BLOCK, (0.2, 0.2, 0.2, 1)),
        (83, FIFTH_BLOCK + bytes(8), (0.2, 0, 0, 1)),
        (95, BC6H_BLOCK, (2, 2, 2, 1)),
        (98, BC7_BLOCK, (0.4, 0, 0, 0.4)),
        (34, np.float16([-2, 3] * 16).tobytes(), (-2, 3, 0, 1)),
    ],
    ids=["BC1", "BC2", "BC3", "BC4", "BC5", "BC6H", "BC7", "RG16F"],
)
def test_dds(tmp_path, format, block, color):
    (tmp_path / "a.dds").write_bytes(dds(8, 4, format, block * 2))
    picture = read_image(tmp_path / "a.dds")
    np.testing.assert_allclose(picture.pixels, np.full((4, 8, 4), color), rtol=0.001)
    assert picture.color_space == ("linear" if max(color) > 1 else "srgb")


def test_a_dds_cube_map_has_its_faces_in_a_column(tmp_path):
    blocks = b"".join(bytes([10 * face, 0, *bytes(6)]) for face in range(6))
    (tmp_path / "a.dds").write_bytes(dds(4, 4, 80, blocks, is_cube=True))
    column = read_image(tmp_path / "a.dds").pixels[:, 0, 0]
    np.testing.assert_allclose(column * 255, np.arange(24) // 4 * 10, atol=1e-4)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_psd(tmp_path, dtype):
    (tmp_path / "a.psd").write_bytes(psd(noise(3, dtype)))
    np.testing.assert_allclose(
        read_image(tmp_path / "a.psd").pixels, as_rgba(noise(3, dtype)), atol=1e-7
    )


def test_avif(tmp_path):
    image = Image.fromarray(noise(4))
    image.save(tmp_path / "a.avif", quality=100, subsampling="4:4:4")
    picture = read_image(tmp_path / "a.avif")
    np.testing.assert_allclose(picture.pixels, as_rgba(noise(4)), atol=0.01)
    assert not picture.warnings
    image.save(tmp_path / "a.avif", save_all=True, append_images=[image.rotate(180)])
    assert "only its first frame" in read_image(tmp_path / "a.avif").warnings[0]
