"""The functions of a translated shader, with their places in the user's own text."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...base.text import text_digest
from ...glsl.types import SAMPLERS
from ...hosts.godot import GODOT
from ...signature.domains.traced import Place
from ..buffers import PICTURE
from ..fragment import Program
from ..tracing.site import Shader, Site
from ..wgsl.module import Module
from .compiling import Compiled
from .translating import Translated

_ENTRIES = ("main", "mainImage", "mainCubemap", "vertex", "fragment", "sky")


def sites_of(compiled: Compiled) -> list[Site]:
    if compiled.passes[0].source.host.language != "glsl":
        return []
    found = [
        site
        for at, own in enumerate(compiled.passes)
        for site in _of_pass(compiled, own, compiled.programs[: at + 1])
    ]
    passes = Counter((site.name, site.place.digest, site.place.line) for site in found)

    def flaw(site: Site) -> str:
        if compiled.has_feedback:
            return "the shader builds each frame on the last, so its calls cannot be traced"
        if passes[site.name, site.place.digest, site.place.line] > 1:
            return "more than one pass calls it"
        return "it is called for a cube map" if site.shader.programs[-1].target.is_cube else ""

    return [replace(each, flaw=flaw(each)) for each in found]


def _of_pass(compiled: Compiled, own: Translated, programs: Sequence[Program]) -> Iterator[Site]:
    translation, listing, original = own.translation, own.source.listing, compiled.effect.original
    module = Module(programs[-1].code)
    samplers = {name for name, type in translation.uniforms.items() if type in SAMPLERS}
    variables = {
        name: name.partition("_")[2]
        for name, each in module.declarations.items()
        if each.kind == "private" and not name.startswith(("glsl_", "learned_shader_"))
        if name.partition("_")[2] not in samplers
    }
    reached = [f for f in translation.reached if f in translation.defined and f.line]
    pixel = next((f for f in reached if f.name == own.source.entry == "mainImage"), None)
    pixel = pixel if programs[-1].target == PICTURE else None
    shader = Shader(programs, module, translation.entry, pixel.wgsl if pixel else "", variables)
    language = f"godot{original.version}" if original and original.host == GODOT.name else "glsl"
    for function in reached:
        text, line = listing.text_at(function.line)
        if function.name in (*_ENTRIES, compiled.effect.shows) or function.name not in text.code:
            continue
        has_pixel = pixel and listing.text_at(pixel.line)[0] is text
        redraws = (
            "mainImage"
            if has_pixel and len(re.findall(r"\bmainImage\s*\(", text.code)) == 1
            else ""
        )
        digest = text_digest(text.code)
        place = Place(text.path.name, digest, line, language, function.labels, redraws)
        yield Site(shader, function.name, function.wgsl, text.path, place)
