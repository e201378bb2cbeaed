"""Unity. Its colour space is a setting of the project, so an export has code for both."""

from .builtins import Builtin, constant
from .host import Host


def _waves(function: str) -> Builtin:
    return Builtin("vec4", [f"{function}(parameter / {each})" for each in (8.0, 4.0, 2.0, 1.0)])


_SCREEN = Builtin("vec4", ["size.x", "size.y", "1.0 + 1.0 / size.x", "1.0 + 1.0 / size.y"])
# Those that only add lights, depth and the screen give nothing more.
_BUILT_IN = "UnityCG UnityUI Lighting AutoLight UnityLightingCommon UnityStandardUtils"
_URP = "Core Common Lighting Shadows Input SpaceTransforms DeclareDepthTexture DeclareOpaqueTexture"

UNITY = Host(
    "unity",
    "Unity",
    clock="_Time.y",
    color_space="linear",
    language="hlsl",
    extensions=(".shader",),
    uniforms={
        "_Time": Builtin("vec4", [f"parameter * {each}" for each in (0.05, 1.0, 2.0, 3.0)]),
        "_SinTime": _waves("sin"),
        "_CosTime": _waves("cos"),
        "_TimeParameters": Builtin(
            "vec4", ["parameter", "sin(parameter)", "cos(parameter)", "0.0"]
        ),
        "unity_DeltaTime": constant("vec4", 1 / 60, 60, 1 / 60, 60),
        "_ScreenParams": _SCREEN,
        "_ScaledScreenParams": _SCREEN,
    },
    sampler_sizes={"{}_TexelSize": Builtin("vec4", ["1.0 / {0}", "1.0 / {1}", "{0}", "{1}"])},
    includes={
        **{f"{name}.cginc": "hosts/unity_built_in.hlsl" for name in _BUILT_IN.split()},
        **{f"{name}.hlsl": "hosts/unity_urp.hlsl" for name in _URP.split()},
        **{
            f"{name}.cginc": ""
            for name in ("HLSLSupport", "UnityShaderVariables", "UnityInstancing")
        },
        "Color.hlsl": "hosts/unity_colors.hlsl",
    },
    unknowns={
        "the camera": r"_WorldSpaceCameraPos|_ProjectionParams|unity_(Camera|Ortho|WorldToCam)\w+"
        r"|UNITY_MATRIX_(I?T?_?M?V|I?_?P|I_VP)|\w*ViewDir\w*|GetCameraPositionWS|\w+ToView\w*",
        "the scene's lights": r"_\w*Light\w*|\w*Light(Dir|ing|s\w*)?|\w*SH(9|ADOW)\w*|SampleSH"
        r"|\w*LIGHT\w*|unity_(Ambient|SpecCube|SH|Light)\w+",
        "the scene's depth": r"\w*(Eye|01|Scene)Depth|\w*DEPTH\w*|_ZBufferParams|_CameraDepth\w+",
        "the screen": r"SampleSceneColor|_CameraOpaqueTexture|_GrabTexture|ComputeGrabScreenPos",
    },
    blends=True,
    # A property's name gets an underscore in front, and Unity's own variables have one too.
    reserved=r"(Sin|Cos)?Time|(Projection|Screen|ZBuffer)Params|WorldSpace\w+Pos0?|LightColor0",
)
# In the order of the numbers that a property gives them by.
UNITY_STATES = {
    "Blend": "Zero One DstColor SrcColor OneMinusDstColor SrcAlpha OneMinusSrcColor DstAlpha "
    "OneMinusDstAlpha SrcAlphaSaturate OneMinusSrcAlpha",
    "BlendOp": "Add Sub RevSub Min Max",
    "Cull": "Off Front Back",
    "ZWrite": "Off On",
    "ZTest": "Off Never Less Equal LEqual Greater NotEqual GEqual Always",
}
_FACTORS = "({0}) ({0})".format(UNITY_STATES["Blend"].replace(" ", "|"))
# The statements and tags that say how a picture is drawn, and so go over to its export.
UNITY_MODES = "|".join(
    [
        f"Blend {_FACTORS}(, {_FACTORS})?",
        *(f"{k} ({v.replace(' ', '|')})" for k, v in UNITY_STATES.items() if k != "Blend"),
        r'"(Queue|RenderType)" = "[A-Za-z]{1,32}([-+]\d{1,4})?"',
    ]
)
