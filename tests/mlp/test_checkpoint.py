import json

import numpy as np
import pytest

from learned_shader import LearnedShaderError
from learned_shader.checkpoint.reading import read_checkpoint

from support import random_checkpoint

GRIDS = [{"size": [5, 3, 2], "channels": 2}, {"size": [3, 7], "channels": 1}]


@pytest.fixture
def written(tmp_path):
    def write(checkpoint, edit=lambda metadata: None):
        metadata = checkpoint.as_json()
        edit(metadata)
        (tmp_path / "weights.json").write_text(json.dumps(metadata))
        (tmp_path / "weights.f16").write_bytes(checkpoint.data)
        return tmp_path

    return write


def test_the_table_of_tensors_alone_finds_every_number(written):
    model = {"hidden": [17], "inputs": {"uv": 2, "n": 3}, "outputs": 5, "grids": GRIDS, "bands": 0}
    checkpoint = random_checkpoint(model, [(0, 1), (2, 3)])
    metadata = json.loads((written(checkpoint) / "weights.json").read_text())
    assert (metadata["schema"], metadata["requires"]) == (2, ["grids", "inputs", "parameters"])
    assert [entry["name"] for entry in metadata["inputs"]] == ["uv", "n", "parameter"]
    shapes = [(17, 10), (17,), (5, 17), (5,), (2, 3, 5, 2), (1, 7, 3, 1)]
    tensors = checkpoint.model.tensors(checkpoint.weights)
    for entry, shape, tensor in zip(metadata["tensors"], shapes, tensors, strict=True):
        assert (tuple(entry["shape"]), entry["offset"] % 64) == (shape, 0)
        stored = np.frombuffer(checkpoint.data, "<f2", np.prod(shape), entry["offset"])
        np.testing.assert_array_equal(stored.reshape(shape), tensor.values)
    read = read_checkpoint(written(checkpoint, lambda m: m["model"]["grids"][0].update(note=1)))
    assert (read.model, tuple(map(tuple, read.signature.parameters)), read.data) == (
        checkpoint.model,
        ((0, 1), (2, 3)),
        checkpoint.data,
    )


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda m: m["requires"].append("hash-grids"), "needs 'hash-grids'.*Upgrade"),
        (lambda m: m.update(kind="filter"), "needs 'filter'"),
        (lambda m: m.update(schema=3), "newer version"),
        (lambda m: m.pop("tensors"), 'lacks the key "tensors"'),
        (lambda m: m["tensors"][1].update(offset=2), '"tensors" must be'),
        (lambda m: m["model"]["grids"][0].update(texels="centred"), '"model" must be'),
        (lambda m: m["model"].update(hidden=[9999]), "4 to 64"),
        (lambda m: m["model"].update(hidden=7), "hidden must be a list"),
        (lambda m: m.update(inputs=[]), "describes its model wrongly"),
        (lambda m: m["model"]["features"][0].update(multiples=[0]), "cannot have the multiples"),
        (lambda m: m["model"]["features"][0].update(kind="}"), "feature's kind"),
        (lambda m: m.update(parameterRange=[[0, 1], [0, 1]]), "must have 1 ranges"),
    ],
)
def test_what_cannot_be_read_is_refused(written, edit, words):
    with pytest.raises(LearnedShaderError, match=words):
        read_checkpoint(written(random_checkpoint({"grids": GRIDS}), edit))
