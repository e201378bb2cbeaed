"""Timestamps that make no sense, as Metal's can."""

import json

import numpy as np
import pytest

from learned_shader.gpu.adapters import find_adapter
from learned_shader.gpu.textures import begin_drawing, create_frame
from learned_shader.gpu.timing import PassTimer

from support import NEBULA


@pytest.mark.parametrize(
    ("stamps", "kept"),
    [
        ((5000, 6000), True),
        ((0, 0), False),
        ((0, 6000), False),
        ((6000, 6000), False),
        ((6000, 5000), False),
        ((5000, 2**64 - 1), False),
    ],
)
def test_only_a_possible_time_is_given(stamps, kept, monkeypatch):
    device = find_adapter().request_device_sync(required_features=["timestamp-query"])
    timer, encoder = PassTimer(device), device.create_command_encoder()
    with timer.measure(encoder, "pass") as writes:
        begin_drawing(encoder, create_frame(device, (8, 8)).create_view(), writes).end()
    monkeypatch.setattr(device.queue, "read_buffer", lambda _: np.array(stamps, np.uint64))
    assert ("pass" in timer.milliseconds()) == kept


@pytest.mark.parametrize(
    "timings",
    [
        {},
        {"source": 1.0},
        {"source": 1e9, "evaluate_ms": 1.0},
        {"source": 1e-6, "evaluate_ms": 1e-6},
    ],
    ids=["none", "some", "too long", "too short"],
)
@pytest.mark.slow
def test_the_verdict_falls_back_on_the_wall_clock(cli, monkeypatch, timings):
    monkeypatch.setattr(PassTimer, "milliseconds", lambda _: timings)
    monkeypatch.setattr("learned_shader.run.verdict.timing._OVERHEAD_MS", 0)
    monkeypatch.setattr("learned_shader.run.verdict.timing._SECONDS", 0)
    result = cli("eval", NEBULA, "nebula", "--size", "16x9", "--parameter", 0, "--json")
    verdict = json.loads(result.stdout)["verdict"]
    assert verdict["clock"] == "wall"
    assert all(1e-3 < verdict[name]["ms"] < 1e5 for name in ("source", "learned", "texture"))
