"""three.js. A `ShaderMaterial` has no clock, so each shader brings its own."""

from .builtins import UV
from .host import GLSL_EXTENSIONS, Host

_ENCODING = "gl_FragColor = linearToOutputTexel(gl_FragColor);"
_OUTPUT = "gl_FragColor = vec4(outgoingLight, diffuseColor.a);"
# With a renderer's and a material's defaults, these add nothing.
_IDLE = (
    *("tonemapping", "fog", "dithering", "logdepthbuf", "clipping_planes"),
    *("alphatest", "alphahash", "alphamap", "map", "color", "premultiplied_alpha", "uv"),
)
_CHUNKS = {
    **{f"{name}_{part}fragment": "" for name in _IDLE for part in ("", "pars_")},
    **dict.fromkeys(["colorspace_fragment", "encodings_fragment"], _ENCODING),
    **dict.fromkeys(["colorspace_pars_fragment", "encodings_pars_fragment"], ""),
    **dict.fromkeys(["opaque_fragment", "output_fragment"], _OUTPUT),
    "uv_pars_fragment": "#ifdef USE_UV\nvarying vec2 vUv;\n#endif",
    **{name: f"hosts/three_{name}.glsl" for name in ("common", "packing")},
}

THREEJS = Host(
    "threejs",
    "three.js",
    extensions=GLSL_EXTENSIONS,
    varyings={"vUv": UV},
    library="hosts/three_library.glsl",
    includes=_CHUNKS,
    marks=("vUv",),
    unknowns={
        "the camera": "cameraPosition|(view|projection|modelView)Matrix|isOrthographic",
        "where the mesh lies": "(model|normal)Matrix",
        "the scene's lights": r"(lights?|shadow|envmap|bsdfs|transmission|cube_uv)\w*"
        r"(_fragment|_pars)\w*|bsdfs",
    },
    # What it puts in front of a material's fragment shader. Its macros are in capitals.
    reserved=(
        r"uv|luminance|cameraPosition|viewMatrix|isOrthographic|toneMapping(Exposure)?"
        r"|linearToOutputTexel|\w+(ToneMapping|Transfer[EO]{2}TF)|[A-Z][A-Z0-9_]+"
    ),
)
