"""A pixel shader for Direct3D. It has no standard uniforms, so these are Windows Terminal's."""

from .builtins import constant
from .host import Host

HLSL = Host(
    "direct3d",
    "HLSL",
    clock="Time",
    resolution="Resolution",
    y_down=True,
    language="hlsl",
    extensions=(".hlsl", ".fx"),
    uniforms={"Scale": constant("float", 1)},
    screen="shaderTexture",
    sampling=("linear", "clamp"),
)
