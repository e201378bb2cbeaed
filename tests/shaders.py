"""Writes shaders for tests."""

import json

import numpy as np

from learned_shader.sampling.source import Settings
from learned_shader.sources.shadertoy.compiling import Abilities, compile_shader
from learned_shader.sources.shadertoy.library import Library

MAIN = "void mainImage(out vec4 O, vec2 F) {"
UV = np.dstack(np.meshgrid((np.arange(8) + 0.5) / 8, (3.5 - np.arange(4)) / 4))


def export(code, *more_passes, inputs=()):
    return {"renderpass": [{"type": "image", "code": code, "inputs": list(inputs)}, *more_passes]}


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
    return path


def compile_file(path, for_fxc=False, **options):
    library = Library(path, options.get("include_folders", ()))
    return compile_shader(library, Settings(options), Abilities(for_fxc))
