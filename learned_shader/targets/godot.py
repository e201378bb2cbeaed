"""A shader for Godot, with materials that bind its textures."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from ..base.errors import ArgumentError
from ..codegen.emitting import emit
from ..codegen.expressions import literal
from ..codegen.godot import GodotLanguage
from ..codegen.names import name_clash
from ..codegen.program import Program
from ..codegen.textures import Texture
from ..gpu.templates import render
from ..hosts.godot import GODOT_MODES
from .engine_shader import SPEED, EngineShader
from .export import Export, Files
from .godot_kept import declaration
from .godot_material import Link, Material
from .header import header
from .manifest import with_manifest
from .texture_files import as_image, image_file

_EXTENSIONS = {3: ".shader", 4: ".gdshader"}


def files(export: Export) -> Files:
    version, stem = export.godot_version, export.stem
    if not export.file_name.lower().endswith(_EXTENSIONS[version]):
        older = ", or add --godot-version 3" if export.file_name.endswith(".shader") else ""
        raise ArgumentError(
            f"Godot {version} loads a shader only from a {_EXTENSIONS[version]} file. End the "
            f"name with that{older}."
        )
    hints = " : filter_linear, repeat_disable" if version == 4 else ""
    language = GodotLanguage(**vars(export.language), hints=hints)
    material = export.checkpoint.signature.domain.material
    stages = ["sky"] if material == "sky" else []
    if export.name in ("vertex", "light", *stages):  # Godot would take the function for that stage.
        raise name_clash(export.name, export.host.title)
    shader = EngineShader.of(export, language, stages)
    images = list(map(as_image, shader.program.textures))
    grids, names = grid_files(export, images)

    def code(program: Program) -> str:
        return emit(program, language, header(export))

    def number(value: float) -> str:
        return language.number(literal(value))

    original = export.original
    # Godot 3 has no lights in a sky, so there they are uniforms.
    declared = (k for k in shader.kept if k.control.scope != "built_in" or version == 3)
    fill = partial(
        render,
        "targets/godot.gdshader",
        code=code(shader.program),
        name=export.name,
        host=export.host,
        version=version,
        shader=shader,
        signature=export.checkpoint.signature,
        speed=SPEED,
        literal=number,
        original=original,
        modes=[m for m in original.modes if re.fullmatch(GODOT_MODES, m)]
        if original and original.version == version
        else [],
        declarations=[declaration(each, version, number) for each in declared],
    )
    files = _shaders_and_materials(export, shader, fill, names)
    if version == 4 and material == "function":
        alone = replace(shader.program, functions=shader.program.functions[:-1])
        files[f"{stem}.gdshaderinc"] = code(alone).encode()
    entries = [{"file": name} for name in names]
    return with_manifest(export, files | grids, images, entries, shader.defaults)


def grid_files(export: Export, images: Sequence[Texture]) -> tuple[Files, list[str]]:
    """Each image with its import settings, and the names of the images alone."""
    files, names = Files(), []
    for at, (extension, data) in enumerate(map(image_file, images)):
        names.append(name := f"{export.stem}.grid{at}.{extension}")
        # The editor adds the texture's ID, by which scenes may know it.
        own = re.search(r'^uid="uid://\w+"$', export.earlier(f"{name}.import"), re.MULTILINE)
        settings = render("targets/godot.import", version=export.godot_version, uid=own and own[0])
        files |= {name: data, f"{name}.import": settings.encode()}
    return files, names


def grid_links(export: Export, grids: Sequence[str]) -> dict[str, Link | str]:
    """The properties by which a material binds them."""
    is_old = export.godot_version == 3
    prefix, type = ("shader_param", "Texture") if is_old else ("shader_parameter", "Texture2D")
    return {f"{prefix}/{export.name}_grid{at}": Link(type, file) for at, file in enumerate(grids)}


def _shaders_and_materials(
    export: Export, shader: EngineShader, fill: Callable[..., str], grids: Sequence[str]
) -> Files:
    """A shader serves one kind of node, so a picture has one for a canvas and one for a mesh.

    One that was learned from a Godot shader has just that one's kind.
    """
    version, main, stem = export.godot_version, export.file_name, export.stem
    mesh, paused = (f"{stem}.{part}{_EXTENSIONS[version]}" for part in ("mesh", "paused"))
    script = f"{stem}.gd"
    kind = "canvas_item" if not shader.is_sky else "sky" if version == 4 else "spatial"
    if export.original and export.original.kind == "spatial":
        kind = "spatial"
    texts, materials = {main: fill(kind=kind, reads_time=True)}, {f"{stem}.tres": main}
    if not (shader.is_sky or export.original):
        texts[mesh], materials[f"{stem}.mesh.tres"] = fill(kind="spatial", reads_time=True), mesh

    properties = grid_links(export, grids)
    if version == 4:
        properties["shader_parameter/mid_grey"] = "Color(0.5, 0.5, 0.5, 1)"
    if kind == "sky" and shader.plays:
        texts[paused] = fill(kind=kind, reads_time=False)
        playing, still = (json.dumps(name, ensure_ascii=False) for name in (main, paused))
        texts[script] = render("targets/godot.gd", playing=playing, paused=still, speed=SPEED)
        properties["script"] = Link("Script", script)

    for name, its_shader in materials.items():
        material = Material(export.earlier(name), version)
        material.unlink([main, mesh, paused, script], keeps_shader=name in export.own)
        material.drop_stale(export.defaults(shader.defaults))
        texts[name] = material.text({"shader": Link("Shader", its_shader), **properties})
    return {name: text.encode(errors="replace") for name, text in texts.items()}
