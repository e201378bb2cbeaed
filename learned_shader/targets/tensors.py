"""The weights as safetensors, for PyTorch and its kin."""

from __future__ import annotations

import json

import numpy as np
from safetensors.numpy import save

from .export import Export, Files


def files(export: Export) -> Files:
    tensors, description = export.checkpoint.kind.tensors(export.checkpoint)
    arrays = {name: np.ascontiguousarray(values, np.float32) for name, values in tensors.items()}
    # One key, because the library writes several in no fixed order.
    return {export.file_name: save(arrays, {"learned_shader": json.dumps(description)})}
