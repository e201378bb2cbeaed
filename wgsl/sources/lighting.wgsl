// Lights a material with two lamps and a plain sky, in the space of a camera that looks along -z.
$$ from "sampling/frame.wgsl" import fields, predict
$$ set surface = signature.domain
{{ function.code }}
$$ include "gpu/fullscreen.wgsl"
$$ include "gpu/srgb.wgsl"
$$ include "kinds/call.wgsl"
{{ fields(signature, 0, 0) }}
{{ predict(signature, function) }}

struct Camera {
    centre: vec2f,
    pitch: vec2f, // the UVs from one pixel to the next, in the middle
    size: vec2f,
}

@group(0) @binding({{ 1 + function.bindings }}) var<uniform> camera: Camera;

const BACKGROUND = vec3f(0.012, 0.012, 0.015);

// What a pixel sees. `offset` is the way from the middle along the surface, in pixels there.
struct Spot {
    offset: vec2f,
    frame: mat3x3f, // towards the map's right, towards its top, and out
    eye: vec3f,
    is_hit: bool,
}

fn ball(pixel: vec2f, size: vec2f) -> Spot {
    let radius = 0.48 * min(size.x, size.y);
    let point = (pixel - size / 2.0) / radius;
    let far = max(length(point), 1e-6);
    let sine = min(far, 0.995);
    let n = vec3f(point * vec2f(1.0, -1.0) * sine / far, sqrt(1.0 - sine * sine));
    let bend = vec3f(n.xy / (1.0 + n.z), 1.0);
    let frame = mat3x3f(vec3f(1.0, 0.0, 0.0) - n.x * bend, vec3f(0.0, 1.0, 0.0) - n.y * bend, n);
    return Spot(point / far * (asin(sine) + far - sine) * radius, frame, vec3f(0.0, 0.0, 1.0), far < 0.995);
}

// The horizon is just above the picture.
fn ground(pixel: vec2f, size: vec2f) -> Spot {
    let point = vec2f(pixel.x - size.x / 2.0, pixel.y) / size.y + vec2f(0.0, 0.15);
    let offset = vec2f(point.x / point.y, 3.0 - 2.0 / point.y) * 0.65 * size.y;
    let frame = mat3x3f(vec3f(1.0, 0.0, 0.0), vec3f(0.0, 0.0, -1.0), vec3f(0.0, 1.0, 0.0));
    return Spot(offset, frame, normalize(vec3f(-point.x, point.y, 2.0)), true);
}

fn wall(pixel: vec2f, size: vec2f) -> Spot {
    let frame = mat3x3f(vec3f(1.0, 0.0, 0.0), vec3f(0.0, 1.0, 0.0), vec3f(0.0, 0.0, 1.0));
    return Spot(pixel - floor(size / 2.0), frame, frame[2], true);
}

struct Maps {
$$ for role in roles
    {{ role }}: vec3f,
$$ endfor
}

fn maps_at(uv: vec2f) -> Maps {
    var at = load_fields(vec2u(), 2.0 * uv - 1.0, learned_shader_call.parameters);
    let texels = uv * vec2f{{ surface.size }};
    let level = log2(max(max(length(dpdx(texels)), length(dpdy(texels))), 1.0));
    at.t = min(at.t + level * {{ 2 / (surface.levels - 1) }}, 1.0);
    let outputs = predict(at);
    return Maps(
$$ for name, role in roles.items()
    $$ if name in surface.roles
        vec3f({% for at in range(surface.channels[name].start, surface.channels[name].stop) %}outputs[{{ at // 4 }}][{{ at % 4 }}], {% endfor %}),
    $$ else
        vec3f({{ role.plain | join(", ") }}),
    $$ endif
$$ endfor
    );
}

// GGX, with Schlick's Fresnel term and Smith's shadowing.
fn reflected(n: vec3f, eye: vec3f, light: vec3f, diffuse: vec3f, specular: vec3f, width: f32) -> vec3f {
    let half_way = normalize(eye + light);
    let lit = max(dot(n, light), 0.0);
    let seen = max(dot(n, eye), 1e-3);
    let aligned = max(dot(n, half_way), 0.0);
    let lobe = width / (aligned * aligned * (width * width - 1.0) + 1.0);
    let visible = 0.5 / mix(2.0 * lit * seen, lit + seen, width);
    let fresnel = mix(specular, vec3f(1.0), pow(1.0 - saturate(dot(eye, half_way)), 5.0));
    return lit * (diffuse + fresnel * lobe * lobe * visible);
}

fn sky(direction: vec3f, blur: f32) -> vec3f {
    let above = smoothstep(-blur, blur, direction.y + 0.1);
    return mix(vec3f(0.12, 0.11, 0.1), vec3f(0.45, 0.5, 0.58), above);
}

fn shaded(maps: Maps, spot: Spot) -> vec3f {
    let n = normalize(spot.frame * (2.0 * maps.normal - vec3f(1.0, 1.0, 0.999)));
    let color = srgb_to_linear(maps.color);
    let diffuse = color * (1.0 - maps.metalness);
    let specular = mix(vec3f(0.04), color, maps.metalness);
    // Lamps have a size, so even a mirror's highlight has one.
    let width = mix(0.08, 1.0, maps.roughness.x * maps.roughness.x);
    var light = maps.occlusion * (diffuse * sky(n, 1.0) + specular * sky(reflect(-spot.eye, n), 0.15 + width));
    light += vec3f(1.1, 1.04, 0.95) * reflected(n, spot.eye, normalize(vec3f(-0.55, 0.6, 0.55)), diffuse, specular, width);
    light += vec3f(0.25, 0.28, 0.35) * reflected(n, spot.eye, normalize(vec3f(0.8, 0.35, -0.2)), diffuse, specular, width);
    light += srgb_to_linear(maps.emission);
    return mix(BACKGROUND, light / sqrt(1.0 + light * light), maps.opacity);
}

@fragment
fn learned_shader_fragment(fragment: LearnedShaderFragment) -> @location(0) vec4f {
    let pixel = fragment.position.xy;
$$ if scene == "sheet"
    // The ball takes a square on the left, and the maps two rows beside it. Cells have even sides.
    let cell = 2.0 * max(floor(camera.size.y / 4.0), 1.0);
    let place = floor(pixel / cell) - vec2f(2.0, 0.0);
    let number = 2.0 * place.x + min(place.y, 1.0);
    let spot = ball(pixel, vec2f(2.0 * cell));
    let offset = select(spot.offset, wall(pixel % cell, vec2f(cell)).offset, place.x >= 0.0);
    let maps = maps_at(camera.centre + offset * camera.pitch);
    var shown = linear_to_srgb(select(BACKGROUND, shaded(maps, spot), spot.is_hit));
    $$ for role in surface.roles
    shown = select(shown, maps.{{ role }}, number == {{ loop.index0 }}.0);
    $$ endfor
    return vec4f(shown, 1.0);
$$ else
    let spot = {{ "ground" if scene == "floor" else scene }}(pixel, camera.size);
    let light = shaded(maps_at(camera.centre + spot.offset * camera.pitch), spot);
    return vec4f(linear_to_srgb(select(BACKGROUND, light, spot.is_hit)), f32(spot.is_hit));
$$ endif
}
