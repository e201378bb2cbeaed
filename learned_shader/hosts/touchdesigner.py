"""TouchDesigner's GLSL TOP. It has no clock, so a shader declares one by a customary name."""

from .builtins import UV, constant
from .host import GLSL_EXTENSIONS, Host

TOUCHDESIGNER = Host(
    "touchdesigner",
    "TouchDesigner",
    extensions=GLSL_EXTENSIONS,
    uniforms={
        "vUV": UV._replace(type="vec3"),
        "uTDPass": constant("int", 0),
        "uTDCurrentDepth": constant("int", 0),
    },
    library="hosts/touchdesigner_library.glsl",
    marks=("vUV", "TDOutputSwizzle", "sTD2DInputs", "uTDOutputInfo", "uTD2DInfos"),
    unknowns={
        "TouchDesigner's own noise": "TD(Perlin|Simplex)Noise|sTDNoiseMap",
        "an input that is not a flat image": "[su]TD(3D|2DArray|Cube)(Inputs|Infos)",
        "part of a material's camera or lights": r"uTD(Mats?|Lights|General)|TD(Lighting|Fog)\w*",
    },
    sampling=("linear", "clamp"),
)
