"""The geek, geeker and geekest modes of twigl. Its classic mode has GLSL Sandbox's names."""

from .builtins import FRAME, NORMALIZED_MOUSE, Builtin, constant
from .host import GLSL_EXTENSIONS, Host

TWIGL = Host(
    "twigl",
    "twigl",
    clock="t",
    resolution="r",
    extensions=GLSL_EXTENSIONS,
    uniforms={
        "m": NORMALIZED_MOUSE,
        "f": FRAME._replace(type="float", value=["frame + 1.0"]),
        "s": constant("float", 0),
        "FC": Builtin("vec4", ["position.x", "position.y", "0.5", "1.0"]),
    },
    samplers={"b": "last frame", "b0": "last frame"},
    library="hosts/twigl_library.glsl",
    marks=("r", "FC", "o"),
    unknowns={"the last frame of a second target": "b1"},
)
