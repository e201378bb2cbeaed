"""Writes a checkpoint in forms that run without this package. Each format is a row below."""

from typing import NamedTuple


class Format(NamedTuple):
    module: str  # its function `files` turns an `Export` into the files' names and bytes
    extensions: tuple[str, ...]
    language: str | None  # None if it holds no code
    out_of_range: str = "clamp"  # unless the user says otherwise, or the model repeats
    takes_passes: bool = False  # and so can hold a filter


FORMATS = {
    "wgsl": Format("code", (".wgsl",), "wgsl", takes_passes=True),
    "glsl": Format("code", (".glsl",), "glsl", takes_passes=True),
    "hlsl": Format("hlsl", (".hlsl", ".hlsli", ".cginc"), "hlsl"),
    "shadertoy": Format("shadertoy", (".shadertoy",), "glsl", "mirror"),
    "html": Format("page", (".html", ".htm"), "glsl", "mirror"),
    "safetensors": Format("tensors", (".safetensors",), None, takes_passes=True),
}
