$$ set pi = 3.141592653589793
$$ for name, value in [("PI", pi), ("PI2", 2 * pi), ("PI_HALF", pi / 2), ("RECIPROCAL_PI", 1 / pi), ("RECIPROCAL_PI2", 0.5 / pi), ("EPSILON", 1e-6)]
#define {{ name }} {{ value }}
$$ endfor
#ifndef saturate
#define saturate(x) clamp(x, 0.0, 1.0)
#endif
#define whiteComplement(x) (1.0 - saturate(x))
$$ for type, n in [("float", 2), ("vec3", 2), ("float", 3), ("float", 4)]
{{ type }} pow{{ n }}({{ type }} x) { return {{ (["x"] * n) | join(" * ") }}; }
$$ endfor
float max3(vec3 of) { return max(of.x, max(of.y, of.z)); }
float average(vec3 of) { return (of.x + of.y + of.z) / 3.0; }
float rand(vec2 p) { return fract(43758.5453 * sin(mod(dot(p, vec2(12.9898, 78.233)), PI))); }
float precisionSafeLength(vec3 of) { return length(of); }
vec3 transformDirection(vec3 way, mat4 by) { return normalize(mat3(by) * way); }
vec3 inverseTransformDirection(vec3 way, mat4 by) { return normalize(way * mat3(by)); }
mat3 transposeMat3(mat3 of) { return transpose(of); }
bool isPerspectiveMatrix(mat4 of) { return of[2].w == -1.0; }
vec2 equirectUv(vec3 way) { return 0.5 + vec2(0.5 * atan(way.z, way.x), asin(clamp(way.y, -1.0, 1.0))) / PI; }
vec3 BRDF_Lambert(vec3 color) { return color / PI; }
$$ for type in ("float", "vec3")
{{ type }} F_Schlick({{ type }} facing, float grazing, float cosine) {
    return mix(facing, {{ type }}(grazing), exp2(-cosine * (5.55473 * cosine + 6.98316)));
}
$$ endfor
