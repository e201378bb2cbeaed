"""The arguments of one function in a shader. Each pixel of a frame is a call of it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise
from typing import Any, ClassVar, Self

import numpy as np

from ...base.arrays import Floats
from ...base.errors import ArgumentError
from ...codegen.languages import WGSL
from ...codegen.program import Named
from ..axis import Axis, axes_of
from ..points import MARGIN, Scatter, Slice
from ..screen import Screen, stretching
from ..space import UNSEEN_SEED, WHOLE_RANGE_SEED, FrameQuery, ParameterSpace
from ..uniforms import Setting, Uniform, Value, check_names, within_limit
from .domain import Domain, Input, Keys

_MOST_PLANES = 7


@dataclass(frozen=True)
class Arguments(Domain):
    """A texture for each argument holds its values, so the kernels see a G-buffer."""

    name = "inputs"
    capabilities: ClassVar[tuple[str, ...]] = (name, "function")
    is_scattered = True
    has_parameter = gives_colors = False
    noun = material = "function"
    across = 2

    function: str
    ranges: tuple[Uniform, ...]

    @classmethod
    def from_keys(cls, keys: Keys) -> None:
        """Only a source can have it."""

    def check_keys(self, keys: Keys) -> None:
        if keys.get("inputs") or "domain" in keys:
            raise ArgumentError("A function has its own inputs and domain. Leave those out.")

    @property
    def model_keys(self) -> dict[str, Any]:
        return {}

    @property
    def source_options(self) -> dict[str, Any]:
        return self.entry()

    @classmethod
    def read(cls, document: Keys) -> Self | None:
        if "function" not in document["requires"]:
            return None
        ranges = within_limit([*map(Uniform.from_json, document["arguments"])])
        check_names([document["function"]])
        check_names([each.name for each in ranges])
        return cls(document["function"], ranges)

    def entry(self) -> dict[str, Any]:
        return {"function": self.function}

    @property
    def place(self) -> tuple[Axis, ...]:
        return tuple(Axis(name=f"input{at}") for at in range(len(axes_of(self.ranges))))

    @property
    def inputs(self) -> tuple[Input, ...]:
        return tuple(Input(each.name, each.size) for each in self.ranges)

    @property
    def arguments(self) -> tuple[Uniform, ...]:
        return self.ranges

    def loaded(self, texels: Sequence[str]) -> list[str]:
        pairs = zip(self.ranges, texels, strict=True)
        return [WGSL.expression(t) for each, texel in pairs for t in each.code(texel)]

    def tiled(self) -> Domain:
        raise ArgumentError("A function has no x and y to tile. Leave out --tile.")

    def space(self, adjustable: Sequence[Uniform]) -> type[ParameterSpace]:
        return _ArgumentSpace

    def displayed(self, pixels: Floats, outputs: int, results: tuple[float, float]) -> Floats:
        """From black to white, and grey if there is only one output."""
        (low, high), shown = results, np.ones_like(pixels)
        channels = [0, 0, 0] if outputs == 1 else [0, 1, 2]
        shown[..., :3] = (pixels[..., channels] - low) / (high - low)
        return shown

    def screen(self, wanted: Floats, color_space: str, has_alpha: bool) -> Screen:
        return stretching(wanted)

    def peak(self, least: Floats, largest: Floats) -> float:
        """Results may lie far from zero, so it is their spread."""
        return float((largest - least).max() or np.abs(largest).max() or 1)

    @property
    def exported(self) -> Named:
        return []


class _ArgumentSpace(ParameterSpace):
    """It is trained and scored on random points, and shown and baked in slices."""

    @cached_property
    def _labels(self) -> list[str]:
        return [control.label for control in self.controls]

    @property
    def caption(self) -> str:
        return " and ".join(self._labels[:2])

    def at(self, parameter: float, values: Mapping[str, Value] | None = None) -> FrameQuery:
        held = Setting({**self.held, **(values or {})})
        names = [each.name for each in self.uniforms for _ in each.controls]
        return Slice(held, tuple(at for at, name in enumerate(names) if name not in held)[:2])

    def viewed(self, parameter: float, values: Setting, plane: Sequence[int]) -> FrameQuery:
        return Slice(values, tuple(plane))

    def table_node(self, shares: Sequence[float]) -> FrameQuery:
        return Slice(self._setting([0, 0, *shares]))

    def nth(self, parameter: float, index: int) -> FrameQuery:
        return Scatter(index, self.held, MARGIN)

    def unseen(
        self, span: Axis | None = None, parameters: Sequence[float] = ()
    ) -> list[FrameQuery]:
        if parameters:
            raise ArgumentError(
                "A function has no parameter. --uniform holds one of its arguments."
            )
        return [Scatter(UNSEEN_SEED, self.held)]

    def whole_range(self, parameters: Sequence[float]) -> list[FrameQuery]:
        return [Scatter(WHOLE_RANGE_SEED, self.held, MARGIN)]

    def pictures(self, queries: Sequence[FrameQuery]) -> Sequence[FrameQuery]:
        return [self.shown(), *self.also_shown().values()]

    def also_shown(self) -> dict[str, FrameQuery]:
        labels = self._labels
        planes = list(combinations(range(len(labels)), 2))
        planes = planes if len(planes) <= _MOST_PLANES else list(pairwise(range(len(labels))))
        return {f"{labels[x]} and {labels[y]}": Slice(self.held, (x, y)) for x, y in planes[1:]}

    def describe(self, query: Any) -> str:
        ways = zip(
            (self._labels[at] for at in query.plane), ("to the right", "upwards"), strict=False
        )
        return f"with {' and '.join(map(' '.join, ways)) or 'every argument held'}"

    def _with(self, query: Any, values: Mapping[str, Value]) -> FrameQuery:
        return Scatter(query.seed, Setting(values))
