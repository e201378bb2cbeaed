"""Declares uniforms in Godot's language as the original shader did."""

from __future__ import annotations

from collections.abc import Callable

from .kept import Kept


def declaration(kept: Kept, version: int, literal: Callable[[float], str]) -> str:
    def typed(*numbers: float) -> str:
        spelt = {"int": "{:.0f}".format, "uint": "{:.0f}u".format, "float": literal}
        return ", ".join(map(spelt.get(kept.kind, lambda n: "true" if n else "false"), numbers))

    scope, head = (
        kept.control.scope if version == 4 else "",
        f"uniform {kept.glsl_type} {kept.name}",
    )
    if scope == "global":
        return f"global {head};"
    if kept.is_color and kept.size > 2:
        head += " : source_color" if version == 4 else " : hint_color"
    elif kept.size == 1 and kept.kind in ("float", "int"):
        step = [kept.control.step] if kept.control.step else []
        head += f" : hint_range({typed(*kept.uniform.low, *kept.uniform.high, *step)})"
    start = typed(*kept.start) if kept.size == 1 else f"{kept.glsl_type}({typed(*kept.start)})"
    return f"{scope} {head} = {start};".lstrip()
