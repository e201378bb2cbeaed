import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from learned_shader import reference
from learned_shader.gpu.encoding import shader_encoding
from learned_shader.model import TINY, Feature, Model

MULTIPLES = st.tuples(*[st.integers(-3, 3)] * 3).filter(any)


@given(st.lists(st.builds(Feature, st.sampled_from(["sin", "cos"]), MULTIPLES), min_size=1))
def test_angle_identities_give_the_features(features):
    model = Model(features=(*TINY.features, *features))
    encoding = shader_encoding(model)
    names = {"x": 0.3, "y": -0.71, "t": 0.55, "sin": math.sin, "cos": math.cos}
    for name, expression in encoding.definitions:
        names[name] = eval(expression, names)
    expected = reference.encode(model, np.array([[0.3, -0.71, 0.55]]))[0]
    assert [eval(text, names) for text in encoding.features] == pytest.approx(expected, abs=1e-6)
