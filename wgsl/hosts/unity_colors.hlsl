#ifndef UNITY_COLOR_INCLUDED
#define UNITY_COLOR_INCLUDED
float Luminance(float3 color) { return dot(color, float3(0.2126729, 0.7151522, 0.072175)); }
float3 SRGBToLinear(float3 c) { return lerp(pow(abs(c + 0.055) / 1.055, 2.4), c / 12.92, step(c, 0.04045)); }
float3 LinearToSRGB(float3 c) { return lerp(1.055 * pow(abs(c), 1.0 / 2.4) - 0.055, 12.92 * c, step(c, 0.0031308)); }
float3 HsvToRgb(float3 c) { return c.z * (1.0 - c.y * saturate(2.0 - abs(6.0 * frac(c.x + float3(3.0, 2.0, 1.0) / 3.0) - 3.0))); }
#endif
