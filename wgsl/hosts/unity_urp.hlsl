#ifndef UNIVERSAL_PIPELINE_CORE_INCLUDED
#define UNIVERSAL_PIPELINE_CORE_INCLUDED
$$ set pi = 3.141592653589793
$$ for name, times in [("", 1), ("TWO_", 2), ("FOUR_", 4), ("HALF_", 0.5)]
#define {{ name }}PI {{ times * pi }}
#define INV_{{ name }}PI {{ 1 / times / pi }}
$$ endfor
$$ for size in ("", 2, 3, 4, "2x2", "3x3", "4x4")
#define real{{ size }} float{{ size }}
$$ endfor
#define SAMPLER(name) SamplerState name
$$ for shape, type in [("2D", "2D"), ("3D", "3D"), ("CUBE", "Cube")]
#define TEXTURE{{ shape }}(name) Texture{{ type }} name
#define TEXTURE{{ shape }}_PARAM(name, how) Texture{{ type }} name, SamplerState how
#define TEXTURE{{ shape }}_ARGS(name, how) name, how
#define SAMPLE_TEXTURE{{ shape }}(name, how, at) name.Sample(how, at)
#define SAMPLE_TEXTURE{{ shape }}_LOD(name, how, at, level) name.SampleLevel(how, at, level)
#define SAMPLE_TEXTURE{{ shape }}_BIAS(name, how, at, bias) name.SampleBias(how, at, bias)
#define SAMPLE_TEXTURE{{ shape }}_GRAD(name, how, at, dx, dy) name.SampleGrad(how, at, dx, dy)
$$ endfor
#define LOAD_TEXTURE2D(name, at) name.Load(int3(at, 0))
#define ZERO_INITIALIZE(type, name) name = (type)0;
float4 TransformObjectToHClip(float3 place) { return UnityObjectToClipPos(place); }
float4 TransformWorldToHClip(float3 place) { return UnityObjectToClipPos(place); }
float3 TransformObjectToWorld(float3 place) { return place; }
float3 TransformObjectToWorldNormal(float3 normal) { return normalize(normal); }
struct VertexPositionInputs { float3 positionWS; float4 positionCS; float4 positionNDC; };
VertexPositionInputs GetVertexPositionInputs(float3 place) {
    VertexPositionInputs made = { place, UnityObjectToClipPos(place), ComputeScreenPos(UnityObjectToClipPos(place)) };
    return made;
}
float2 GetNormalizedScreenSpaceUV(float2 pixel) { return pixel / _ScreenParams.xy; }
float ComputeFogFactor(float depth) { return 0.0; }
float3 MixFog(float3 color, float factor) { return color; }
float3 SafeNormalize(float3 way) { return way * rsqrt(max(dot(way, way), 1.175494351e-38)); }
float DegToRad(float angle) { return radians(angle); }
float RadToDeg(float angle) { return degrees(angle); }
#define PositivePow(base, power) pow(abs(base), power)
$$ include "hosts/unity_colors.hlsl"
#endif
