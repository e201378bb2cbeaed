"""The functions of a WGSL scene, with their places in the user's own text."""

from __future__ import annotations

from collections.abc import Collection
from pathlib import Path

from ..base.text import text_digest
from ..signature.domains.traced import Place
from .fragment import Program
from .tracing.site import Shader, Site
from .wgsl.module import Module
from .wgsl.scopes import parameters_of


def sites_of(program: Program, text: str, path: Path, entries: Collection[str]) -> list[Site]:
    """`entries` are the functions that draw the picture."""
    module, sites = Module(program.code), []
    variables = {name: name for name, each in module.declarations.items() if each.kind == "private"}
    shader = Shader([program], module, "scene", "scene", variables)
    for each in module.reached("scene"):
        if each.kind == "fn" and each.name not in entries:
            labels = tuple(str(node.children[1]) for node in parameters_of(each.node.children[2]))
            line = 1 + module.text.count("\n", 0, module.text.index("{", each.token.start_pos))
            redraws = "scene" if len(entries) == 1 else ""
            place = Place(path.name, text_digest(text), line, "wgsl", labels, redraws)
            sites.append(Site(shader, each.name, each.name, path, place))
    return sites
