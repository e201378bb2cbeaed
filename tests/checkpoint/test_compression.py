"""The entropy coder, and weights files that hold its streams."""

import hashlib
import json
import zlib

import numpy as np
import pytest

from learned_shader.base.errors import LearnedShaderError
from learned_shader.checkpoint.codecs import entropy
from learned_shader.checkpoint.directory import write_files
from learned_shader.checkpoint.reading import read_checkpoint
from learned_shader.checkpoint.trimming import trimmed
from learned_shader.checkpoint.weights_file import fixed_size, packed
from learned_shader.mlp.description import build_model

from support import COMPRESSED, random_checkpoint


def patchy(shape, limit, seed=0):
    """Like a trained grid: busy in some places, and zero in most."""
    random = np.random.default_rng(seed)
    scale = np.maximum(np.sin(np.arange(shape[2]) / 7), 0)[:, None] ** 4 * limit / 8
    return np.rint(random.laplace(size=shape) * scale).clip(-limit, limit).astype(np.int8)


@pytest.mark.parametrize("limit", [15, 127])
def test_any_grid_comes_back_in_no_more_bytes_than_promised(limit):
    random = np.random.default_rng(limit)
    for shape in [(1, 1, 1, 1), (1, 2, 40, 4), (9, 2, 2, 2), (4, 21, 33, 1)]:
        noise = random.integers(-limit, limit + 1, shape, np.int8)
        for codes in (noise, 0 * noise, 0 * noise - limit, patchy(shape, limit)):
            data = entropy.encoded(codes, limit)
            np.testing.assert_array_equal(entropy.decoded(data, shape, limit), codes)
            assert len(data) <= entropy.most_bytes(codes, limit) <= len(data) + 64
        assert entropy.most_bytes(0 * noise, limit) <= entropy.blank_bytes(noise.size, limit)


def test_it_beats_deflate():
    codes = patchy((8, 45, 80, 2), 15)
    assert len(entropy.encoded(codes, 15)) < 0.8 * len(zlib.compress(codes.tobytes(), 9))


def test_a_damaged_stream_is_refused():
    codes = patchy((3, 12, 20, 2), 15)
    data = entropy.encoded(codes, 15)
    flipped = [
        data[:at] + bytes([data[at] ^ 16]) + data[at + 1 :] for at in range(0, len(data), 17)
    ]
    for damaged in (b"", data[:-1], data[:-2], data + bytes(2), bytes(len(data)), *flipped):
        with pytest.raises(LearnedShaderError):
            entropy.decoded(damaged, codes.shape, 15)


def rewritten(folder, change_data=bytes, change_model=dict):
    """A checkpoint whose digest is right, whatever else is wrong."""
    files = random_checkpoint(COMPRESSED).files()
    data, document = change_data(files["weights.f16"]), json.loads(files["weights.json"])
    document |= {"sha256": hashlib.sha256(data).hexdigest()}
    document |= {"model": change_model(document["model"])}
    write_files(folder, {"weights.f16": data, "weights.json": json.dumps(document).encode()}, True)
    return folder


def test_a_checkpoint_holds_streams_after_its_other_tensors(tmp_path):
    written, found = random_checkpoint(COMPRESSED), read_checkpoint(rewritten(tmp_path))
    assert found.model == written.model
    np.testing.assert_array_equal(found.weights, written.weights)
    document = json.loads((tmp_path / "weights.json").read_text())
    assert "compressed" in document["requires"]
    streams = [each["name"] for each in document["tensors"] if each.get("offset") is None]
    assert streams == ["keyframes0", "keyframes1", "velocity0", "grid0"]


def first_length(length):
    model = build_model(COMPRESSED)
    at = fixed_size(model.tensors(np.empty(model.size)))
    return lambda data: data[:at] + length.to_bytes(4, "little") + data[at + 4 :]


def huge_grid(model):
    return model | {"grids": [model["grids"][0] | {"size": [2000, 2000, 2000]}]}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"change_data": lambda data: data[:-2]}, "truncated"),
        ({"change_data": first_length(2**32 - 1)}, "truncated"),
        ({"change_data": lambda data: data[:-2] + b"no"}, "grid0 in weights.f16 is damaged"),
        ({"change_model": lambda model: model | {"maxBytes": 100}}, "its model allows"),
        ({"change_model": huge_grid}, "values; the most is"),
    ],
)
def test_a_bad_weights_file_is_refused_with_the_cause(tmp_path, changes, message):
    with pytest.raises(LearnedShaderError, match=message):
        read_checkpoint(rewritten(tmp_path, **changes))


def test_grids_that_are_too_large_for_their_budget_are_trimmed_just_enough():
    grids = [{"size": [64, 48, 4], "channels": 1, "bits": "compressed"}]
    model = build_model({"hidden": [16], "grids": grids, "max_kib": 4})
    weights = np.random.default_rng(0).normal(0, 0.3, model.size).astype(np.float32)
    cut = trimmed(model, weights)
    assert 0.8 * 4096 < len(packed(model, cut)) <= 4096 < len(packed(model, weights))
    np.testing.assert_array_equal(cut[: model.network_size], weights[: model.network_size])
    assert trimmed(model, cut) is None
