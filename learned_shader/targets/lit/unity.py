"""A lit shader for Unity's URP, with a material, an include for Shader Graph, and its latents."""

from __future__ import annotations

from ...codegen.emitting import emit
from ...codegen.mipmaps import BC5, RGBA4
from ...gpu.templates import render
from ..engine_shader import EngineShader
from ..export import Export, Files
from ..header import SIGNATURE, header
from ..manifest import with_manifest
from ..ownership import UNSEALED
from ..unity import check_file_name, material_text, plain_number, with_settings

_FORMATS = {BC5: 27, RGBA4: 13}  # of Unity's TextureFormat


def files(export: Export) -> Files:
    check_file_name(export)
    mipmaps, stem = export.program.mipmaps, export.stem
    language = export.language.passing_textures(export.name, len(mipmaps))
    shader, include = EngineShader.lit(export, language), f"{stem}.hlsl"
    # Unity loads an asset of its own as it is, where its importer would compress a picture again.
    bound = {f"{export.name}_grid{at}": f"{stem}.grid{at}.asset" for at in range(len(mipmaps))}
    values = {
        "name": export.name,
        "title": stem.removesuffix(".shader"),
        "shader": shader,
        "maps": {role: size for size, role in shader.program.functions[0].result.parts},
        "plain": plain_number,
        "grids": list(bound),
    }
    comment = [f"Lights {include} in URP, {SIGNATURE}.", UNSEALED]
    code = emit(shader.program, language, header(export))
    texts = {
        export.file_name: render(
            "targets/lit/unity.shader", include=include, comment=comment, **values
        ),
        include: render("targets/lit/unity.hlsl", code=code, **values),
        f"{stem}.mat": material_text(
            export, f"{stem}.mat", export.defaults(shader.defaults), bound
        ),
    }
    for name, each in zip(bound.values(), mipmaps, strict=True):
        levels = each.levels
        texts[name] = render(
            "targets/unity_texture.asset",
            title=name.removesuffix(".asset"),
            width=each.size[0],
            height=each.size[1],
            format=_FORMATS[each.format],
            data=b"".join(levels),
            levels=len(levels),
        )
    files = with_settings(export, {name: t.encode(errors="replace") for name, t in texts.items()})
    entries = [{"file": name} for name in bound.values()]
    return with_manifest(export, files, mipmaps, entries, shader.defaults)
