"""Has Godot 4 draw shaders and materials, and shows our pictures as it would."""

import json
import os
import re
import subprocess

import imageio.v3 as imageio
import numpy as np

from learned_shader.media.images import converted

from support import ROOT, lacking, program

# Debian unstable's, which starts through its own C library.
GODOT = ROOT / ".venv" / "godot"
BACKGROUND = 0.2
_DRAW = """extends SceneTree
func view_of(job):
    var material = load(job.file)
    if not material:
        material = load("res://clock.gdshader")
    if material is Shader:
        var shader = material
        material = ShaderMaterial.new()
        material.shader = shader
    material = material.duplicate()
    for name in job.get("values", {}):
        material.set_shader_parameter(name, str_to_var(job.values[name]))
    var view = SubViewport.new()
    view.size = Vector2i(job.size[0], job.size[1])
    view.own_world_3d = true
    view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
    root.add_child(view)
    if material.shader.get_mode() == Shader.MODE_CANVAS_ITEM:
        for color in [Color(GREY, GREY, GREY), Color.WHITE]:
            var rectangle = ColorRect.new()
            rectangle.size = view.size
            rectangle.color = color
            rectangle.material = material if color == Color.WHITE else null
            view.add_child(rectangle)
        return view
    var camera = Camera3D.new()
    camera.environment = Environment.new()
    view.add_child(camera)
    if material.shader.get_mode() == Shader.MODE_SKY:
        camera.fov = 90
        camera.environment.background_mode = Environment.BG_SKY
        camera.environment.sky = Sky.new()
        camera.environment.sky.radiance_size = Sky.RADIANCE_SIZE_32
        camera.environment.sky.sky_material = material
        if job.has("light"):
            var light = DirectionalLight3D.new()
            light.basis = Basis.looking_at(-Vector3(job.light[0], job.light[1], job.light[2]))
            light.sky_mode = DirectionalLight3D.SKY_MODE_SKY_ONLY
            view.add_child(light)
        if job.has("ball"):
            var ball = MeshInstance3D.new()
            ball.mesh = SphereMesh.new()
            ball.position.z = -1
            view.add_child(ball)
        return view
    camera.set_orthogonal(1, 0.1, 2)
    camera.environment.background_mode = Environment.BG_COLOR
    camera.environment.background_color = Color(GREY, GREY, GREY)
    var mesh = MeshInstance3D.new()
    mesh.mesh = QuadMesh.new()
    mesh.scale = Vector3(job.size[0] / job.size[1], 1, 1)
    mesh.position.z = -1
    mesh.material_override = material
    view.add_child(mesh)
    return view

func _init():
    var jobs = JSON.parse_string(FileAccess.get_file_as_string("res://jobs.json"))
    var views = jobs.map(view_of)
    for _frame in 6:
        OS.delay_msec(300)  # for the threads that make noise
        await process_frame
    for at in views.size():
        views[at].get_texture().get_image().save_png("res://drawn%d.png" % at)
    quit()
"""
_CLOCK = """shader_type canvas_item;
void fragment() { COLOR = vec4(mod(floor(TIME * vec3(1.0, 256.0, 65536.0)), 256.0) / 255.0, 1.0); }
"""


def godot(folder, *words, is_strict=True):
    loader = next(GODOT.glob("usr/lib/*/ld-linux*.so.*"), None) or lacking("Godot 4")
    libraries = os.pathsep.join(map(str, [loader.parent, loader.parent / "pulseaudio"]))
    command = [program("xvfb-run"), "-a", "timeout", "200", loader, "--library-path", libraries]
    command += [GODOT / "usr/bin/godot", "--audio-driver", "Dummy", *words]
    homes = {f"XDG_{kind}_HOME": str(folder / f".{kind}") for kind in ("CONFIG", "DATA", "CACHE")}
    # Mesa 22's anisotropic filter is unlike any GPU's, so it takes the driver beside it.
    homes["VK_DRIVER_FILES"] = str(GODOT / "usr/share/vulkan/icd.d/lvp_icd.json")
    done = subprocess.run(
        command, cwd=folder, env=os.environ | homes, capture_output=True, text=True, check=False
    )
    log = done.stdout + done.stderr
    assert not done.returncode, log
    faults = re.search("SHADER ERROR|SCRIPT ERROR|Failed loading|not supported by hardware", log)
    assert not (is_strict and faults), log
    return log


def drawn_by_godot(project, jobs, renderer="forward_plus", is_strict=True):
    """Each job has a `file` in the project, a `size`, and perhaps `values`. A sky's may have a
    `light`, and a `ball` that only the sky lights.

    Returns their pictures in sRGB, the time at which they were drawn, and the log.
    """
    if not (project / "project.godot").exists():
        (project / "project.godot").write_text("config_version=5\n")
    (project / "clock.gdshader").write_text(_CLOCK)
    (project / "draw.gd").write_text(_DRAW.replace("GREY", str(BACKGROUND)))
    jobs = [*jobs, {"file": "clock.gdshader", "size": (4, 4)}]
    (project / "jobs.json").write_text(
        json.dumps([j | {"file": f"res://{j['file']}"} for j in jobs])
    )
    if any(each.suffix in (".png", ".jpg", ".exr") for each in project.rglob("*")):
        godot(project, "--headless", "--import", is_strict=False)
    words = ["--rendering-method", renderer, "--fixed-fps", "4", "--script", "draw.gd"]
    log = godot(project, *words, is_strict=is_strict)
    pictures = [
        imageio.imread(project / f"drawn{at}.png")[..., :3] / 255 for at in range(len(jobs))
    ]
    return pictures[:-1], float(255 * pictures[-1][0, 0] @ [1, 2**-8, 2**-16]), log


def over_background(pixels, color_space, modes=()):
    """In sRGB. Godot blends in the shader's own colour space."""
    ground = converted(np.full(3, BACKGROUND), "srgb", color_space)
    color, alpha = pixels[..., :3], pixels[..., 3:]
    blends = {
        "blend_add": ground + alpha * color,
        "blend_sub": ground - alpha * color,
        "blend_mul": ground * color,
        "blend_premul_alpha": ground * (1 - alpha) + color,
    }
    found = next((blends[m] for m in modes if m in blends), ground + alpha * (color - ground))
    return converted(found.clip(0, 1), color_space, "srgb")


def looked_at(panorama, size):
    """What the camera sees of a sky."""
    x, y = np.meshgrid(*((2 * np.arange(side) + 1 - side) / size[1] for side in size))
    u, v = np.arctan(x) / (2 * np.pi) + 0.5, np.arctan2(y, np.hypot(x, 1)) / np.pi + 0.5
    return panorama[(v * panorama.shape[0]).astype(int), (u * panorama.shape[1]).astype(int)]
