"""Unity's unlit shaders, and plain HLSL."""

import sys

import numpy as np
import pytest
from PIL import Image

from learned_shader import LearnedShaderError
from learned_shader.media.images import converted

from shaders import UV, write

BUILT_IN = """Shader "A" { Properties { PROPERTIES }
SubShader { STATES Pass { CGPROGRAM
    #pragma vertex vert_img
    #pragma fragment frag
    #include "UnityCG.cginc"
    DECLARATIONS
    fixed4 frag(v2f_img i) : SV_Target { BODY }
ENDCG } } }"""
URP = """Shader "B" { Properties { [MainColor] _Tint ("Tint", Color) = (0.5, 0.5, 0.5, 1)
    _BaseMap ("Map", 2D) = "white" {} }
SubShader { Tags { "RenderPipeline" = "UniversalPipeline" }
HLSLINCLUDE
    #include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Core.hlsl"
    CBUFFER_START(UnityPerMaterial) half4 _Tint; float4 _BaseMap_ST; CBUFFER_END
ENDHLSL
Pass { HLSLPROGRAM
    #pragma vertex Vertex
    #pragma fragment Fragment
    struct Attributes { float4 positionOS : POSITION; float2 uv : TEXCOORD0; };
    struct Varyings { float4 positionHCS : SV_POSITION; float2 uv : TEXCOORD0; };
    TEXTURE2D(_BaseMap); SAMPLER(sampler_BaseMap);
    Varyings Vertex(Attributes IN) { Varyings OUT;
        OUT.positionHCS = TransformObjectToHClip(IN.positionOS.xyz);
        OUT.uv = TRANSFORM_TEX(IN.uv, _BaseMap); return OUT; }
    half4 Fragment(Varyings IN) : SV_Target {
        return SAMPLE_TEXTURE2D(_BaseMap, sampler_BaseMap, IN.uv) * _Tint; }
ENDHLSL }
Pass { Tags { "LightMode" = "ShadowCaster" } HLSLPROGRAM ENDHLSL } } }"""


@pytest.fixture
def unity(tmp_path):
    def put(body, declarations="", properties="", states=""):
        text = BUILT_IN.replace("BODY", body).replace("DECLARATIONS", declarations)
        return write(
            tmp_path / "a.shader", text.replace("PROPERTIES", properties).replace("STATES", states)
        )

    return put


def test_hlsls_own_arithmetic(picture, unity):
    body = """float2 turned = mul(float2x2(0, 1, 2, 0), i.uv); float3 cut = float4(turned, 0, 9);
    return float4(cut.xy, (-_Time.y % 1 + 1) * fmod(-7.0, 4) / -3, 1);"""
    wanted = np.dstack([UV[..., 1], 2 * UV[..., 0], np.full((4, 8), 0.5)])
    np.testing.assert_allclose(picture(unity(body)), wanted, atol=1e-5)


@pytest.mark.parametrize("space", ["linear", "srgb"])
def test_urp_converts_colours_and_images_unless_the_project_is_gamma(picture, tmp_path, space):
    pixels = np.random.default_rng(0).integers(0, 256, (4, 8, 3), np.uint8)
    Image.fromarray(pixels).save(tmp_path / "a.png")
    path, tint = write(tmp_path / "a.shader", URP), converted(np.full(3, 0.5), "srgb", space)
    found = picture(path, channels={0: tmp_path / "a.png"}, color_space=space)
    np.testing.assert_allclose(found, converted(pixels / 255, "srgb", space) * tint, atol=2e-3)


def test_properties_give_defaults_keywords_and_plain_textures(picture, unity):
    properties = """_Gain ("Gain", Range(0, 2)) = .25 [Toggle(BRIGHT)] _On ("On", Float) = 1
    _Map ("Map", 2D) = "red" {}"""
    declarations = "#pragma shader_feature BRIGHT\nfloat _Gain; sampler2D _Map;"
    body = "\n#ifdef BRIGHT\nreturn float4(_Gain, tex2D(_Map, i.uv).gr, 1);\n#endif\nreturn 0;"
    path = unity(body, declarations, properties)
    assert picture(path)[0, 0].tolist() == [0.25, 0, 1]
    assert "_Map has no texture" in picture.notes
    assert picture(path, uniforms={"_Gain": [0.5]})[0, 0, 0] == 0.5


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        (["return _WorldSpaceLightPos0;"], ":7: `_WorldSpaceLightPos0` is the scene's lights"),
        (["return _WorldSpaceCameraPos.x;"], ":7: `_WorldSpaceCameraPos` is the camera"),
        (["return 1;", "", "", "GrabPass {}"], ":2: `GrabPass` reads the screen"),
        (["return 1;", "#pragma surface surf Lambert"], ":6: `#pragma surface` reads"),
        (["return missing;"], ":7: .*missing"),
        (["return 1;", '#include "../../secret.cginc"'], ":6: .*outside"),
    ],
)
def test_what_cannot_be_drawn_is_named_with_its_line(picture, unity, parts, words):
    with pytest.raises(LearnedShaderError, match=f"a.shader{words}"):
        picture(unity(*parts))


def test_a_plain_pixel_shader(picture, tmp_path):
    text = """cbuffer Settings { float Time; float Scale; float2 Resolution; }; float half_ = 0.5;
    float4 main(float4 pos : SV_POSITION, float2 tex : TEXCOORD) : SV_TARGET {
        return float4(tex.x, pos.y / Resolution.y, Time * half_, 1); }"""
    wanted = np.dstack([UV[..., 0], 1 - UV[..., 1], np.full((4, 8), 0.75)])
    np.testing.assert_allclose(picture(write(tmp_path / "a.hlsl", text)), wanted, atol=1e-6)


def test_without_slang_it_says_what_to_install(picture, unity, monkeypatch):
    monkeypatch.setitem(sys.modules, "slangpy", None)
    with pytest.raises(LearnedShaderError, match="pip install slangpy"):
        picture(unity("return 0.123;"))
