"""What a host can put in a uniform or a varying."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple


class Builtin(NamedTuple):
    """Its `value` is WGSL for each component, or None if only the user can say.

    That may use `parameter`, which is the time in seconds, `frame`, `uv`, the `size` of what is
    drawn and that of the final `picture`. {0} to {3} stand for the mouse's components, or in
    `Host.sampler_sizes` for the image's sides.
    """

    type: str  # in GLSL, unless the shader declares it
    value: Sequence[str] | None
    sizes: Sequence[int] = ()  # the other numbers of components that it may be declared with
    needs_picture: bool = True  # so a function that is learned by itself does not get it


def constant(type: str, *numbers: float) -> Builtin:
    return Builtin(type, [str(float(each)) for each in numbers], needs_picture=False)


SECONDS = Builtin("float", ["parameter"])
FRAME = Builtin("int", ["frame"])
FRAME_TIME = constant("float", 1 / 60)
DATE = Builtin("vec4", None)
RESOLUTION = Builtin("vec2", ["size.x", "size.y", "1.0", "0.0"], (2, 3, 4))
UV = Builtin("vec2", ["uv.x", "uv.y", "0.0", "1.0"])
MOUSE = Builtin("vec2", ["{0}", "{1}", "{2}", "{3}"], (2, 3, 4), needs_picture=False)
NORMALIZED_MOUSE = Builtin("vec2", ["{0} / size.x", "{1} / size.y", "0.0", "0.0"], (3, 4))
TEXEL_SIZE = Builtin("vec2", ["1.0 / size.x", "1.0 / size.y"])
IMAGE_SIZE = Builtin("vec2", ["{0}", "{1}", "{2}"])
