"""The ShaderEffect of Qt 5 and 6, as KDE's wallpapers use it."""

from .builtins import UV, constant
from .host import GLSL_EXTENSIONS, Host

QT = Host(
    "qt",
    "Qt",
    y_down=True,
    extensions=GLSL_EXTENSIONS,
    uniforms={"qt_Opacity": constant("float", 1)},
    varyings={"qt_TexCoord0": UV},
    marks=("qt_TexCoord0", "qt_Opacity", "qt_Matrix"),
    unknowns={"where the item lies in its window": "qt_Matrix"},
    sampling=("linear", "clamp"),
    is_premultiplied=True,
)
