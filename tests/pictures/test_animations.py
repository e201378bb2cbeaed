import sys

import imageio.v3 as imageio
import imageio_ffmpeg
import numpy as np
import pytest

from learned_shader.pictures.images import to_bytes

from support import NEBULA, contents, expected_image, saved_weights


def read_mp4(path):
    frames = imageio_ffmpeg.read_frames(str(path))
    width, height = next(frames)["size"]
    return [np.frombuffer(frame, np.uint8).reshape(height, width, 3) for frame in frames]


@pytest.mark.parametrize(("name", "read"), [("clip.gif", imageio.imread), ("-a:b.MP4", read_mp4)])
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
    # Python refuses FFmpeg's arguments and exits, as a failing FFmpeg would.
    monkeypatch.setenv("IMAGEIO_FFMPEG_EXE", sys.executable)
    assert "FFmpeg failed" in cli("render", "silk", "-o", "a.mp4", status=1).stderr
    monkeypatch.setitem(sys.modules, "imageio_ffmpeg", None)
    assert '".[video]"' in cli("render", "silk", "-o", "a.mp4", status=1).stderr
    assert contents(tmp_path) == {"a.mp4": b"old"}
