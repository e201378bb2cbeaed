from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image, ImageSequence

from learned_shader import LearnedShaderError
from learned_shader.sources.media.animations import write_animation
from learned_shader.sources.media.images import to_bytes
from learned_shader.sources.media.opening import open_clip

from support import NEBULA, contents, expected_image, flat_image, saved_weights


def read_mp4(path):
    with av.open(str(path)) as container:
        assert {frame.colorspace for frame in container.decode(video=0)} == {1}  # BT.709
    # Not converted by PyAV, whose older versions ignore the matrix.
    clip = open_clip(path)
    return [np.rint(clip.frame(index) * 255) for index in range(len(clip.times))]


def read_gif(path):
    with Image.open(path) as image:
        return [np.asarray(frame.convert("RGB")) for frame in ImageSequence.Iterator(image)]


@pytest.mark.parametrize(("name", "read"), [("clip.gif", read_gif), ("-a:b.MP4", read_mp4)])
def test_an_animation_sweeps_the_range_in_the_right_colours(cli, tmp_path, name, read):
    cli("render", NEBULA, "-o", tmp_path / name, "--frames", 5, "--size", "161x91")
    frames = read(tmp_path / name)
    assert len(frames) == 5
    weights = saved_weights(NEBULA)
    truths = [
        to_bytes(expected_image(weights, t, (161, 91)), "linear") for t in np.linspace(-1, 1, 5)
    ]
    for index, frame in enumerate(frames):
        errors = [np.abs(frame[:91, :161, :3].astype(int) - truth).mean() for truth in truths]
        assert np.argmin(errors) == index
        assert errors[index] < 4


def test_failures_leave_the_old_file(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.mp4").write_bytes(b"old")
    for arguments, message in [
        (("-o", "a.png", "--frames", 3), ".gif or .mp4"),
        (("-o", "a.mp4", "--parameter", 0), "--parameter"),
    ]:
        assert message in cli("render", "silk", *arguments, status=1).stderr
    with pytest.raises(LearnedShaderError, match=r"Cannot write a\.mp4: FFmpeg failed"):
        write_animation(Path("a.mp4"), [flat_image(0, 40000, 2)], (40000, 2), "srgb")
    assert contents(tmp_path) == {"a.mp4": b"old"}
