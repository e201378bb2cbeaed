"""Every model keeps to its budget."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learned_shader.base import checks
from learned_shader.base.errors import ArgumentError
from learned_shader.materials.planning import model_for
from learned_shader.signature.roles import ROLES

from maps import WET, signature_of


@given(
    st.tuples(st.integers(200, 4096), st.integers(200, 4096)),
    st.floats(2, 8),
    st.sampled_from(["bc5", "rgba4"]),
    st.integers(1, len(ROLES)),
    st.booleans(),
)
def test_it_fills_its_bits_and_keeps_to_its_cost(size, bits, latents, roles, has_slider):
    signature = signature_of(tuple(ROLES)[:roles], size, (WET,) * has_slider)
    model = model_for(signature, {"bits_per_texel": bits, "latents": latents})
    assert 0.88 * bits < 8 * model.file_size / (size[0] * size[1]) <= bits
    assert model.cost <= 1000
    # No latent may be finer than the level that it is read for, or it would shimmer.
    assert all(each.bias(size) > -0.2 for each in model.encodings[0].latents)


def test_a_4k_set_fits_webgpu_s_default_limits():
    model = model_for(signature_of(tuple(ROLES), (4096, 4096)), {})
    assert 0.99 * checks.MAX_GRID_VALUES < model.table_size <= 2**27 // 4


def test_a_lower_cost_takes_fewer_taps_and_units():
    assert model_for(signature_of(size=(1024, 1024)), {"max_cost": 250}).cost <= 250
    with pytest.raises(ArgumentError, match="needs at least"):
        model_for(signature_of(size=(1024, 1024)), {"max_cost": 100})


def test_a_tiny_set_gets_the_smallest_model_unless_its_bits_are_given(capsys):
    assert model_for(signature_of(size=(16, 16)), {}).file_size < 1500
    assert "the smallest model takes" in capsys.readouterr().err
    with pytest.raises(ArgumentError, match="Raise --bits-per-texel"):
        model_for(signature_of(size=(16, 16)), {"bits_per_texel": 8})
