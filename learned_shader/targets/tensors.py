"""The weights as safetensors, for `torch.nn.Sequential(Linear, ReLU, Linear, ReLU, Linear)`."""

from __future__ import annotations

import json

import numpy as np

from ..core.reading import Checkpoint
from ..mlp.checkpoint import layout


def safetensors_file(checkpoint: Checkpoint, name: str, out_of_range: str, stem: str) -> bytes:
    from safetensors.numpy import save

    weights = checkpoint.weights.astype(np.float32)
    tensors = {}
    for index, layer in enumerate(checkpoint.model.layers):
        # The activations between the layers take the odd numbers.
        tensors[f"{2 * index}.weight"] = np.ascontiguousarray(layer.weight(weights))
        tensors[f"{2 * index}.bias"] = layer.bias(weights)
    for index, values in enumerate(checkpoint.model.grid_values(weights)):
        tensors[f"grid{index}"] = values
    description = {
        "features": [
            {"kind": feature.kind, "multiples": feature.multiples}
            for feature in checkpoint.model.features
        ],
        "parameterRange": checkpoint.metadata()["parameterRange"],
        "colorSpace": checkpoint.color_space,
    }
    described = layout(checkpoint.model)
    description |= {
        key: described[key] for key in ("inputs", "outputs", "model") if key in described
    }
    # One key, because the library writes several in no fixed order.
    return save(tensors, {"learned_shader": json.dumps(description)})
