import io
import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from learned_shader.sources.media import flipbook
from learned_shader.sources.media.opening import open_clip

PALETTE = np.uint8([[255, 0, 0], [0, 255, 0], [0, 0, 255], [9, 9, 9]])
CLEAR = 3


def gif(patches):
    """An 8x6 GIF. Each patch is left, top, palette indices, disposal, and whether it has holes."""
    data = b"GIF89a" + struct.pack("<HHB2x", 8, 6, 0x81) + PALETTE.tobytes()
    for left, top, indices, disposal, holes in patches:
        data += b"!\xf9\x04" + struct.pack("<BHBx", disposal << 2 | holes, 5, CLEAR)
        data += b"," + struct.pack("<4HB", left, top, *indices.shape[::-1], 0)
        # With eight-bit codes and a table that is cleared at once, the indices stand as they are.
        data += b"\7" + bytes([indices.size + 2, 128]) + indices.tobytes() + b"\x81\0"
    return data + b";"


@st.composite
def patches(draw):
    whole = draw(st.booleans())
    left, top = (0, 0) if whole else (draw(st.integers(0, 4)), draw(st.integers(0, 3)))
    generator = np.random.default_rng(draw(st.integers(0, 99)))
    indices = generator.integers(0, 4, (6, 8) if whole else (3, 4), np.uint8)
    return left, top, indices, draw(st.integers(0, 3)), draw(st.booleans())


def test_a_gif_is_drawn_and_disposed_of_alike_in_any_order(tmp_path, monkeypatch):
    monkeypatch.setattr(flipbook, "_SNAPSHOT_BYTES", 3 * 8 * 6 * 4)

    @given(st.lists(patches(), min_size=2, max_size=9), st.randoms())
    def check(patches, random):
        canvas, expected = np.zeros((6, 8, 4)), []
        for left, top, indices, disposal, holes in patches:
            shown = canvas.copy()
            for (y, x), index in np.ndenumerate(indices):
                if not (holes and index == CLEAR):
                    shown[top + y, left + x] = (*PALETTE[index] / 255, 1)
                if disposal != 3:
                    canvas[top + y, left + x] = 0 if disposal == 2 else shown[top + y, left + x]
            expected.append(shown)
        (tmp_path / "a.gif").write_bytes(gif(patches))
        clip = open_clip(tmp_path / "a.gif")
        for index in random.sample(2 * list(range(len(patches))), 2 * len(patches)):
            np.testing.assert_allclose(clip.frame(index), expected[index], atol=1e-7)
        assert len(clip._snapshots) <= 3

    check()


@pytest.mark.parametrize("extension", ["gif", "png", "webp"])
def test_delays_are_those_that_a_browser_uses(tmp_path, extension):
    frames = [Image.new("RGB", (12, 10), (9, 9, 9)) for _ in range(4)]
    for index, frame in enumerate(frames):
        frame.paste((200, 50 * index, 0), (2 * index, 4, 2 * index + 3, 7))
    path = tmp_path / f"a.{extension}"
    frames[0].save(
        path, save_all=True, append_images=frames[1:], duration=[20, 0, 10, 500], lossless=True
    )
    clip = open_clip(path)
    assert (clip.times, clip.duration) == ([0, 0.02, 0.12, 0.22], 0.72)
    for index in 3, 1, 2, 0:
        np.testing.assert_allclose(
            clip.frame(index) * 255, frames[index].convert("RGBA"), atol=1e-4
        )


def test_a_lossy_webp_keeps_its_alpha(tmp_path):
    frames = [Image.new("RGBA", (12, 10), (200, 40, 0, alpha)) for alpha in (51, 204)]
    frames[0].save(tmp_path / "a.webp", save_all=True, append_images=frames[1:], duration=50)
    pixel = open_clip(tmp_path / "a.webp").frame(1)[5, 5]
    np.testing.assert_allclose(pixel, [200 / 255, 40 / 255, 0, 0.8], atol=0.02)


def test_an_apng_blends_over_and_hides_its_stand_in(tmp_path):
    colors = [(0, 255, 0, 255), (255, 0, 0, 255), (0, 0, 255, 51)]
    first, *frames = (Image.new("RGBA", (8, 6), color) for color in colors)
    file = io.BytesIO()
    first.save(file, "PNG", save_all=True, append_images=frames, default_image=True, blend=1)
    (tmp_path / "a.apng").write_bytes(file.getvalue())
    clip = open_clip(tmp_path / "a.apng")
    assert len(clip.times) == 2
    np.testing.assert_allclose(clip.frame(1)[2, 2], [0.8, 0, 0.2, 1], atol=1e-7)
