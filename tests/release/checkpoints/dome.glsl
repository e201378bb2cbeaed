uniform vec3 LIGHT0_DIRECTION;

vec3 sky(vec3 view) {
    float glow = pow(max(dot(view, LIGHT0_DIRECTION), 0.0), 4.0);
    return vec3(0.1, 0.2, 0.5) * (1.2 - view.y) + vec3(3.0, 2.0, 1.0) * glow;
}
