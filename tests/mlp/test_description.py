import json
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learned_shader import Trainer
from learned_shader.base.errors import ArgumentError
from learned_shader.encodings.grid_layout import Grid, Layout
from learned_shader.mlp.description import build_model, read_description
from learned_shader.mlp.model import TINY
from learned_shader.signature.axis import STILL
from learned_shader.signature.signature import Signature


def test_the_default_model_however_it_is_named():
    for model in ("tiny", {}, {"hidden": [32, 32], "activation": "relu", "domain": "picture"}):
        assert build_model(read_description(model)) == TINY


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_and_toml_say_the_same(tmp_path, encoding):
    keys = {"preset": "wide", "hidden": [17, 64], "bands": 3, "grids": [{"size": [4, 5]}]}
    toml = 'preset = "wide"\r\nhidden = [17, 64]\r\nbands = 3\r\n[[grids]]\r\nsize = [4, 5]\r\n'
    (tmp_path / "a.JSON").write_text(json.dumps(keys), encoding)
    (tmp_path / "a.toml").write_bytes(toml.encode(encoding))
    first, second = (
        build_model(read_description(tmp_path / name)) for name in ("a.JSON", "a.toml")
    )
    assert first == second
    assert (first.shape, first.activation) == ((4 + 3 * 7, 17, 64, 3), "relu")
    assert first.encodings[0].grids == (Grid((4, 5, 1), 4),)


@pytest.mark.parametrize(
    ("description", "words"),
    [
        ({"hiden": [32]}, "no key 'hiden'. Did you mean 'hidden'"),
        ({"optimizer": 1}, "Its keys are preset, hidden"),
        ({"grids": [{"size": [4, 4], "chanels": 2}]}, "Did you mean 'channels'"),
        ({"preset": "huge"}, "one of tiny, deep, wide, grid"),
        ({"hidden": 32}, "must be a list"),
        ({"hidden": [32] * 5}, "at most 4 layers"),
        ({"hidden": [65]}, "4 to 64"),
        ({"hidden": [32.5]}, "whole number"),
        ({"activation": "tanh"}, "relu, sine"),
        ({"bands": -1}, "bands must be"),
        ({"outputs": 17}, "1 to 16"),
        ({"grids": True}, 'a list or "auto", "stacked" or "backdrop"'),
        ({"grids": [{"size": [4]}]}, r"\[x, y\] or \[x, y, t\]"),
        ({"grids": [{"size": [4, 4], "channels": 3}]}, "1, 2 or 4 channels"),
        ({"grids": [{"size": [2000, 2000, 2000]}]}, "the most is 33,554,432"),
        ({"grids": [{"size": [2000, 2000]}]}, "the most is 16,384"),
        ({"inputs": {"a; }": 3}}, "a name that shaders allow"),
        ({"inputs": dict.fromkeys("abcd", 4)}, "17 numbers; the most is 16"),
        ({"inputs": dict.fromkeys("abc", 4), "bands": 9}, "Use fewer bands"),
        ({"inputs": {"a": 3}, "domain": "direction"}, "has no domain"),
    ],
)
def test_a_mistake_is_named(description, words):
    with pytest.raises(ArgumentError, match=words):
        build_model(description)


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.json", "{", "not valid JSON"),
        ("a.toml", "a =", "not valid TOML"),
        ("a.json", "[]", "object"),
    ],
)
def test_a_bad_file(tmp_path, name, text, words):
    (tmp_path / name).write_text(text)
    with pytest.raises(ArgumentError, match=words):
        read_description(tmp_path / name)


def test_sixteen_inputs_need_no_parameter():
    assert (
        len(build_model({"inputs": dict.fromkeys("abcd", 4)}, Signature((STILL,))).signature.inputs)
        == 4
    )


@given(st.integers(8, 16384), st.integers(1, 32), st.floats(0.1, 10), st.sampled_from([0, 0.25]))
def test_grids_fill_the_budget_and_no_more(kib, depth, aspect, share):
    layout = Layout(depth, aspect, share * (depth > 1))
    with patch("learned_shader.encodings.grids.survey", return_value=layout):
        size = build_model({"preset": "grid"}, max_kib=kib).file_size / 1024
    assert size <= kib
    assert size > 0.85 * kib or not 128 <= kib <= 1024


@pytest.mark.parametrize(("signature", "depth"), [(Signature((STILL,)), 1), (Signature(), 8)])
def test_stacked_grids_fill_the_budget_too(signature, depth):
    model = build_model({"preset": "grid", "grids": "stacked", "bits": 4}, signature, 192)
    assert 0.95 < model.file_size / (192 * 1024) <= 1
    assert [(grid.size[2], grid.channels) for grid in model.encodings[0].grids] == [(depth, 4)] * 5


def test_a_budget_that_is_too_small():
    for preset in ("grid", "wide"):
        with pytest.raises(ArgumentError, match=r"needs at least \d+ KiB, and the limit is 1\."):
            build_model({"preset": preset}, max_kib=1)


def test_a_model_that_does_not_fit_the_device(device):
    small = device.adapter.request_device_sync(
        required_limits={"max-storage-buffer-binding-size": 2**24}
    )
    with pytest.raises(ArgumentError, match=r"does not fit this device.*binding-size of [\d,]+"):
        Trainer(small, model="grid")
