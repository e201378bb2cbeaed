"""One ES module with a standard material for each of three.js's renderers."""

from __future__ import annotations

from ...base.errors import ArgumentError
from ...codegen.languages import WGSL
from ...codegen.mipmaps import BC5, first_blocks, level_sizes
from ...gpu.templates import render
from ..byte_text import byte_text
from ..embedding import kept_comment, unpacking_script
from ..engine_shader import EngineShader
from ..export import Export, Files
from ..header import header
from ..threejs import code_parts, controls_of
from ..weight_stream import without_weights


def files(export: Export) -> Files:
    if export.language.is_half:
        raise ArgumentError("three.js's nodes cannot ask for FP16. Leave out --precision.")
    mipmaps, code = export.program.mipmaps, {}
    for each in (export.language, WGSL):
        language = each.passing_textures(export.name, len(mipmaps))
        shader = EngineShader.lit(export, language)
        bare, weights = without_weights(shader.program)
        code[language.name] = code_parts(bare, language)
    latents = [
        {
            "sizes": level_sizes(each.size),
            "firsts": first_blocks(each.size),
            "text": byte_text(data := each.codec.pack(each.values)),
            "length": len(data),
        }
        for each in mipmaps
    ]
    text = render(
        "targets/lit/three.js",
        comment=kept_comment(header(export)),
        name=export.name,
        shader=shader,
        controls=controls_of(shader),
        maps={role: size for size, role in shader.program.functions[0].result.parts},
        unpacking=unpacking_script([], weights),
        code=code,
        latents=latents,
        is_bc5=mipmaps[0].format == BC5,
        channels=mipmaps[0].channels,
        decoder=mipmaps[0].codec.texels_js(),
    )
    return {export.file_name: text.encode()}
