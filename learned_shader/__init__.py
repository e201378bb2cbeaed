"""Train a tiny neural network to imitate a shader, inside a wgpu-py renderer.

The names in `__all__` are the whole public API. Every submodule is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import LearnedShaderError

if TYPE_CHECKING:
    from .filters.drawing import LearnedFilter
    from .filters.layers import Conv2d, DepthwiseConvTranspose2d, GlobalMeanPool, LogisticHead
    from .filters.sequential import Sequential
    from .filters.trainer import FilterTrainer
    from .inference.shader import LearnedShader
    from .training.trainer import Trainer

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
]
__version__ = "0.1.0"

# Loaded on first use, so that `learned-shader --help` does not wait for wgpu and NumPy.
_MODULES = {
    "Conv2d": ".filters.layers",
    "DepthwiseConvTranspose2d": ".filters.layers",
    "FilterTrainer": ".filters.trainer",
    "GlobalMeanPool": ".filters.layers",
    "LearnedFilter": ".filters.drawing",
    "LearnedShader": ".inference.shader",
    "LogisticHead": ".filters.layers",
    "Sequential": ".filters.sequential",
    "Trainer": ".training.trainer",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
