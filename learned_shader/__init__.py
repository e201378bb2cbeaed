"""Train a tiny neural network to imitate a shader, inside a wgpu-py renderer.

The names in `__all__` are the whole public API. Every submodule is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import LearnedShaderError

if TYPE_CHECKING:
    from .inference.shader import LearnedShader
    from .training.trainer import Trainer

__all__ = ["LearnedShader", "LearnedShaderError", "Trainer"]
__version__ = "0.1.0"

# Loaded on first use, so that `learned-shader --help` does not wait for wgpu and NumPy.
_MODULES = {"LearnedShader": ".inference.shader", "Trainer": ".training.trainer"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
