"""A rough count of what WGSL takes to run, from its text alone."""

from __future__ import annotations

from .module import Declaration, Module
from .syntax import Node

_LOOPS = ("for", "while", "loop")
# In multiply-adds. An operator works on about two numbers.
_OPERATOR, _OTHER_CALL = 1.5, 3.0
_CALLS = {
    **dict.fromkeys(["sin", "cos", "tan", "exp", "exp2", "log", "log2", "tanh"], 14.0),
    **dict.fromkeys(["pow", "asin", "acos", "atan", "atan2"], 28.0),
    **dict.fromkeys(["length", "normalize", "distance", "smoothstep", "cross"], 8.0),
    **{f"textureSample{way}": 64.0 for way in ("", "Level", "Bias", "Grad")},
}


def costs(module: Module, passes: float) -> dict[Declaration, float]:
    """Of each function, if every branch is taken and every loop makes that many passes."""
    found: dict[Declaration, float] = {}
    for each in (each for each in module.in_order if each.kind == "fn"):
        total, waiting = 0.0, [(each.node, 1.0)]
        while waiting:
            node, times = waiting.pop()
            if node.rule == "call":
                total += times * _of_call(module, node, found)
            elif node.rule in ("sum", "product", "operation"):
                total += times * _OPERATOR * (len(node.nodes) - 1)
            times *= passes if node.rule in _LOOPS else 1
            waiting += [(child, times) for child in node.nodes]
        found[each] = total
    return found


def loop_counts(module: Module) -> dict[Declaration, int]:
    """Of each declaration, once every call in it is written out."""
    found: dict[Declaration, int] = {}
    for each in module.in_order:
        own = sum(node.rule in _LOOPS for node in each.nodes)
        found[each] = own + sum(found[other] for other in module.needed_by(each))
    return found


def _of_call(module: Module, call: Node, known: dict[Declaration, float]) -> float:
    name = str(call.children[0].children[0])
    if callee := module.declarations.get(name):
        # The translator's own choose one among the channels, which the compiler folds.
        return _CALLS["textureSample"] if name.startswith("glsl_sample") else known.get(callee, 0)
    is_type = name.startswith(("vec", "mat", "array", "f32", "i32", "u32", "bool"))
    return 0.0 if is_type else _CALLS.get(name, _OTHER_CALL)
