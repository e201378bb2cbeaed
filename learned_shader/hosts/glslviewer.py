"""glslViewer, and the editor of The Book of Shaders."""

from .builtins import DATE, FRAME, FRAME_TIME, IMAGE_SIZE, RESOLUTION, Builtin, constant
from .host import GLSL_EXTENSIONS, Host

GLSLVIEWER = Host(
    "glslviewer",
    "glslViewer",
    clock="u_time",
    resolution="u_resolution",
    mouse="u_mouse",
    extensions=GLSL_EXTENSIONS,
    uniforms={
        # Also in a buffer of another size.
        "u_resolution": RESOLUTION._replace(value=["picture.x", "picture.y", "1.0", "0.0"]),
        "u_frame": FRAME,
        "u_delta": FRAME_TIME,
        "u_date": DATE,
        "u_pixelDensity": constant("float", 1),
    },
    varyings={
        "v_position": Builtin("vec4", ["2.0 * uv.x - 1.0", "2.0 * uv.y - 1.0", "0.0", "1.0"]),
        "v_color": constant("vec4", 1, 1, 1, 1),
    },
    sampler_sizes={"{}Resolution": IMAGE_SIZE},
    buffers={"BUFFER": "u_buffer", "DOUBLE_BUFFER": "u_doubleBuffer"},
)
