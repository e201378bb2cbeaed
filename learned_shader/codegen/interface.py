"""What a network's function takes and gives, in any shader language."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ..core.reading import Checkpoint
from ..encodings.fourier import transformed
from ..mlp.model import Model
from .languages import Language

# A size from 1 to 4, and a name.
Named = list[tuple[int, str]]


@dataclass(frozen=True)
class Result:
    type: str
    declaration: str  # of that type, if it is a struct
    statements: list[str]  # that return it


def result_of(model: Model, language: Language, name: str, outputs: Sequence[str]) -> Result:
    """`outputs` are the network's own, before any transform."""
    values, parts = transformed(model, outputs), result_parts(model)
    if len(parts) == 1:
        return Result(language.type(model.outputs), "", [f"return {language.vector(values)}"])
    struct = f"{name}_result"
    statements = [
        f"result.{part} = {language.vector(values[4 * at : 4 * at + size])}"
        for at, (size, part) in enumerate(parts)
    ]
    return Result(
        struct,
        language.struct(struct, parts),
        [language.instance(struct, "result"), *statements, "return result"],
    )


def result_parts(model: Model) -> Named:
    if model.outputs <= 4:
        return [(model.outputs, "color")]
    starts = range(0, model.outputs, 4)
    return [(min(4, model.outputs - start), f"part{start // 4}") for start in starts]


def place_arguments(model: Model) -> Named:
    if model.inputs:
        return [(size, f"in_{name}") for name, size in model.inputs]
    return [(3, "direction") if model.domain == "direction" else (2, "xy")]


def arguments(checkpoint: Checkpoint) -> Named:
    """A picture's function always has a parameter, so that one can stand in for another."""
    model = checkpoint.model
    has_none = model.inputs and checkpoint.parameter_range.still
    return place_arguments(model) + ([] if has_none else [(model.parameters, "parameter")])


def components(named: Named) -> list[str]:
    return [
        name if size == 1 else f"{name}.{axis}" for size, name in named for axis in "xyzw"[:size]
    ]


def grid_features(model: Model) -> list[str]:
    """Of the vectors `grid0`, `grid1` and so on."""
    grids = enumerate(model.grids)
    return [f"grid{at}.{axis}" for at, grid in grids for axis in "xyzw"[: grid.channels]]
