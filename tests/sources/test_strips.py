from itertools import pairwise

import numpy as np
import pytest

from learned_shader.gpu.offscreen import render_pixels
from learned_shader.gpu.textures import create_frame, read_texture
from learned_shader.sources import open_source, strips

SHADER = """void mainImage(out vec4 color, vec2 at) {
    if (at.x < 9.0) discard;
    color = vec4(fwidth(sin(at.x * at.y)), at.y / 128.0, iTime, 1.0);
}"""


@pytest.mark.parametrize(
    "row_ms",
    [
        np.full(1080, 20.0),
        np.r_[np.full(700, 0.001), np.full(380, 25.0)],
        np.linspace(0, 100, 1080),
    ],
    ids=["even", "below a cheap sky", "rising"],
)
def test_no_strip_of_a_heavy_frame_comes_near_the_watchdog(row_ms):
    times = []

    def draw(top, bottom):
        times.append(row_ms[top:bottom].sum())
        return times[-1] + 0.5

    cuts = strips._measured((1920, 1080), draw)
    assert sum(times) == pytest.approx(row_ms.sum())
    later = [row_ms[top:bottom].sum() for top, bottom in pairwise(cuts)]
    assert max(times + later) < 2000
    assert np.median(later) > strips.STRIP_MS / 2


def test_a_cheap_frame_stays_whole():
    assert strips._measured((3840, 2160), lambda top, bottom: 1.0) == [0, 2160]


def test_strips_draw_the_same_pixels_and_in_their_turn(device, tmp_path, monkeypatch):
    (tmp_path / "a.glsl").write_text(SHADER)
    source, size = open_source(device, str(tmp_path / "a.glsl")), (160, 101)
    with monkeypatch.context() as patch:
        patch.setattr(strips, "_FIRST_PIXELS", 2**20)
        whole = [render_pixels(device, source.render, size, time) for time in (0.25, 0.5)]

    monkeypatch.setattr(strips, "STRIP_MS", 1e-6)
    submissions, submit = [], device.queue.submit
    frame, *copies = (create_frame(device, size) for _ in range(3))
    encoder = device.create_command_encoder()
    for time, copy in zip((0.25, 0.5), copies, strict=True):
        source.render(encoder, frame, time)
        encoder.copy_texture_to_texture({"texture": frame}, {"texture": copy}, frame.size)
        monkeypatch.setattr(device.queue, "submit", lambda work: submissions.append(submit(work)))
    # The last reads the picture back, to look for NaN.
    assert len(submissions) == 52
    submit([encoder.finish()])
    np.testing.assert_array_equal([read_texture(device, copy) for copy in copies], whole)
