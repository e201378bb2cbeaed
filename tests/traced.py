"""A shader with a function to trace."""

SIZE = "64x36"
CLOUD = """// A puff of smoke, by Zoë.

uniform float thickness = 1.0;

/* Dense in the middle, and { nothing } outside. */
float density(vec3 p) {
    float lumps = 0.0;  // drifting
    for (int i = 1; i <= 6; i++) lumps += sin(float(i) * (p.x - 0.2 * iTime) + p.y) / float(i * i);
    return max(0.8 - dot(p, p) + 0.15 * lumps, 0.0);
}

float tint(float x) { return 0.5 + 0.2 * x; }

void mainImage(out vec4 color, in vec2 pixel) {
    vec2 uv = 2.0 * pixel / iResolution.xy - 1.0;
    float depth = 0.0;
    for (int i = 0; i < 40; i++) depth += density(vec3(uv, float(i) / 20.0 - 1.0)) / 20.0;
    color = vec4(vec3(1.0, 0.8, tint(uv.x)) * (1.0 - exp(-thickness * depth)), 1.0);
}
"""
