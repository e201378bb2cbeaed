vec3 gl_FromHsv(vec3 color) {
    vec3 sixths = 6.0 * fract(color.x + vec3(3.0, 2.0, 1.0) / 3.0);
    return color.z * (1.0 - color.y * clamp(2.0 - abs(sixths - 3.0), 0.0, 1.0));
}
