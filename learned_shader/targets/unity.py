"""A shader for Unity, with a material, an include for Shader Graph, and textures to import."""

from __future__ import annotations

import hashlib
import re

import numpy as np

from ..base.errors import ArgumentError
from ..codegen.emitting import emit
from ..gpu.templates import render
from .export import Export, Files
from .header import header
from .hosting import SPEED, Hosted
from .manifest import with_manifest
from .texture_files import as_image, image_file

# A control's name gets an underscore in front, and Unity's own variables have one too.
_RESERVED = r"(Sin|Cos)?Time|(Projection|Screen|ZBuffer)Params|WorldSpace\w+Pos0?|LightColor0"


def files(export: Export) -> Files:
    if not export.file_name.lower().endswith(".shader"):
        raise ArgumentError(
            "Unity loads a shader only from a .shader file. End the name with that."
        )
    language = export.language.passing_textures(export.name, len(export.program.textures))
    hosted, stem = Hosted.of(export, language, _RESERVED), export.stem
    images = list(map(as_image, hosted.program.textures))
    # Unity puts an image's last row at v = 0.
    encoded = [image_file(image, bottom_up=True) for image in images]
    names = [f"{stem}.grid{at}.{extension}" for at, (extension, _) in enumerate(encoded)]
    include, material = f"{stem}.hlsl", f"{stem}.mat"
    guids = {name: _guid(export, name) for name in (export.file_name, include, material, *names)}

    function = hosted.program.functions[1]
    values = {
        "name": export.name,
        "title": stem.removesuffix(".shader"),
        "hosted": hosted,
        "signature": export.checkpoint.signature,
        "speed": SPEED,
        "plain": lambda number: np.format_float_positional(np.float32(number), trim="-"),
        "grids": [f"{export.name}_grid{at}" for at in range(len(images))],
    }
    texts = {
        export.file_name: render("targets/unity.shader", include=include, **values),
        include: render(
            "targets/unity_graph.hlsl",
            code=emit(hosted.program, language, header(export)),
            function=function,
            **values,
        ),
        material: render(
            "targets/unity.mat",
            shader=guids[export.file_name],
            textures=[guids[name] for name in names],
            **values,
        ),
    }
    files = {name: text.encode() for name, text in texts.items()}
    files |= {name: data for name, (_, data) in zip(names, encoded, strict=True)}
    for name, guid in guids.items():
        extension = name.rpartition(".")[2]
        files[f"{name}.meta"] = render(
            "targets/unity.meta", guid=guid, extension=extension
        ).encode()
    entries = [{"file": name, "bottomUp": True} for name in names]
    return with_manifest(export, files, images, entries)


def _guid(export: Export, name: str) -> str:
    """Scenes know a file by this, so a file that is exported again keeps the one that it has."""
    if own := re.search(r"^guid: ([0-9a-f]{32})", export.earlier(f"{name}.meta"), re.MULTILINE):
        return own[1]
    identity = f"{name} {export.name} {export.checkpoint.sha256}"
    return hashlib.sha256(identity.encode(errors="replace")).hexdigest()[:32]
