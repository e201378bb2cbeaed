"""The terminal Ghostty, which adds its cursor and its colours to Shadertoy's names."""

from .builtins import Builtin
from .host import GLSL_EXTENSIONS, Host

_NAMES = {
    "vec4": "iCurrentCursor iPreviousCursor iCurrentCursorColor iPreviousCursorColor",
    "int": "iCurrentCursorStyle iPreviousCursorStyle iCursorVisible iFocus",
    "float": "iTimeCursorChange iTimeFocus",
    "vec3": "iBackgroundColor iForegroundColor iCursorColor iCursorText "
    "iSelectionBackgroundColor iSelectionForegroundColor",
    "vec3[256]": "iPalette",
}
_UNIFORMS = {name: Builtin(type, None) for type, names in _NAMES.items() for name in names.split()}

GHOSTTY = Host(
    "ghostty",
    "Ghostty",
    extensions=GLSL_EXTENSIONS,
    uniforms=_UNIFORMS,
    library="hosts/ghostty_library.glsl",
    marks=tuple(_UNIFORMS),
    screen="iChannel0",
    sampling=("linear", "clamp"),
)
