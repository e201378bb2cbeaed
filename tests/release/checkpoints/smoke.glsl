uniform float width = 0.8;

float density(vec3 p) {
    return max(width - dot(p, p) + 0.2 * sin(4.0 * (p.x - 0.3 * iTime)) * cos(3.0 * p.y), 0.0);
}

void mainImage(out vec4 color, in vec2 pixel) {
    vec2 uv = 2.0 * pixel / iResolution.xy - 1.0;
    float depth = 0.0;
    for (int i = 0; i < 16; i++) depth += density(vec3(uv, float(i) / 8.0 - 1.0)) / 8.0;
    color = vec4(vec3(1.0, 0.8, 0.6) * (1.0 - exp(-depth)), 1.0);
}
