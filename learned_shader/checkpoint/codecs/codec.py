"""What training, checkpoints and exports need to know of a codec."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import Floats, rounded_up

ALIGNMENT = 64  # bytes, at which every tensor of fixed size starts in the weights file
LENGTH_BYTES = 4  # before each of the others


class Codec(ABC):
    """A subclass is a frozen dataclass. Each value that it can store must be exact in FP16."""

    capabilities: ClassVar[tuple[str, ...]] = ()  # for a checkpoint's "requires"
    is_variable: ClassVar[bool] = False  # whether its size in the file depends on its values
    # If it rounds several vec4s together: how many, and the file in `wgsl/` with `rounded_block`.
    # Training then keeps a rounded copy of the values.
    block: ClassVar[tuple[int, str]] = (1, "")
    bits: int  # that a value takes in the file, unless it is variable

    @property
    def keys(self) -> dict[str, Any]:
        """With which a model file, or a grid in a checkpoint, asks for it."""
        return {"bits": self.bits}

    @property
    @abstractmethod
    def dtype(self) -> str:
        """In a checkpoint's table of tensors."""

    def describe(self) -> str:
        return f"of {self.bits} bits"

    # Training keeps unrounded values, and passes the gradient straight through the rounding.

    @abstractmethod
    def rounded(self, values: Floats) -> Floats:
        """To the nearest that it can store."""

    @abstractmethod
    def rounded_wgsl(self, values: str) -> str:
        """The same for the vec4f of that name."""

    def bounded_wgsl(self, values: str) -> str:
        """What training keeps of the vec4f of that name, after a step."""
        return values

    # In the weights file.

    def stored_size(self, count: int) -> int:
        """In bytes, with the padding. If it is variable, the most that so many zeros take."""
        return rounded_up(math.ceil(count * self.bits / 8), ALIGNMENT)

    @abstractmethod
    def pack(self, values: Floats) -> bytes: ...

    @abstractmethod
    def unpack(self, data: bytes, shape: tuple[int, ...]) -> Floats:
        """`data` has the padding too."""

    # In a texture, for frozen drawing and for exports.

    def texels(self, values: Floats) -> NDArray[Any]:
        """Of float16, or of bytes that a sampler reads as 0 to 1."""
        return values.astype("<f2")

    @property
    def texel_bytes(self) -> int:
        """Of one value."""
        return self.texels(np.zeros(1, np.float32)).itemsize

    @abstractmethod
    def texels_js(self) -> str:
        """A JavaScript expression for a function of `(bytes, shape)`, for the exports to the web.

        `bytes` is a Uint8Array of what `pack` gave, alone in its buffer, and `shape` is
        [t, y, x, channels]. It returns `texels` at once: a Uint8Array, or FP16 bits in a
        Uint16Array. It goes into a page as it is, so it must not hold `</` or `<!`.
        """

    def decoded(self, texel: str) -> str:
        """Shader code for the values, from the vec4 that a sampler gave."""
        return texel
