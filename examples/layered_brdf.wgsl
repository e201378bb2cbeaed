// A small deferred renderer. All vectors in the G-buffer are in the camera's space.

struct Frame {
    to_camera: mat4x4f,
    lamp: vec4f, // in the camera's space; w is a seed for the training scene
}

@group(0) @binding(0) var<uniform> frame: Frame;

struct Surface {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) light: vec3f,
    @location(3) roughness: f32,
}

// Both meshes are grids of SIDE x SIDE quads over two angles.
const SIDE = 32u;

fn angles(vertex: u32) -> vec2f {
    let corner = array(vec2u(0, 0), vec2u(1, 0), vec2u(0, 1), vec2u(0, 1), vec2u(1, 0), vec2u(1, 1));
    let quad = vertex / 6u;
    return vec2f(vec2u(quad % SIDE, quad / SIDE) + corner[vertex % 6u]) / f32(SIDE) * 6.2831853;
}

fn around(at: vec2f) -> vec3f {
    return vec3f(cos(at.x) * cos(at.y), sin(at.y), sin(at.x) * cos(at.y));
}

fn surface(position: vec3f, normal: vec3f, light: vec3f, roughness: f32) -> Surface {
    let clip = vec4f(2.5 * position.xy, -position.z - 0.1, -position.z);
    return Surface(clip, position, normal, light, roughness);
}

// For training: a wall of balls, each with its own light and roughness.
@vertex
fn balls(@builtin(vertex_index) vertex: u32, @builtin(instance_index) ball: u32) -> Surface {
    let random = fract(sin((f32(ball) + frame.lamp.w) * vec3f(12.9, 78.2, 37.7)) * 437.58);
    let normal = around(angles(vertex) * vec2f(1.0, 0.5) - vec2f(0.0, 1.5707963));
    let centre = vec3f(vec2f(f32(ball % 6u), f32(ball / 6u)) - 2.5, -7.5);
    let light = around(vec2f(6.2831853 * random.x, asin(2.0 * random.y - 1.0)));
    return surface(centre + 0.5 * normal, normal, light, mix(0.25, 0.85, random.z));
}

// For scoring: a ring with bands of roughness, under one lamp.
@vertex
fn ring(@builtin(vertex_index) vertex: u32) -> Surface {
    let at = angles(vertex);
    let position = (frame.to_camera * vec4f(around(vec2f(at.x, 0.0)) + 0.45 * around(at), 1.0)).xyz;
    let normal = (frame.to_camera * vec4f(around(at), 0.0)).xyz;
    return surface(position, normal, frame.lamp.xyz - position, 0.55 + 0.25 * sin(3.0 * at.x));
}

struct GBuffer {
    @location(0) normal: vec4f,
    @location(1) view: vec4f,
    @location(2) light: vec4f,
    @location(3) roughness: vec4f,
}

@fragment
fn geometry(in: Surface) -> GBuffer {
    return GBuffer(
        vec4f(normalize(in.normal), 1.0),
        vec4f(normalize(-in.position), 1.0),
        vec4f(normalize(in.light), 1.0),
        vec4f(in.roughness),
    );
}

// A GGX lobe with its shadowing, times the cosine of the light.
fn lobe(roughness: f32, n_h: f32, n_v: f32, n_l: f32) -> f32 {
    let a2 = pow(roughness, 4.0);
    let spread = n_h * n_h * (a2 - 1.0) + 1.0;
    let hidden = (n_v + sqrt(a2 + (1.0 - a2) * n_v * n_v)) * (n_l + sqrt(a2 + (1.0 - a2) * n_l * n_l));
    return a2 * n_l / (3.14159265 * spread * spread * hidden);
}

fn fresnel(facing: f32, cosine: f32) -> f32 {
    return facing + (1.0 - facing) * pow(1.0 - cosine, 5.0);
}

// An iridescent film on tinted varnish on rough metal: 24 wavelengths, each bouncing 6 times.
fn layered_brdf(normal: vec3f, view: vec3f, light: vec3f, roughness: f32) -> vec3f {
    let halfway = normalize(view + light);
    let n_h = saturate(dot(normal, halfway));
    let n_v = max(dot(normal, view), 0.05);
    let n_l = saturate(dot(normal, light));
    let v_h = saturate(dot(view, halfway));
    let inside = sqrt(1.0 - (1.0 - vec3f(n_v, n_l, v_h) * vec3f(n_v, n_l, v_h)) / 2.25);

    var color = vec3f(0.0);
    for (var band = 0; band < 24; band++) {
        let nanometres = 400.0 + 12.5 * f32(band);
        let film = 1.0 + 0.8 * cos(6.2831853 * 900.0 * inside.z / nanometres);
        var reflected = fresnel(0.06, v_h) * film * lobe(0.25 + 0.5 * roughness, n_h, n_v, n_l);
        let absorption = 0.05 + 0.9 * (1.0 - smoothstep(470.0, 620.0, nanometres));
        let crossing = exp(-absorption * (1.0 / inside.x + 1.0 / inside.y));
        var energy = (1.0 - fresnel(0.06, n_l)) * (1.0 - fresnel(0.06, n_v));
        for (var bounce = 0; bounce < 6; bounce++) {
            energy *= 0.9 * crossing;
            let widened = min(0.15 + roughness + 0.15 * f32(bounce), 1.0);
            reflected += 0.6 * energy * (lobe(widened, n_h, n_v, n_l) + 0.15 * n_l);
            energy *= 0.4;
        }
        let eye = (nanometres - vec3f(605.0, 545.0, 455.0)) / 45.0;
        color += reflected * exp(-eye * eye) * 0.47;
    }
    return color;
}

@group(0) @binding(1) var normals: texture_2d<f32>;
@group(0) @binding(2) var views: texture_2d<f32>;
@group(0) @binding(3) var lights: texture_2d<f32>;
@group(0) @binding(4) var roughnesses: texture_2d<f32>;

@vertex
fn everywhere(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

// Alpha is 0 where there is no surface, so those pixels are not trained on.
@fragment
fn shade(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let at = vec2u(position.xy);
    let normal = textureLoad(normals, at, 0);
    let view = textureLoad(views, at, 0).xyz;
    let light = textureLoad(lights, at, 0).xyz;
    let color = layered_brdf(normal.xyz, view, light, textureLoad(roughnesses, at, 0).x);
    return select(vec4f(0.0), vec4f(color, 1.0), normal.a == 1.0);
}
