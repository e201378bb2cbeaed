"""Every host. Where a file could be for several, the earlier one is taken."""

from .bevy import BEVY, WEBGPU
from .bonzomatic import BONZOMATIC
from .ghostty import GHOSTTY
from .glsl_sandbox import GLSL_SANDBOX
from .glslviewer import GLSLVIEWER
from .godot import GODOT
from .hlsl import HLSL
from .isf import ISF
from .kodelife import KODELIFE
from .mpv import MPV
from .p5 import P5
from .qt import QT
from .shadertoy import SHADERTOY
from .threejs import THREEJS
from .touchdesigner import TOUCHDESIGNER
from .twigl import TWIGL
from .unity import UNITY
from .vscode import VSCODE
from .webgl import WEBGL

HOSTS = [
    SHADERTOY,
    GLSLVIEWER,
    GLSL_SANDBOX,
    BONZOMATIC,
    KODELIFE,
    VSCODE,
    WEBGL,
    ISF,
    QT,
    GHOSTTY,
    TOUCHDESIGNER,
    P5,
    THREEJS,
    TWIGL,
    GODOT,
    UNITY,
    HLSL,
    WEBGPU,
    BEVY,
    MPV,
]
