"""Train a tiny neural network to imitate a shader, inside a wgpu-py renderer.

The names in `__all__` are the whole public API. Every submodule is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .base.errors import LearnedShaderError

if TYPE_CHECKING:
    from .conv.drawing import LearnedFilter
    from .conv.layers import Conv2d, DepthwiseConvTranspose2d, GlobalMeanPool, LogisticHead
    from .conv.sequential import Sequential
    from .conv.trainer import FilterTrainer
    from .mlp.shader import LearnedShader
    from .mlp.trainer import Trainer
    from .run.api import learn, open_source

__all__ = [
    "Conv2d",
    "DepthwiseConvTranspose2d",
    "FilterTrainer",
    "GlobalMeanPool",
    "LearnedFilter",
    "LearnedShader",
    "LearnedShaderError",
    "LogisticHead",
    "Sequential",
    "Trainer",
    "learn",
    "open_source",
]
__version__ = "0.1.0"

# Loaded on first use, so that `learned-shader --help` does not wait for wgpu and NumPy.
_MODULES = {
    "Conv2d": ".conv.layers",
    "DepthwiseConvTranspose2d": ".conv.layers",
    "FilterTrainer": ".conv.trainer",
    "GlobalMeanPool": ".conv.layers",
    "LearnedFilter": ".conv.drawing",
    "LearnedShader": ".mlp.shader",
    "LogisticHead": ".conv.layers",
    "Sequential": ".conv.sequential",
    "Trainer": ".mlp.trainer",
    "learn": ".run.api",
    "open_source": ".run.api",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
