{% macro map(role, otherwise) %}{{ "maps." + role if role in maps else otherwise }}{% endmacro -%}
{% set is_clear = "opacity" in maps -%}
{% for line in comment %}// {{ line }}
{% endfor -%}
Shader "Learned Shader/{{ title }}" {
  Properties {
    [MainTexture] _BaseMap ("tiling and offset (no texture is read)", 2D) = "white" {}
    [MainColor] _BaseColor ("tint", Color) = (1, 1, 1, 1)
    [HideInInspector] _Surface ("surface", Float) = {{ is_clear | int }}
    [HideInInspector] _Cull ("cull", Float) = 2
$$ include "targets/unity_properties.shader"
  }
  SubShader {
    Tags { "RenderPipeline" = "UniversalPipeline" {{ '"Queue" = "Transparent" "RenderType" = "Transparent"' if is_clear else '"RenderType" = "Opaque"' }} }
    // This is URP's own forward pass, with another function to give it the surface.
    Pass {
      Tags { "LightMode" = "UniversalForwardOnly" }
$$ if is_clear
      Blend SrcAlpha OneMinusSrcAlpha, One OneMinusSrcAlpha
      ZWrite Off
$$ endif
      Cull [_Cull]
      HLSLPROGRAM
      #pragma target 3.5
      #pragma vertex LitPassVertex
      #pragma fragment LitPassFragment
      #pragma multi_compile _ _MAIN_LIGHT_SHADOWS _MAIN_LIGHT_SHADOWS_CASCADE _MAIN_LIGHT_SHADOWS_SCREEN
      #pragma multi_compile _ _ADDITIONAL_LIGHTS_VERTEX _ADDITIONAL_LIGHTS
      #pragma multi_compile _ _FORWARD_PLUS _CLUSTER_LIGHT_LOOP
      #pragma multi_compile_fragment _ _ADDITIONAL_LIGHT_SHADOWS
      #pragma multi_compile_fragment _ _SHADOWS_SOFT
      #pragma multi_compile_fragment _ _REFLECTION_PROBE_BLENDING
      #pragma multi_compile_fragment _ _REFLECTION_PROBE_BOX_PROJECTION
      #pragma multi_compile_fragment _ _REFLECTION_PROBE_ATLAS
      #pragma multi_compile_fragment _ _SCREEN_SPACE_OCCLUSION
      #pragma multi_compile_fragment _ _LIGHT_COOKIES
      #pragma multi_compile _ LIGHTMAP_ON
      #pragma multi_compile _ DIRLIGHTMAP_COMBINED
      #pragma multi_compile_fog
      #pragma multi_compile_instancing
      #define _NORMALMAP 1
$$ if is_clear
      #define _SURFACE_TYPE_TRANSPARENT 1
$$ endif
      #include "Packages/com.unity.render-pipelines.universal/Shaders/LitInput.hlsl"
      #define {{ name }}_WITHOUT_GRAPH
      #include "{{ include }}"

$$ for uniform in shader.uniforms
      {{ "float4" if uniform.type == "direction" else "float" }} _{{ uniform.name }};
$$ endfor
$$ for grid in grids
      Texture2D _{{ grid }};
$$ endfor
      SamplerState sampler_{{ grids[0] }};

      void {{ name }}_initialize(float2 uv, out SurfaceData surface) {
        {{ name }}_result maps = {{ name }}_surface(uv
{%- for uniform in shader.uniforms %}, _{{ uniform.name }}{{ ".xyz" if uniform.type == "direction" }}{% endfor %}
{%- for grid in grids %}, _{{ grid }}{% endfor %}, sampler_{{ grids[0] }});
        surface = (SurfaceData)0;
        surface.albedo = {{ map("color", "1.0") }} * _BaseColor.rgb;
        surface.alpha = {{ map("opacity", "1.0") }} * _BaseColor.a;
        surface.normalTS = {{ map("normal", "float3(0.0, 0.0, 1.0)") }};
        surface.smoothness = 1.0 - {{ map("roughness", "1.0") }};
        surface.metallic = {{ map("metalness", "0.0") }};
        surface.occlusion = {{ map("occlusion", "1.0") }};
        surface.emission = {{ map("emission", "0.0") }};
      }

      #define InitializeStandardLitSurfaceData {{ name }}_initialize
      #include "Packages/com.unity.render-pipelines.universal/Shaders/LitForwardPass.hlsl"
      ENDHLSL
    }
$$ if not is_clear
    UsePass "Universal Render Pipeline/Lit/SHADOWCASTER"
    UsePass "Universal Render Pipeline/Lit/DEPTHONLY"
    UsePass "Universal Render Pipeline/Lit/DEPTHNORMALS"
$$ endif
  }
}
