{#- An input that is never named reads the same as the first that is, and so needs no image. -#}
$$ set used = indices("sTD2DInputs", "uTD2DInfos") or [0]
$$ set count = used | max + 1
struct TDTexInfo { vec4 res; vec4 depth; };
TDTexInfo gl_Info(vec2 size) { return TDTexInfo(vec4(1.0 / size, size), vec4(1.0, 1.0, 0.0, 0.0)); }
$$ if "uTDOutputInfo" in names
const TDTexInfo uTDOutputInfo = gl_Info(iResolution.xy);
$$ endif
const int TD_NUM_2D_INPUTS = {{ count }};
$$ if "sTD2DInputs" in names
const sampler2D sTD2DInputs[] = { {% for at in range(count) %}iChannel{{ at if at in used else used[0] }}, {% endfor %} };
$$ endif
$$ if "uTD2DInfos" in names
const TDTexInfo uTD2DInfos[] = { {% for at in range(count) %}gl_Info(vec2(textureSize(iChannel{{ at if at in used else used[0] }}, 0))), {% endfor %} };
$$ endif

vec4 TDOutputSwizzle(vec4 color) { return color; }
// A float picture needs no dither.
vec4 TDDither(vec4 color) { return color; }
$$ include "hosts/colors.glsl"
vec3 TDHSVToRGB(vec3 color) { return gl_FromHsv(color); }
vec3 TDRGBToHSV(vec3 color) {
    float most = max(color.r, max(color.g, color.b)), spread = most - min(color.r, min(color.g, color.b));
    if (spread == 0.0) return vec3(0.0, 0.0, most);
    vec3 sixths = (color.gbr - color.brg) / spread + vec3(0.0, 2.0, 4.0);
    return vec3(fract((most == color.r ? sixths.r : most == color.g ? sixths.g : sixths.b) / 6.0), spread / most, most);
}
