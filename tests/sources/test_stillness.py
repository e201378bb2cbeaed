"""Which shaders are stills. To take a moving one for a still would lose its motion."""

import json

import pytest

from learned_shader import open_source
from learned_shader.base.resources import SCENES
from learned_shader.gpu.templates import render
from learned_shader.sources.wgsl.findings import findings

from shaders import compile_file
from support import HEAD


def main(body, before=""):
    return f"{before}\nvoid mainImage(out vec4 c, vec2 p) {{ c = p.xyxy / 8.; {body} }}"


GLSL_STILLS = [
    main("/* c += iTime; */"),
    main("", "float unused() { return iTime; }"),
    main("\n#if 0\nc += iTime;\n#endif\n"),
    main("float t = iTime * 2.; t = sin(t);"),
    main("", "float t = iTime;"),
    main("if (false) c += iTime;"),
    main("if (MODE == 1) c *= 2.; else c += iTime;", "const int MODE = 1;"),
    main("c += MOVES ? iTime : 1.;", "const bool MOVES = false;"),
    main("c += sin(p.x + iTime * SPEED);", "#define SPEED 0."),
    main("c += speed * sin(iTime) / 2.;", "uniform float speed;"),
    main("c += f(p.x, iTime);", "float f(float x, float t) { return x * x; }"),
    main("c += iDate.w + iMouse.x + iTimeDelta;"),
]
GLSL_MOVING = [
    main("c += step(.8401, iTime) * step(iTime, .8402);"),
    main("if (iFrame == 77) c = vec4(1);"),
    main("if (iTime > 500.) discard;"),
    main("if (iTime > 1.) return; c *= 2.;"),
    main("for (float i = 0.; i < iTime; i++) c += .1;"),
    main("do { c += .1; } while (c.x < iTime);"),
    main("switch (iFrame) { case 3: c = vec4(1); }"),
    main("c[iFrame % 3] = 1.;"),
    main("float a[2]; a[iFrame % 2] = 1.; c += a[0];"),
    main("float t; f(t); c += t;", "void f(out float t) { t = iTime; }"),
    main("c += 0. * f(); c += g;", "float g; float f() { g = iTime; return 1.; }"),
    main("c += t;", "float t = iTime;"),
    main("float k = 0.; if (p.x > 2.) k = 1.; c += k * iTime;"),
    main("float k = 0.; k++; c += k * iTime;"),
    main("float k = 0.; f(k); c += k * iTime;", "void f(inout float k) { k = 1.; }"),
    main("c += (0. + 1.) * iTime;"),
    main("c += cos(0.) * iTime;"),
    main("c += vec4(0, 0, 1, 0) * iTime;"),
    main("c += speed * iTime;", "uniform float speed = .05;"),
    main("if (false) c *= 2.; else c += iTime;"),
    main("S s; s.t = iTime; c += s.t;", "struct S { float t; };"),
    main("c += TIMEDELTA;"),
]


@pytest.mark.parametrize("text", GLSL_STILLS + GLSL_MOVING)
def test_glsl(tmp_path, text):
    (tmp_path / "a.glsl").write_text(text)
    (program,) = compile_file(tmp_path / "a.glsl").programs
    assert findings(program.code).ignores_parameter is (text in GLSL_STILLS)


def scene(body, before=""):
    return f"{before}\n{HEAD} var c = xy.x; {body} return vec4f(c); }}"


CHAIN = "".join(f"const k{n + 1} = k{n};" for n in range(999))
WGSL_STILLS = [
    scene("// c += parameter;\n /* /* */ c += parameter; */"),
    scene("_ = parameter; let t = 2.0 * parameter;"),
    scene("c += 0.0 * parameter;"),
    scene("c += parameter * speed;", "override speed: f32 = 0.0;"),
    scene("if MOVES && xy.y > 0 { c += parameter; }", "const MOVES = false;"),
    scene("c += f(c, parameter);", "fn f(parameter: f32, t: f32) -> f32 { return parameter; }"),
    scene("c += S(1.0).parameter;", "struct S { parameter: f32 }"),
    scene("if false && parameter > 0 && f() { c = 1; }", "fn f() -> bool { return true; }"),
    scene("{ let t = parameter; } let t = 1.0; c += t;"),
    scene("c += k999 * parameter;", "const k0 = 0;" + CHAIN),
]
WGSL_MOVING = [
    "fn scene(p: vec2<f32>, t: f32) -> vec4<f32> { return vec4<f32>(t); }",
    scene("let p = &c; *p = parameter;"),
    scene("var v = xy; let p = &v; p.x = parameter; c = v.x;"),
    scene("f(&c, parameter);", "fn f(p: ptr<function, f32>, t: f32) { let q = p; *q += t; }"),
    scene("g = parameter; c = f();", "var<private> g: f32; @must_use fn f() -> f32 { return g; }"),
    scene(
        "c = f(array<vec2<f32>, 2>(xy, xy), parameter, c);",
        "fn f(a: array<vec2<f32>, 2>, t: f32, b: f32) -> f32 { return t; }",
    ),
    scene("for (var i = 0.0; i < parameter; i += 1.0) { c += 1.0; }"),
    scene("for (var i = parameter; i < 3.0; i += 1.0) { c += 1.0; }"),
    scene(
        "for (var i = 0; i < 3; f(&c, parameter)) { i++; }",
        "fn f(p: ptr<function, f32>, t: f32) { *p = t; }",
    ),
    scene("while c < parameter { c += 1.0; }"),
    scene("if 0.0 * c < parameter { c = 1.0; }"),
    scene("if true { } if c > 0 { } else { c = parameter; }"),
    scene("{ let k = 1.0; c += k * parameter; }", "const k = 0.0;"),
    scene("c += f(1.0) * parameter;", "const k = 0.0; fn f(k: f32) -> f32 { return k; }"),
    scene("c += 1e-3 * parameter + 0x1p0 * 0.0;"),
    scene("c = select(0.0, 1.0, parameter == 0.0);"),
    scene("c = c * 0.0 - -parameter;"),
    scene("let late = parameter > 0.5; if c > 0.0 && late { c = 1.0; }"),
    scene("c = f32(any(vec2(parameter > 0.5, c > 1 && false)));"),
    scene("let ptr = 0.5; if ptr < parameter { c += 1; } if c > 1 { c = 0; }"),
    scene(
        "if f(&c, parameter) && false { }",
        "fn f(p: ptr<function, f32>, t: f32) -> bool { *p = t; return true; }",
    ),
    scene(
        "let b = parameter > 0.5 && f(&c);",
        "fn f(p: ptr<function, f32>) -> bool { *p = 1.0; return true; }",
    ),
    scene(
        "var t = parameter; c = f(&t);",
        "fn f(p: ptr<function, f32>) -> f32 { let was = *p; *p = 0.0; return was; }",
    ),
    scene("var a = array(0.0, 0.0); let p = &a[i32(parameter)]; *p = 1.0; c = a[0];"),
    scene("let t = parameter; { let t = t + 1.0; c = t; }"),
    scene("let t = parameter; for (var t = 0; t < 1; t++) { } c = t;"),
    scene("loop { let t = parameter; continuing { c += 1; break if c > t; } }"),
    scene("switch 1 { case 1, default: { return vec4f(parameter); } }"),
    scene("c += vec3f(0.0) * parameter;", "fn vec3f(x: f32) -> f32 { return 1.0; }"),
    scene("var<function> t = parameter; c = t;"),
    *(text for path in sorted(SCENES.glob("*.wgsl")) if "fn scene" in (text := path.read_text())),
]


@pytest.mark.parametrize("text", WGSL_STILLS + WGSL_MOVING, ids=lambda text: text[-60:])
def test_wgsl(device, text):
    code = render("sources/scene.wgsl", scene=text, statements=[], call=None)
    device.create_shader_module(code=code)
    assert findings(code).ignores_parameter is (text in WGSL_STILLS)


def test_a_uniform_that_sets_the_speed_decides(device, tmp_path):
    (path := tmp_path / "a.wgsl").write_text(WGSL_STILLS[3])
    assert open_source(device, path).parameter_range is None
    assert open_source(device, path, uniforms={"speed": 1}).parameter_range == (-1, 1)
    varied = open_source(device, path, vary={"speed": (0, 1)})
    assert varied.parameter_range["parameter"] == (-1, 1)


@pytest.mark.parametrize(
    ("first", "persists", "is_still"),
    [("0.5", False, True), ("TIME", False, False), ("IMG_THIS_PIXEL(a).x + 0.1", True, False)],
)
def test_every_pass_counts_and_feedback_moves(device, tmp_path, first, persists, is_still):
    header = json.dumps({"PASSES": [{"TARGET": "a", "PERSISTENT": persists}, {}]})
    body = f"gl_FragColor = PASSINDEX == 0 ? vec4({first}) : IMG_THIS_PIXEL(a);"
    (tmp_path / "a.fs").write_text(f"/*{header}*/ void main() {{ {body} }}")
    (tmp_path / "b.glsl").write_text(main(f"c = vec4({first});"))
    (tmp_path / "c.glsl").write_text(main("c = texture(iChannel0, p);", '#iChannel0 "b.glsl"'))
    source = open_source(device, tmp_path / ("a.fs" if persists else "c.glsl"), size=(8, 4))
    assert (source.parameter_range is None) is is_still
