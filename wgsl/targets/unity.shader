{% macro declarations() %}      #define {{ name }}_WITHOUT_GRAPH
      #include "{{ include }}"

$$ for kept in shader.kept
      float{{ 4 if kept.size > 1 }} {{ kept.name }};
$$ endfor
$$ if shader.kept | selectattr("is_color") | list
      // A colour's number as it was set, before Unity converted it.
      float {{ name }}_as_set(float number) {
      #ifdef UNITY_COLORSPACE_GAMMA
        return number;
      #else
        return number < 0.0031308 ? 12.92 * number : 1.055 * pow(abs(number), 1.0 / 2.4) - 0.055;
      #endif
      }
$$ endif
$$ for uniform in shader.own
      {{ {"map": "Texture2D", "direction": "float4"}.get(uniform.type, "float") }} _{{ uniform.name }};
$$ endfor
$$ if shader.plays
      float _{{ speed }};
$$ endif
$$ for grid in grids
      Texture2D _{{ grid }};
$$ endfor
      // Unity sets up a sampler by the words in its name.
      SamplerState sampler_linear_clamp;
{% endmacro -%}
{% macro color(place, has_light=true) %}        {{ "float4 %s_found =" % name if is_cut_out else "return" }} {{ name }}_color(
          {{ place }}{{ ".xy" if not shader.is_sky }}
{%- for uniform in shader.uniforms %},
$$ if uniform.type == "map"
          _{{ uniform.name }}.Sample(sampler_linear_clamp, {{ place }}.xy).{{ "xyzw"[:uniform.size] }}
{%- elif uniform == shader.light and has_light %}          _WorldSpaceLightPos0.xyz * float3(1.0, 1.0, -1.0)
{%- elif uniform == shader.light %}          _{{ uniform.name }}.xyz * float3(1.0, 1.0, -1.0)
{%- elif uniform.kept %}
{%- set value = uniform.kept.name + (".xyz" if uniform.type == "direction" else uniform.axis) %}          {{ "%s_as_set(%s)" % (name, value) if uniform.kept.is_color and uniform.axis != ".w" else value }}
{%- elif uniform.name == shader.plays %}          _{{ uniform.name }} + _{{ speed }} * {{ host.seconds }}
{%- else %}          _{{ uniform.name }}{{ ".xyz" if uniform.type == "direction" }}
{%- endif %}
{%- endfor %}
{%- for grid in grids %},
          _{{ grid }}{{ ",\n          sampler_linear_clamp" if loop.last }}
{%- endfor %}
        );{% if is_cut_out %}
        clip({{ name }}_found.a - 0.5);
        return float4({{ name }}_found.rgb, 1.0);{% endif %}{% endmacro -%}
{% for line in comment %}// {{ line }}
{% endfor -%}
Shader "Learned Shader/{{ title }}" {
  Properties {
$$ include "targets/unity_properties.shader"
  }
$$ if shader.is_sky
  // HDRP has no skybox materials. There this draws the .cubemap.asset, which an HDRI Sky shows.
  SubShader {
    Tags { "RenderPipeline" = "HDRenderPipeline" }
    Cull Off
    ZWrite Off
    ZTest Always
    Pass {
      HLSLPROGRAM
      #pragma target 3.5
      #pragma vertex CustomRenderTextureVertexShader
      #pragma fragment {{ name }}_face
      #include "UnityCustomRenderTexture.cginc"
{{ declarations() }}
      float4 {{ name }}_face(v2f_customrendertexture varyings) : SV_Target {
        float3 place = CustomRenderTextureComputeCubeDirection(varyings.globalTexcoord.xy);
{{ color("place", false) }}
      }
      ENDHLSL
    }
  }
$$ endif
  SubShader {
$$ if shader.is_sky
    Tags { "Queue" = "Background" "RenderType" = "Background" "PreviewType" = "Skybox" }
    Cull Off
    ZWrite Off
$$ elif modes is not none
    Tags { {% for tag in modes if tag[0] == '"' %}{{ tag }} {% endfor %}"PreviewType" = "Plane" }
$$ for state in modes if state[0] != '"'
    {{ state }}
$$ endfor
$$ elif signature.alpha
    Tags { "Queue" = "Transparent" "RenderType" = "Transparent" "PreviewType" = "Plane" }
    Blend SrcAlpha OneMinusSrcAlpha
    ZWrite Off
$$ else
    Tags { "RenderType" = "Opaque" "PreviewType" = "Plane" }
$$ endif
    Pass {
      CGPROGRAM
      #pragma target 3.5
      #pragma vertex {{ name }}_vertex
      #pragma fragment {{ name }}_fragment
      #pragma multi_compile_instancing
      #include "UnityCG.cginc"
{{ declarations() }}
      // Unity's macros let one pass draw both eyes.
      struct {{ name }}_attributes {
        float4 vertex : POSITION;
        float2 uv : TEXCOORD0;
        UNITY_VERTEX_INPUT_INSTANCE_ID
      };

      struct {{ name }}_varyings {
        float4 position : SV_Position;
        float3 place : TEXCOORD0;
        UNITY_VERTEX_OUTPUT_STEREO
      };

      {{ name }}_varyings {{ name }}_vertex({{ name }}_attributes attributes) {
        {{ name }}_varyings varyings;
        UNITY_SETUP_INSTANCE_ID(attributes);
        UNITY_INITIALIZE_OUTPUT({{ name }}_varyings, varyings);
        UNITY_INITIALIZE_VERTEX_OUTPUT_STEREO(varyings);
        varyings.position = UnityObjectToClipPos(attributes.vertex);
        varyings.place = {{ "attributes.vertex.xyz" if shader.is_sky else "float3(attributes.uv, 0.0)" }};
        return varyings;
      }

      float4 {{ name }}_fragment({{ name }}_varyings varyings) : SV_Target {
{{ color("varyings.place") }}
      }
      ENDCG
    }
  }
}
