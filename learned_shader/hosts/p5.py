"""The filter shaders of p5.js."""

from .builtins import TEXEL_SIZE, UV
from .host import GLSL_EXTENSIONS, Host

P5 = Host(
    "p5",
    "p5.js",
    resolution="canvasSize",
    y_down=True,
    extensions=GLSL_EXTENSIONS,
    uniforms={"texelSize": TEXEL_SIZE},
    varyings={"vTexCoord": UV},
    marks=("vTexCoord canvasSize", "vTexCoord texelSize"),
    screen="tex0",
    sampling=("linear", "clamp"),
)
