import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from learned_shader.mlp.model import TINY
from learned_shader.mlp.pruning import _upper_bounds, pruned
from learned_shader.mlp.reference import activations, forward

POINTS = np.random.default_rng(0).uniform(-1.1, 1.1, (20_000, 3)).clip(-1, 1)


@settings(max_examples=15)
@given(st.integers(0, 1000), st.floats(0, 8))
def test_pruning_changes_no_value(seed, depth):
    weights = TINY.initial_parameters(seed).astype(np.float64)
    for layer in TINY.layers[:-1]:
        layer.bias(weights)[:] = np.random.default_rng(seed).uniform(-depth, 0.5, layer.outputs)
    smaller = pruned(TINY, weights)
    np.testing.assert_allclose(
        forward(*smaller, POINTS), forward(TINY, weights, POINTS), atol=1e-12
    )


def test_dead_units_go_and_those_that_fire_only_in_a_sliver_stay():
    weights = np.zeros(TINY.size)
    first, second, _ = TINY.layers
    # Eight units fire only where x > 0.9999, and the rest never.
    first.weight(weights)[:, 0] = 1
    first.bias(weights)[:] = np.where(np.arange(32) % 4 == 1, -0.9999, -1.2)
    second.bias(weights)[:] = np.where(np.arange(32) < 9, 1, -1)
    TINY.layers[2].weight(weights)[:] = 1
    smaller, kept = pruned(TINY, weights)
    assert smaller.hidden == (8, 12)
    assert smaller.layers[2].weight(kept).any(0).sum() == 9
    assert pruned(TINY, np.zeros(TINY.size))[0].hidden == (4, 4)


@settings(max_examples=15)
@given(st.integers(0, 1000), st.sampled_from([0.3, 0.08, 0.01]))
def test_the_bounds_hold_everywhere_in_a_cube(seed, radius):
    random = np.random.default_rng(seed)
    weights, centres = random.normal(size=TINY.size), random.uniform(-1, 1, (300, 3))
    bounds = _upper_bounds(TINY, weights, centres, radius)
    for offset in POINTS[:30] * 2:
        values = activations(TINY, weights, centres + radius * offset.clip(-1, 1))
        assert (np.hstack(values[1:-1]) <= bounds + 1e-9).all()
