"""What each sampler of a Godot shader reads, and how."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from .....glsl.errors import GlslError
from .....glsl.outline import Variable
from ....channels import Sampling
from ...effect import SCREEN, Input
from .material import Material
from .resources import sections_of
from .textures import has_mipmaps, pixels_of

COLOR_HINTS = {"source_color", "hint_color", "hint_albedo", "hint_black_albedo"}
_BLANKS = {
    "black": (0, 0, 0, 1),
    "transparent": (0, 0, 0, 0),
    "normal": (128 / 255, 128 / 255, 1, 1),
    "aniso": (1, 128 / 255, 0, 1),
}
_SCREENS = {
    "hint_screen_texture": SCREEN,
    "hint_depth_texture": SCREEN.replace("what lies", "the depth of what lies"),
    "hint_normal_roughness_texture": SCREEN.replace("what lies", "the normals of what lies"),
}
_UNREADABLE = (".svg", ".res", ".ctex", ".stex")


def input_of(
    material: Material, sampler: Variable, scope: str, hints: Collection[str], is_flat: bool
) -> Input:
    """A flat shader's samplers have other defaults than those in 3D, and convert no colours."""
    words = " ".join(hints)
    is_sharp = sampler.name == "TEXTURE" and re.search("texture_filter=[03]", material.project)
    repeats = "repeat_enable" in words or not (is_flat or "repeat_disable" in words)
    sampling = Sampling(
        "nearest" if is_sharp or "filter_nearest" in words else "linear",
        "repeat" if repeats else "clamp",
        vflip=False,
        srgb=not (is_flat or material.is_compatibility or COLOR_HINTS.isdisjoint(hints)),
    )
    input = Input("file", sampling=sampling)
    wants_mipmaps = "mipmap" in words or not (is_flat or "filter_" in words)
    try:
        texture = material.texture(sampler.name, scope)
        if isinstance(texture, Path) and texture.suffix.lower() in _UNREADABLE:
            raise GlslError(f"{texture.name} is of a kind that cannot be read. Save it as a PNG")
    except GlslError as error:
        return replace(input, origin=f"The material names one, but {error}.")
    if screens := _SCREENS.keys() & hints:
        input = replace(input, origin=_SCREENS[min(screens)])
    elif isinstance(texture, Path):
        settings, input = _import_settings(material, texture), replace(input, paths=[texture])
        wants_mipmaps &= settings.get("mipmaps/generate") is not False
        if "flags/repeat" in settings:  # Godot 3 keeps these with the image.
            wrap = {1: "repeat", 2: "mirror"}.get(settings["flags/repeat"], "clamp")
            filter = "linear" if settings.get("flags/filter") else "nearest"
            sampling = replace(sampling, filter=filter, wrap=wrap)
            wants_mipmaps = bool(settings.get("flags/mipmaps"))
    elif texture:
        input = replace(input, made=partial(pixels_of, texture))
        wants_mipmaps &= has_mipmaps(texture)
    elif sampler.type != "sampler2D":
        input = replace(input, origin="The material gives it none.")
    else:
        name = next((each for each in _BLANKS if each in words), "white")
        blank = partial(np.full, (4, 4, 4), _BLANKS.get(name, 1), np.float32)
        warning = f"{sampler.name} has no texture, so it is plain {name}, as in Godot."
        input = replace(input, made=blank, warning=warning)
    if wants_mipmaps:
        filter = "mipmap" if sampling.filter == "linear" else "nearestmipmaplinear"
        sampling = replace(sampling, filter=filter)
    return replace(input, sampling=sampling)


def _import_settings(material: Material, image: Path) -> dict[str, Any]:
    library, path = material.library, image.with_name(f"{image.name}.import")
    if not (library.allows(path) and library.exists(path)):
        return {}
    return sections_of(library.read(path), path)[-1].values
