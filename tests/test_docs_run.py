"""Runs what the user docs show, cut down, among stand-ins for the reader's own files."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from traced import CLOUD

import learned_shader
from learned_shader.cli import check

from manual import EXAMPLES, USER_PAGES, spans, table_rows
from maps import AMBIENT_CG, saved_set
from support import COMMAND, NEBULA, RELEASED, ROOT, program

SMALL, FEW_STEPS = ["--size", "32x18"], ["--steps", "8"]
SHADER = """uniform vec2 u_mouse;
void mainImage(out vec4 color, in vec2 pixel) {
    vec2 uv = (pixel + u_mouse) / iResolution.xy;
    color = vec4(0.5 + 0.4 * sin(iTime + 3.0 * uv.xyx), 1.0);
}"""
GODOT = """shader_type canvas_item;
uniform vec3 tint : source_color = vec3(0.2, 0.5, 0.9); uniform float waves : hint_range(1, 4) = 2;
void fragment() { COLOR.rgb = tint * (0.6 + 0.4 * sin(waves * UV.x + TIME)); }"""
SKY = """shader_type sky;
vec3 scattering(vec3 view, vec3 sun) { return vec3(0.2, 0.3, 0.5) * (2.0 + dot(view, sun)); }
void sky() { COLOR = scattering(EYEDIR, LIGHT0_DIRECTION); }"""


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # `info --check` is cut down to one model.
    monkeypatch.setattr(check, "CHECKS", {"tiny": check.CHECKS["tiny"]})


def why_not(example):
    """Why it cannot be run here, if it cannot."""
    if example.language == "sh" and not example.words:
        return "it is another program's command"
    if example.language == "python" and "torch" in example.code:
        return "it needs PyTorch"
    if example.language not in ("sh", "python", "wgsl", "glsl", "toml"):
        return f"nothing here runs a block of {example.language or 'plain text'}"
    return None


def is_costly(example):
    """It compiles many models, or needs a window. Such a command is a slow test of its own."""
    return bool({"auto", "--quality", "--check", "view"} & set(example.words))


def case(value, name, quick=False):
    return pytest.param(value, id=name, marks=() if quick else pytest.mark.slow)


def blocks(*languages):
    chosen = [each for each in EXAMPLES if each.language in languages and not why_not(each)]
    return [case(each, str(each), quick=each.page == "README.md") for each in chosen]


def command_lines():
    """A page's commands run in order, so that each finds what the earlier ones wrote."""
    runnable = [each for each in EXAMPLES if each.words and not each.is_synopsis]
    for page in USER_PAGES:
        if lines := [each for each in runnable if each.page == page and not is_costly(each)]:
            yield case(lines, page, quick=page == "README.md")
    yield from (case([each], str(each)) for each in runnable if is_costly(each))


def make_stand_in(cli, example, path):
    """Makes a file that the reader would have. A name of no known kind is left alone."""
    if path.parts[0] == "out":
        network = NEBULA if "nebula" in example.words else ROOT / "assets" / "atmosphere"
        is_filter = {"filter", "mpv"} & set(example.words)
        shutil.copytree(RELEASED / "luma" if is_filter else network, path)
    elif path.parts[0] == "assets":
        shutil.copytree(ROOT / path, path)
    elif path.name in ("frames", "photos", "shaders"):
        path.mkdir(parents=True)
        for number in (0, 1):
            cli("render", "silk", "-o", path / f"{number}.png", "--parameter", number, *SMALL)
    elif path.suffix in (".png", ".jpg", ".gif", ".mp4"):
        cli("render", "silk", "-o", path, *SMALL)
    elif text := {"cloud.glsl": CLOUD, "sky.gdshader": SKY}.get(path.name):
        path.write_text(text, "utf-8")
    elif path.suffix in (".glsl", ".frag"):
        path.write_text(SHADER)
    elif path.name == "Rock030":
        saved_set(path, (64, 64), AMBIENT_CG)
    elif path.suffix == ".gdshader":
        path.write_text(GODOT)
    elif path.suffix == ".shader":
        shutil.copyfile(ROOT / "tests" / "data" / "dialects" / "unity_unlit.shader", path)
    elif path.suffix == ".json":
        image = {"type": "image", "code": SHADER.replace("u_mouse)", "iMouse.xy)"), "inputs": []}
        path.write_text(json.dumps({"renderpass": [image]}))
    elif path.suffix == ".py":
        sources = (each for each in EXAMPLES if "class Source" in each.code)
        path.write_text(next(each.code for each in sources if each.page == example.page))


def cuts(words):
    """Flags that make a command quick. Of a flag that is given twice, the last counts."""
    if "train" not in words:
        return {"render": SMALL, "eval": ["--no-verdict"]}.get(words[0], [])
    goal = ["--quality", 1] if "--quality" in words else []
    budget = ["--max-cost", 700, "--max-kib", 8] if "auto" in words else []
    return [*SMALL, *FEW_STEPS, *goal, *budget]


def run(cli, example):
    words = [word.replace("~", "home") for word in example.words]
    pairs = list(zip(["", *words], words, strict=False))
    outputs = [Path(word) for flag, word in pairs if flag in ("-o", "--screenshot")]
    for path in map(Path, words):
        if path not in outputs and not path.exists():
            make_stand_in(cli, example, path)
    if words[0] == "view":
        command = [program("xvfb-run"), "--auto-servernum", *COMMAND, *words]
        subprocess.run([*command, *SMALL, "--frames", "3"], check=True)
    else:
        cli(*words, *cuts(words))
    assert all(path.exists() for path in outputs)


@pytest.mark.parametrize("lines", list(command_lines()))
def test_commands(cli, lines):
    for example in lines:
        print(example)  # so that a failure shows which
        run(cli, example)


def readers_variables(device, frame):
    """What the pages take to be in the reader's program already."""

    def texture(size=(40, 24), format="rgba16float"):
        usage = "RENDER_ATTACHMENT|TEXTURE_BINDING"
        return device.create_texture(size=(*size, 1), format=format, usage=usage)

    clear = {"load_op": "clear", "store_op": "store"}
    depth = {f"depth_{key}": value for key, value in clear.items()} | {"depth_clear_value": 1}
    render_pass = device.create_command_encoder().begin_render_pass(
        color_attachments=[{"view": texture(format="bgra8unorm").create_view(), **clear}],
        depth_stencil_attachment={"view": texture(format="depth24plus").create_view(), **depth},
    )
    return {
        **{name: getattr(learned_shader, name) for name in learned_shader.__all__},
        **dict.fromkeys(["texture", "full", "first", "second"], frame),
        **{name: texture() for name in ("screen", "output", "one", "other")},
        **dict.fromkeys(["time", "parameter", "sun"], 0.5),
        "device": device,
        "encoder": device.create_command_encoder(),
        "render_pass": render_pass,
        "half": texture((20, 12)),
        "g_buffer": dict.fromkeys(["normal", "view", "roughness"], frame),
        "shader": learned_shader.LearnedShader.load(device, NEBULA),
        "Path": Path,
    }


@pytest.mark.parametrize("example", blocks("python"))
def test_python(cli, device, frame, monkeypatch, example):
    learn = learned_shader.learn

    def learn_a_little(*arguments, **options):
        return learn(*arguments, **options | {"size": (32, 18), "steps": 8})

    monkeypatch.setattr(learned_shader, "learn", learn_a_little)
    names = readers_variables(device, frame)
    names["shader"].export("sky.wgsl")
    encoder = names["encoder"]
    exec(example.code, names)
    if "encoder.finish()" not in example.code:
        device.queue.submit([encoder.finish()])
    if "Source" in names:
        Path("source.py").write_text(example.code)
        cli("render", "source.py", "-o", "source.png", *SMALL)


@pytest.mark.parametrize("example", blocks("wgsl", "glsl", "toml"))
def test_a_shader_or_a_model_file(cli, example):
    file = Path(f"example.{example.language}")
    file.write_text(example.code)
    subject = ["silk", "--model", file] if example.language == "toml" else [file]
    cli("train", *subject, "-o", "run", *SMALL, *FEW_STEPS)


@pytest.mark.parametrize("example", list(filter(why_not, EXAMPLES)), ids=str)
@pytest.mark.slow
def test_what_is_not_run(example):
    pytest.skip(why_not(example))


def documented_keys():
    """From the tables whose heading has JSON or `display`, and the sentences about JSON output."""
    sentences = re.findall(r".*(?:`--json`|The JSON has).*", "\n".join(USER_PAGES.values()))
    found = spans("\n".join(table_rows(".*(?:JSON|`display`)") + sentences))
    keys = [span.strip("{}") for span in found if re.fullmatch(r"\w+|\{[\w, ]+\}", span)]
    return {key for listed in keys for key in listed.split(", ")} - {"train", "eval", "info"}


@pytest.mark.slow
def test_the_json_keys_are_printed(cli):
    printed, lamp = set(), RELEASED / "lamp.wgsl"
    cli("render", "silk", "-o", "clip.gif", *SMALL)
    make_stand_in(cli, None, Path("Rock030"))
    for words in (
        ["train", "clip.gif", "-o", "run", *FEW_STEPS],
        ["train", "Rock030", "-o", "rock", *FEW_STEPS],
        ["eval", RELEASED / "tiny", "silk"],
        ["eval", RELEASED / "sliders", lamp, "--no-verdict"],
        ["eval", RELEASED / "upscaler", "sculpture", "--no-verdict"],
        ["eval", RELEASED / "blur", "silk", "--input", "stripe", "--no-verdict"],
        ["eval", RELEASED / "surface", RELEASED / "tiles.wgsl"],
        ["eval", RELEASED / "traced", RELEASED / "smoke.glsl"],
        ["info"],
        ["info", RELEASED / "smoke.glsl"],
        ["info", "run"],
        ["info", "--check"],
    ):
        json.loads(cli(*words, "--json").stdout, object_hook=printed.update)
    assert "psnr" in documented_keys()
    assert documented_keys() - printed == set()
