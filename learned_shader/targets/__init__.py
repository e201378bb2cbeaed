"""Writes a checkpoint in forms that run without this package. Each format is a row below."""

from typing import NamedTuple

from ..hosts.godot import GODOT
from ..hosts.host import Host
from ..hosts.mpv import MPV
from ..hosts.registry import HOSTS
from ..hosts.threejs import THREEJS
from ..hosts.unity import UNITY
from ..hosts.webgl import WEBGL


class Format(NamedTuple):
    module: str  # its function `files` turns an `Export` into the files' names and bytes
    extensions: tuple[str, ...]
    language: str | None  # None if it holds no code
    out_of_range: str = "clamp"  # unless the user says otherwise, or the model repeats
    takes_passes: bool = False  # and so can hold a filter
    takes_functions: bool = True  # and so can hold a network
    refusal: str = ""  # why it cannot hold the other
    next_step: str = "Its first lines say how to bind the grids"  # once there are several files
    host: Host | None = None  # plain code has none
    lit: str | None = None  # the module for a material, if it can hold one


SOURCE = "source"  # the user's own shader, with a traced function replaced
_NO_PASSES = "it draws in one pass, and a filter needs several with textures between them"

FORMATS = {
    "wgsl": Format("code", (".wgsl",), "wgsl", takes_passes=True, lit="code"),
    "glsl": Format("code", (".glsl",), "glsl", takes_passes=True, lit="code"),
    "hlsl": Format("hlsl", (".hlsl", ".hlsli", ".cginc"), "hlsl", takes_passes=True, lit="hlsl"),
    **{
        host.name: Format(
            "templated", host.extensions[:1], "glsl", "mirror", refusal=_NO_PASSES, host=host
        )
        for host in HOSTS
        if host.template
    },
    WEBGL.name: Format("page", (".html", ".htm"), "glsl", "mirror", refusal=_NO_PASSES, host=WEBGL),
    "safetensors": Format("tensors", (".safetensors",), None, takes_passes=True, lit="tensors"),
    GODOT.name: Format(
        "godot",
        (".gdshader",),
        "glsl",
        "mirror",
        refusal=_NO_PASSES,
        next_step="Keep these beside it, and use the .tres as a material (in 3D, any .mesh.tres)",
        host=GODOT,
        lit="lit.godot",
    ),
    # It comes first, because its extensions end with those of three.js.
    "web": Format(
        "web",
        (".web.js", ".web.mjs"),
        "glsl",
        "mirror",
        refusal=_NO_PASSES,
        next_step="Import mount from it, and call mount(element). Its types are beside it",
        host=WEBGL,
    ),
    THREEJS.name: Format(
        "threejs",
        (".js", ".mjs"),
        "glsl",
        "mirror",
        takes_passes=True,
        host=THREEJS,
        lit="lit.threejs",
    ),
    UNITY.name: Format(
        "unity",
        (".shader",),
        "hlsl",
        "mirror",
        refusal=_NO_PASSES,
        next_step="Keep these beside it, and use the .mat file as a material",
        host=UNITY,
        lit="lit.unity",
    ),
    SOURCE: Format(
        "in_place",
        (),
        "glsl",
        next_step="Keep these beside it, and bind the grids as its first lines say",
    ),
    MPV.name: Format(
        "mpv",
        (".hook",),
        "glsl",
        takes_passes=True,
        takes_functions=False,
        refusal="a player's shader changes a video, and a network takes no picture to change",
        host=MPV,
    ),
}
