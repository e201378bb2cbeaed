vec3 packNormalToRGB(vec3 normal) { return 0.5 + 0.5 * normalize(normal); }
vec3 unpackRGBToNormal(vec3 color) { return color * 2.0 - 1.0; }
// Depth's first byte is in red.
vec4 packDepthToRGBA(float depth) {
    if (depth <= 0.0 || depth >= 1.0) return vec4(depth >= 1.0);
    vec4 places = depth * exp2(vec4(8.0, 16.0, 24.0, 24.0));
    return vec4(mod(floor(places.rgb), 256.0) / 255.0, fract(places.a));
}
float unpackRGBAToDepth(vec4 color) { return dot(color, vec4(255.0, 255.0, 255.0, 1.0) * exp2(-vec4(8.0, 16.0, 24.0, 24.0))); }
float viewZToOrthographicDepth(float z, float near, float far) { return (-z - near) / (far - near); }
float orthographicDepthToViewZ(float depth, float near, float far) { return -mix(near, far, depth); }
float viewZToPerspectiveDepth(float z, float near, float far) { return (1.0 + near / z) * far / (far - near); }
float perspectiveDepthToViewZ(float depth, float near, float far) { return -near * far / mix(far, near, depth); }
