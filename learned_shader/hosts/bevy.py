"""Bevy's materials and full-screen passes, and plain WGSL as a page or a wgpu program runs it."""

from .builtins import FRAME, FRAME_TIME, Builtin
from .host import Host

WEBGPU = Host("webgpu", "WebGPU", y_down=True, language="wgsl", sampling=("linear", "clamp"))

_VERTEX = "struct {} {{ @builtin(position) position: vec4f, @location(2) uv: vec2f{} }}"
_NUMBERS = {"PI": 1, "PI_2": 2, "HALF_PI": 0.5, "FRAC_PI_3": 1 / 3}
_VIEW = "struct View { viewport: vec4f }"
_GLOBALS = "struct Globals { time: f32, delta_time: f32, frame_count: u32 }"

BEVY = Host(
    "bevy",
    "Bevy",
    clock="time",
    y_down=True,
    color_space="linear",
    language="wgsl",
    uniforms={
        "delta_time": FRAME_TIME,
        "frame_count": FRAME,
        "viewport": Builtin("vec4", ["0.0", "0.0", "size.x", "size.y"]),
    },
    # By the last part of what is imported. Each is some declarations, and none is made twice.
    includes={
        **{
            name: _VERTEX.format(name, "")
            for name in ("VertexOutput", "MeshVertexOutput", "FullscreenVertexOutput")
        },
        "UiVertexOutput": _VERTEX.format("UiVertexOutput", ", @location(3) size: vec2f"),
        "View": _VIEW,
        "Globals": _GLOBALS,
        "view": f"{_VIEW}\n@group(0) @binding(0) var<uniform> view: View;",
        "globals": f"{_GLOBALS}\n@group(0) @binding(1) var<uniform> globals: Globals;",
        **{name: f"const {name} = {n} * 3.141592653589793;" for name, n in _NUMBERS.items()},
        "E": "const E = 2.718281828459045;",
    },
    unknowns={
        "the mesh's shape or place": r"world_(position|normal|tangent)|instance_index|uv_b|mesh",
        "the camera": r"\w*_from_(world|view|clip)|(inverse_)?(view_proj|projection)|exposure",
        "the scene's lights": r"lights|\w*(pbr|Pbr|lighting|shadow)\w*",
        "the scene's depth": r"prepass_\w+|\w*depth\w*",
    },
    screen="screen_texture",
    sampling=("linear", "clamp"),
)
