// Both pipelines have these. The mesh is Unity's Quad, at the origin, and it fills the view.
#ifndef learned_shader_common
#define learned_shader_common
uniform float4 _Time, _SinTime, _CosTime, _TimeParameters, unity_DeltaTime, _ScreenParams, _ScaledScreenParams;
static const float4x4 unity_ObjectToWorld = float4x4(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1);
static const float4x4 UNITY_MATRIX_VP = float4x4(2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 0, 0.5, 0, 0, 0, 1);
#define unity_WorldToObject unity_ObjectToWorld
#define UNITY_MATRIX_M unity_ObjectToWorld
#define UNITY_MATRIX_MVP UNITY_MATRIX_VP
float4 UnityObjectToClipPos(float3 place) { return float4(2.0 * place.xy, 0.5, 1.0); }
#define CBUFFER_START(name) cbuffer name {
#define CBUFFER_END };
#define TRANSFORM_TEX(uv, name) ((uv).xy * name##_ST.xy + name##_ST.zw)
$$ for name in "UNITY_VERTEX_INPUT_INSTANCE_ID UNITY_VERTEX_OUTPUT_STEREO UNITY_BRANCH UNITY_FLATTEN UNITY_UNROLL UNITY_LOOP".split()
#define {{ name }}
$$ endfor
$$ for name in "UNITY_SETUP_INSTANCE_ID UNITY_INITIALIZE_VERTEX_OUTPUT_STEREO UNITY_SETUP_STEREO_EYE_INDEX_POST_VERTEX UNITY_INSTANCING_BUFFER_START UNITY_INSTANCING_BUFFER_END UNITY_FOG_COORDS".split()
#define {{ name }}(a)
$$ endfor
$$ for name in "UNITY_TRANSFER_INSTANCE_ID UNITY_TRANSFER_FOG UNITY_APPLY_FOG".split()
#define {{ name }}(a, b)
$$ endfor
#define UNITY_APPLY_FOG_COLOR(a, b, c)
#define UNITY_OPAQUE_ALPHA(alpha) alpha = 1.0
#define UNITY_DEFINE_INSTANCED_PROP(type, name) type name;
#define UNITY_ACCESS_INSTANCED_PROP(buffer, name) name
#define UNITY_INITIALIZE_OUTPUT(type, name) name = (type)0;
#define UNITY_DECLARE_TEX2D(name) Texture2D name; SamplerState sampler##name
#define UNITY_SAMPLE_TEX2D(name, uv) name.Sample(sampler##name, uv)
#define UNITY_PROJ_COORD(at) at
#define UNITY_VPOS_TYPE float4
#define VPOS SV_Position
float4 learned_shader_on_screen(float4 clip) { return float4(0.5 * (clip.xy + clip.w), clip.zw); }
$$ if is_sky
// A sky's light is white, and of intensity 1.
uniform float3 LIGHT0_DIRECTION;
#define _WorldSpaceLightPos0 float4(normalize(LIGHT0_DIRECTION) * float3(1, 1, -1), 0)
#define _MainLightPosition _WorldSpaceLightPos0
static const float4 _LightColor0 = 1, _MainLightColor = 1;
static const float3 _WorldSpaceCameraPos = 0;
struct Light { float3 direction; float3 color; };
Light GetMainLight() { Light light = { _MainLightPosition.xyz, _MainLightColor.rgb }; return light; }
$$ endif
#define ComputeScreenPos learned_shader_on_screen
#endif
