"""A shader for Unity, with a material, an include for Shader Graph, and textures to import."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Mapping

import numpy as np

from ..base.errors import ArgumentError
from ..codegen.emitting import emit
from ..codegen.textures import Texture
from ..gpu.templates import render
from ..hosts.unity import UNITY_MODES
from .defaults import Defaults
from .engine_shader import SPEED, EngineShader
from .export import Export, Files
from .header import SIGNATURE, header
from .manifest import with_manifest
from .ownership import MATERIALS, UNSEALED
from .texture_files import as_image, image_file
from .unity_material import with_grids, with_shader, without_stale

# The numbers by which Unity knows the main object in a file of each kind.
_SHADER, _MATERIAL, _TEXTURE, _CUBEMAP = 4800000, 2100000, 2800000, 8600000
_HALF_FORMATS = {1: 15, 2: 16, 4: 17}  # TextureFormat's RHalf, RGHalf and RGBAHalf


def check_file_name(export: Export) -> None:
    if not export.file_name.lower().endswith(".shader"):
        raise ArgumentError(
            "Unity loads a shader only from a .shader file. End the name with that."
        )


def plain_number(number: float) -> str:
    return np.format_float_positional(np.float32(number), trim="-")


def files(export: Export) -> Files:
    check_file_name(export)
    language = export.language.passing_textures(export.name, len(export.program.textures))
    shader, stem = EngineShader.of(export, language), export.stem
    images = [as_image(each) if each.is_bytes else each for each in shader.program.textures]
    grids = dict(_grid_file(f"{stem}.grid{at}", image) for at, image in enumerate(images))
    main, include, material = export.file_name, f"{stem}.hlsl", f"{stem}.mat"
    properties = [f"{export.name}_grid{at}" for at in range(len(images))]

    values = {
        "name": export.name,
        "title": stem.removesuffix(".shader"),
        "host": export.host,
        "shader": shader,
        "signature": export.checkpoint.signature,
        "speed": SPEED,
        "plain": plain_number,
        "grids": properties,
    }
    original = export.original
    values |= {
        "modes": [m for m in original.modes if re.fullmatch(UNITY_MODES, m)] if original else None,
        "is_cut_out": original and original.is_cut_out and export.checkpoint.signature.alpha,
    }
    comment = [f"Draws {include}, {SIGNATURE}.", UNSEALED]
    texts = {
        main: render("targets/unity.shader", include=include, comment=comment, **values),
        include: render(
            "targets/unity_graph.hlsl",
            code=emit(shader.program, language, header(export)),
            xy=language.expression(export.host.xy("uv")),
            function=shader.program.functions[1],
            **values,
        ),
    }
    bound = dict(zip(properties, grids, strict=True))
    texts[material] = material_text(export, material, export.defaults(shader.defaults), bound)
    if shader.is_sky:
        name, drawn_by = f"{stem}.cubemap.asset", _reference(export, material, _MATERIAL)
        texts[name] = _kept(export, name) or render(
            "targets/unity_cubemap.asset", title=f"{stem}.cubemap", material=drawn_by
        )
    files = {name: text.encode(errors="replace") for name, text in texts.items()} | grids
    entries = [{"file": name, "bottomUp": name.endswith(".png")} for name in grids]
    return with_manifest(export, with_settings(export, files), images, entries, shader.defaults)


def with_settings(export: Export, files: Files) -> Files:
    """With a .meta file for each."""
    metas = {}
    for name in files:
        extension = name.rpartition(".")[2]
        asset = _CUBEMAP if name.endswith(".cubemap.asset") else _TEXTURE
        settings = render(
            "targets/unity.meta",
            guid=_guid(export, name),
            extension=extension,
            main_object=_MATERIAL if extension == "mat" else asset,
        )
        # Only a picture's settings change what is drawn. The rest are such as labels and bundles.
        kept = "" if extension == "png" else _kept(export, f"{name}.meta")
        metas[f"{name}.meta"] = (kept or settings).encode(errors="replace")
    return files | metas


def _grid_file(stem: str, image: Texture) -> tuple[str, bytes]:
    """Unity's importer would take an EXR for colours, and lose the values below zero.

    It loads an asset of its own as it is. There the first row is at v = 0; in a picture, the last.
    """
    if image.is_bytes:
        return f"{stem}.png", image_file(image, bottom_up=True)[1]
    width, height, _ = image.size
    text = render(
        "targets/unity_texture.asset",
        title=stem,
        width=width,
        height=height,
        format=_HALF_FORMATS[image.channels],
        data=image.data,
        levels=1,
    )
    return f"{stem}.asset", text.encode()


def material_text(export: Export, name: str, defaults: Defaults, grids: Mapping[str, str]) -> str:
    """`grids` has the file for each of those properties."""
    main, text = export.file_name, export.earlier(name)
    if not re.search(MATERIALS[".mat"], text):
        text = render("targets/unity.mat", title=export.stem)
    # If the shader keeps its ID, the material has either that or one that the user chose.
    if not {name, f"{main}.meta"} <= set(export.own):
        text = with_shader(text, _reference(export, main, _SHADER))
    text = without_stale(text, defaults)
    return with_grids(
        text, {key: _reference(export, file, _TEXTURE) for key, file in grids.items()}
    )


def _kept(export: Export, name: str) -> str:
    return export.earlier(name) if name in export.own else ""


def _reference(export: Export, name: str, main_object: int) -> str:
    """Type 2 is one of Unity's own files, and 3 is what an importer makes of another."""
    type = 2 if name.endswith((".asset", ".mat")) else 3
    return f"{{fileID: {main_object}, guid: {_guid(export, name)}, type: {type}}}"


def _guid(export: Export, name: str) -> str:
    """Scenes know a file by this, so a file that is exported again keeps the one that it has."""
    if own := re.search(r"^guid: ([0-9a-f]{32})", export.earlier(f"{name}.meta"), re.MULTILINE):
        return own[1]
    identity = f"{name} {export.name} {export.checkpoint.sha256}"
    return hashlib.sha256(identity.encode(errors="replace")).hexdigest()[:32]
