"""The resident kernel on subgroups as wide as a GPU's.

No software driver has those, so a workgroup stands in for one, and shuffles through its memory.
"""

import re
from dataclasses import replace

import numpy as np
import pytest

from learned_shader import Trainer
from learned_shader.gpu.tuning import TUNINGS
from learned_shader.mlp import kernels
from learned_shader.mlp.description import build_model
from learned_shader.mlp.plan import make_plan

from support import MOTION, first_gradients

SHUFFLES = """
var<workgroup> passed: array<vec4f, 64>;
var<private> own_lane: u32;

fn shuffle4(value: vec4f, lane: u32) -> vec4f {
    workgroupBarrier();
    passed[own_lane] = value;
    workgroupBarrier();
    return passed[lane];
}
fn shuffle(value: f32, lane: u32) -> f32 { return shuffle4(vec4f(value), lane).x; }
fn shuffleXor4(value: vec4f, mask: u32) -> vec4f { return shuffle4(value, own_lane ^ mask); }
fn shuffleXor(value: f32, mask: u32) -> f32 { return shuffle(value, own_lane ^ mask); }
"""


def emulated(code):
    if "subgroupShuffle" not in code:
        return code
    code = re.sub(r"subgroupS(huffle\w*)\((output|wanted),", r"s\g<1>4(\2,", code)
    code = code.replace("subgroupShuffle", "shuffle").replace(
        "subgroup_invocation_id", "local_invocation_index"
    )
    return code.replace("    take_batch(", "    own_lane = thread;\n    take_batch(") + SHUFFLES


@pytest.mark.parametrize(
    ("lanes", "model", "units"),
    [
        (32, {"hidden": [32, 18], "bands": 0}, 1),
        (32, {"hidden": [40], "bands": 0, "grids": [{"size": [5, 4, 3], "channels": 2}]}, 2),
        (64, MOTION | {"hidden": [52]}, 1),
    ],
)
@pytest.mark.slow
def test_gradients_match_the_reference(device, frame, monkeypatch, lanes, model, units):
    # Two workgroups, so that each adds up several chunks.
    tuning = replace(TUNINGS["discrete"], lanes=lanes, max_workgroups=2)
    monkeypatch.setattr("learned_shader.mlp.trainer.tuning_for", lambda _: tuning)
    make = kernels.compute_pipeline
    monkeypatch.setattr(kernels, "compute_pipeline", lambda on, code, _: make(on, emulated(code)))
    with Trainer(device, model=model, recipe="classic", batch_size=150) as trainer:
        assert trainer._kernels._plan.units_per_thread == units
        found, expected = first_gradients(device, trainer, frame, 0.3)
    np.testing.assert_allclose(found, expected, rtol=1e-3, atol=1e-6)


@pytest.mark.parametrize(
    ("lanes", "preset", "fits"),
    [(32, "tiny", True), (32, "motion", True), (32, "wide", False), (64, "grid", True)],
)
def test_which_presets_fit_in_a_subgroups_registers(lanes, preset, fits):
    tuning = replace(TUNINGS["discrete"], lanes=lanes)
    assert make_plan(build_model({"preset": preset}), tuning, 4096).resident == fits
