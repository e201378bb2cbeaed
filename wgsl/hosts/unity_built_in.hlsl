#ifndef UNITY_CG_INCLUDED
#define UNITY_CG_INCLUDED
$$ set pi = 3.141592653589793
$$ for name, times in [("", 1), ("TWO_", 2), ("FOUR_", 4), ("HALF_", 0.5)]
#define UNITY_{{ name }}PI {{ times * pi }}
#define UNITY_INV_{{ name }}PI {{ 1 / times / pi }}
$$ endfor
$$ set place, normal, uv = "float4 vertex : POSITION;", "float3 normal : NORMAL;", "float4 texcoord : TEXCOORD0;"
struct appdata_base { {{ place }} {{ normal }} {{ uv }} };
struct appdata_tan { {{ place }} float4 tangent : TANGENT; {{ normal }} {{ uv }} };
struct appdata_full {
    {{ place }} float4 tangent : TANGENT; {{ normal }} {{ uv }}
    {% for at in (1, 2, 3) %}float4 texcoord{{ at }} : TEXCOORD{{ at }}; {% endfor %}float4 color : COLOR;
};
struct appdata_img { {{ place }} float2 texcoord : TEXCOORD0; };
struct v2f_img { float4 pos : SV_POSITION; float2 uv : TEXCOORD0; };
v2f_img vert_img(appdata_img corner) { v2f_img made = { UnityObjectToClipPos(corner.vertex), corner.texcoord }; return made; }
float4 UnityWorldToClipPos(float3 place) { return UnityObjectToClipPos(place); }
float3 UnityObjectToWorldNormal(float3 normal) { return normalize(normal); }
float3 UnityObjectToWorldDir(float3 way) { return normalize(way); }
#define UNITY_MATRIX_TEXTURE0 unity_ObjectToWorld
float2 MultiplyUV(float4x4 by, float2 uv) { return mul(by, float4(uv, 0.0, 0.0)).xy; }
float4 UnityPixelSnap(float4 clip) { return clip; }
#define UnityStereoTransformScreenSpaceTex(uv) uv
float UnityGet2DClipping(float2 place, float4 box) { return all(place >= box.xy && place <= box.zw); }
float3 UnpackNormal(float4 texel) {
    float2 slope = 2.0 * float2(texel.r * texel.a, texel.g) - 1.0;
    return float3(slope, sqrt(saturate(1.0 - dot(slope, slope))));
}
float3 GammaToLinearSpace(float3 c) { return c * (0.012522878 + c * (0.682171111 + 0.305306011 * c)); }
float3 LinearToGammaSpace(float3 c) { return max(1.055 * pow(max(c, 0.0), 1.0 / 2.4) - 0.055, 0.0); }
#ifdef UNITY_COLORSPACE_GAMMA
static const float4 unity_ColorSpaceDouble = 2;
bool IsGammaSpace() { return true; }
float Luminance(float3 color) { return dot(color, float3(0.22, 0.707, 0.071)); }
#else
static const float4 unity_ColorSpaceDouble = float4(4.5947938, 4.5947938, 4.5947938, 2);
bool IsGammaSpace() { return false; }
float Luminance(float3 color) { return dot(color, float3(0.0396819152, 0.458021790, 0.00609653955)); }
#endif
#endif
