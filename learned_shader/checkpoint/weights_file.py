"""`weights.f16`: tensors of fixed size at their offsets, and then each stream after its length."""

from __future__ import annotations

import numpy as np

from ..base.arrays import Floats
from ..base.errors import LearnedShaderError
from .codecs.codec import LENGTH_BYTES
from .directory import WEIGHTS
from .model import Model, Tensor


def packed(model: Model, weights: Floats) -> bytes:
    tensors = model.tensors(weights)
    data = bytearray(fixed_size(tensors))
    for _, values, offset, codec in tensors:
        own = codec.pack(values)
        if offset is None:
            data += len(own).to_bytes(LENGTH_BYTES, "little") + own
        else:
            data[offset : offset + len(own)] = own
    return bytes(data)


def check_size(model: Model, data: bytes) -> None:
    tensors = model.tensors(np.empty(model.size, np.float16))
    end = fixed_size(tensors)
    for _ in (each for each in tensors if each.offset is None):
        end += LENGTH_BYTES + int.from_bytes(data[end : end + LENGTH_BYTES], "little")
    if len(data) != end:
        raise LearnedShaderError(
            f"{WEIGHTS} has {len(data):,} bytes and should have {end:,}: "
            "it is truncated, or not this model's."
        )
    if end > model.file_size:
        raise LearnedShaderError(
            f"{WEIGHTS} has {end:,} bytes, and its model allows {model.file_size:,}."
        )


def unpacked(model: Model, data: bytes) -> Floats:
    weights = np.zeros(model.size, np.float16)
    tensors = model.tensors(weights)
    end = fixed_size(tensors)
    for name, values, offset, codec in tensors:
        if offset is None:
            start = end + LENGTH_BYTES
            end = start + int.from_bytes(data[end:start], "little")
            own = data[start:end]
        else:
            own = data[offset : offset + codec.stored_size(values.size)]
        try:
            values[:] = codec.unpack(own, values.shape)
        except LearnedShaderError as error:
            raise LearnedShaderError(f"{name} in {WEIGHTS} is damaged: {error}.") from None
    return weights


def fixed_size(tensors: list[Tensor]) -> int:
    return sum(t.codec.stored_size(t.values.size) for t in tensors if t.offset is not None)
