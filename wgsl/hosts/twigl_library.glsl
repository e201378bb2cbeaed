out vec4 o, o0;
vec4 o1;
const float PI = 3.141592653589793, PI2 = 2.0 * PI, F4 = 0.30901699437494745;

$$ include "hosts/colors.glsl"
vec3 hsv(float hue, float saturation, float value) { return gl_FromHsv(vec3(hue, saturation, value)); }
mat2 rotate2D(float angle) { vec2 x = vec2(cos(angle), sin(angle)); return mat2(x, -x.y, x.x); }
mat3 rotate3D(float angle, vec3 axis) {
    vec3 n = normalize(axis);
    mat3 crossing = mat3(0.0, n.z, -n.y, -n.z, 0.0, n.x, n.y, -n.x, 0.0);
    return mat3(cos(angle)) + sin(angle) * crossing + (1.0 - cos(angle)) * outerProduct(n, n);
}
float fsnoise(vec2 p) { return fract(43758.5453 * sin(dot(p, vec2(12.9898, 78.233)))); }
float fsnoiseDigits(vec2 p) { return fract(437.585453 * sin(dot(p, vec2(0.129898, 0.78233)))); }

// Simplex noise, with the hash and the gradients that Ian McEwan and others published in 2012.
$$ for type in ("float", "vec2", "vec3", "vec4")
{{ type }} mod289({{ type }} x) { return x - 289.0 * floor(x * (1.0 / 289.0)); }
{{ type }} permute({{ type }} x) { return mod289(x * (34.0 * x + 1.0)); }
{{ type }} taylorInvSqrt({{ type }} x) { return 1.79284291400159 - 0.85373472095314 * x; }
$$ endfor
vec2 gl_Slope2(float hash) {
    float along = 2.0 * fract(hash * (1.0 / 41.0)) - 1.0;
    return vec2(along - floor(along + 0.5), abs(along) - 0.5);
}
vec3 gl_Slope3(float hash) {
    float cell = hash - 49.0 * floor(hash * 0.2857142857 * 0.5 * 0.142857142857);
    float row = floor(cell * 0.142857142857);
    vec2 plane = vec2(row, cell - 7.0 * row) * 0.285714285714 - 0.9285714285715;
    float height = 1.0 - abs(plane.x) - abs(plane.y);
    return vec3(plane - step(height, 0.0) * (2.0 * floor(plane) + 1.0), height);
}
vec4 gl_Slope4(float hash) {
    vec3 cube = floor(7.0 * fract(hash * (1.0 / vec3(294.0, 49.0, 7.0)))) * (1.0 / 7.0) - 1.0;
    float height = 1.5 - dot(abs(cube), vec3(1.0));
    return vec4(cube + float(height < 0.0) * (2.0 * vec3(lessThan(cube, vec3(0.0))) - 1.0), height);
}
$$ for n, reach, gain in ((2, 0.5, 130.0), (3, 0.6, 42.0), (4, 0.6, 49.0))
$$ set vec, axes = "vec%d" % n, "xyzw"[:n]
$$ set skew, back = ((n + 1) ** 0.5 - 1) / n, (1 - (n + 1) ** -0.5) / n
float snoise{{ n }}D({{ vec }} p) {
    {{ vec }} cell = floor(p + dot(p, {{ vec }}({{ skew }})));
    {{ vec }} inside = p - cell + dot(cell, {{ vec }}({{ back }}));
    // How many of the other axes each is ahead of. The path through the simplex takes them in that order.
    {{ vec }} rank = {{ vec }}(0.0);
    $$ for axis in axes
    $$ for other in axes[loop.index:]
    if (inside.{{ axis }} >= inside.{{ other }}) rank.{{ axis }}++; else rank.{{ other }}++;
    $$ endfor
    $$ endfor
    float sum = 0.0;
    $$ for steps in range(n + 1)
    {
        {{ vec }} corner = step({{ n - steps - 0.5 }}, rank), away = inside - corner + {{ steps * back }};
        {{ vec }} whole = mod289(cell) + corner;
        {{ vec }} slope = gl_Slope{{ n }}({% for axis in axes %}permute(whole.{{ axis }} + {% endfor %}0.0{{ ")" * n }});
        float near = max({{ reach }} - dot(away, away), 0.0);
        sum += near * near * near * near * taylorInvSqrt(dot(slope, slope)) * dot(slope, away);
    }
    $$ endfor
    return {{ gain }} * sum;
}
$$ endfor
