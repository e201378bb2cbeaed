"""A spatial shader for Godot 4, with a material that binds its latents."""

from __future__ import annotations

import base64
import re

from ...base.errors import ArgumentError
from ...codegen.emitting import emit
from ...codegen.expressions import literal
from ...codegen.godot import GodotLanguage
from ...codegen.mipmaps import BC5, RGBA4
from ...codegen.names import name_clash
from ...gpu.templates import render
from ..engine_shader import EngineShader
from ..export import Export, Files
from ..godot_material import Link, Material
from ..header import header
from ..manifest import with_manifest

_FORMATS = {BC5: "RGTC RedGreen8", RGBA4: "RGBA4444"}  # as an Image names them


def files(export: Export) -> Files:
    main, stem = export.file_name, export.stem
    if export.godot_version != 4 or not main.lower().endswith(".gdshader"):
        raise ArgumentError("A material is for Godot 4, which loads only a .gdshader file.")
    if export.name in ("vertex", "light"):
        raise name_clash(export.name, export.host.title)
    hints = " : filter_linear_mipmap, repeat_enable"
    language = GodotLanguage(**vars(export.language), hints=hints)
    shader = EngineShader.lit(export, language)
    texts = {
        main: render(
            "targets/lit/godot.gdshader",
            code=emit(shader.program, language, header(export)),
            name=export.name,
            shader=shader,
            maps={role: size for size, role in shader.program.functions[0].result.parts},
            literal=lambda number: language.number(literal(number)),
        )
    }
    # No importer touches a resource, where it would compress a picture again.
    latents = {f"{stem}.grid{at}.tres": each for at, each in enumerate(shader.program.mipmaps)}
    material = Material(export.earlier(f"{stem}.tres"), 4)
    material.unlink([main], keeps_shader=f"{stem}.tres" in export.own)
    material.drop_stale(export.defaults(shader.defaults))
    properties: dict[str, Link | str] = {"shader": Link("Shader", main)}
    for at, name in enumerate(latents):
        properties[f"shader_parameter/{export.name}_grid{at}"] = Link("Texture2D", name)
    properties["shader_parameter/mid_grey"] = "Color(0.5, 0.5, 0.5, 1)"
    texts[f"{stem}.tres"] = material.text(properties)
    for name, each in latents.items():
        # The editor adds the texture's ID, by which scenes may know it.
        own = re.match(r'\[gd_resource [^\]]*( uid="uid://\w+")', export.earlier(name))
        texts[name] = render(
            "targets/lit/godot_texture.tres",
            uid=own[1] if own else "",
            size=each.size,
            format=_FORMATS[each.format],
            data=base64.b64encode(b"".join(each.levels)).decode(),
        )
    files = {name: text.encode(errors="replace") for name, text in texts.items()}
    entries = [{"file": name} for name in latents]
    return with_manifest(export, files, shader.program.mipmaps, entries, shader.defaults)
