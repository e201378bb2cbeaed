"""A second trainable encoding works beside the grids, with no change to the kernels."""

from dataclasses import dataclass, replace

import jinja2
import numpy as np
import pytest

from learned_shader.checkpoint.snapshot import Snapshot
from learned_shader.codegen.expressions import literal
from learned_shader.codegen.program import Let
from learned_shader.encodings.encoding import Code, TrainableEncoding
from learned_shader.gpu import templates
from learned_shader.kinds.kind import restored_trainer
from learned_shader.mlp.description import build_model
from learned_shader.mlp.options import Options

from support import assert_drawn, drawn, expected_image, first_gradients, snapshot

WGSL = """
$$ macro training(slot)
fn ramp_x(sample: u32) -> f32 {
    return load_part(sample_number(sample), 0u).x;
}

fn ramp_gather(part: u32, group: u32) {
    let at = 4u * group;
    let x = vec4f(ramp_x(at), ramp_x(at + 1u), ramp_x(at + 2u), ramp_x(at + 3u));
    store_tile({{ slot.first_feature }}u, group, load_table_from({{ slot.first_place }}u).x * x);
}

fn ramp_scatter(part: u32, sample: u32) {
    let delta = load_delta({{ slot.first_feature }}u, sample);
    add_gradient({{ slot.first_place }}u, delta * ramp_x(sample));
}
$$ endmacro

$$ macro live(slot)
$$ endmacro

$$ macro live_features(slot)
    let ramp = round_to_half(vec4f(load_table_from({{ slot.first_place }}u).x)).x * x;
$$ endmacro
"""


@dataclass(frozen=True)
class Ramp(TrainableEncoding):
    """One feature: x times a learned slope."""

    name, features, width, parts = "ramp", ("ramp",), 1, 1
    shapes = property(lambda self: {"ramp": (1,)})
    from_keys = read = entry = resolves = summary = None

    def initialize(self, tensors, random):
        tensors[0][:] = 0.75

    def forward(self, signature, tensors, fields):
        return tensors[0] * fields[:, :1]

    def backward(self, signature, tensors, fields, slopes, gradients):
        gradients[0][:] += slopes[:, 0] @ fields[:, 0]

    def code(self, signature, tensors, first_texture):
        return Code([Let(1, "ramp", f"{literal(tensors[0][0])} * x")], self.features)

    def describe(self):
        return "a ramp"


@pytest.mark.slow
def test_it_trains_and_draws_as_its_reference_says(device, frame, monkeypatch):
    own = jinja2.DictLoader({"encodings/ramp.wgsl": WGSL})
    loader = jinja2.ChoiceLoader([own, templates._ENVIRONMENT.loader])
    monkeypatch.setattr(templates._ENVIRONMENT, "loader", loader)
    model = build_model({"hidden": [16], "bands": 0, "grids": [{"size": [4, 3, 2], "channels": 2}]})
    grids, fourier = model.encodings
    model = replace(model, encodings=(grids, Ramp(), fourier))
    options = Options(model=model, recipe="classic", batch_size=64)
    start = Snapshot.starting_from(options.initial_parameters())
    with restored_trainer(device, options, start) as trainer:
        found, expected = first_gradients(device, trainer, frame, 0.5)
        np.testing.assert_allclose(found, expected, atol=1e-4 * np.abs(expected).max())
        assert abs(found[-1] / expected[-1] - 1) < 0.01
        weights = snapshot(trainer).weights
        assert 0.0009 < abs(weights[-1] - 0.75) < 0.0011
        for drawable in (trainer, trainer.freeze()):
            assert_drawn(
                device, drawn(device, drawable, 0.5), expected_image(weights, 0.5, model=model)
            )
