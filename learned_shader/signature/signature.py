"""What a function takes and gives, whether it is a source or a model.

Sources, models, checkpoints, the viewer's controls and exports all read a signature.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..base import checks
from ..base.arrays import Floats
from ..base.errors import ArgumentError
from ..codegen.expressions import literal
from .axis import DEFAULT_RANGE, PARAMETER_FIELDS, STILL, Axis, axes_of, checked_ranges
from .domains.domain import Domain, Input
from .domains.picture import Picture
from .screen import Screen
from .space import ParameterSpace
from .uniforms import PARAMETER, Control, Setting, Uniform, within_limit

Parameter = float | Sequence[float] | Mapping[str, Any]


class NamedRanges(dict[str, Any]):
    """A `parameter_range` that also carries where a source's sliders start."""

    def __init__(self, span: tuple[float, float] | None, uniforms: Sequence[Uniform]) -> None:
        super().__init__({PARAMETER: span, **{each.name: each.limits for each in uniforms}})
        self.starts = {each.name: each.start for each in uniforms}


_UNIT = (0.0, 1.0)
_PLAIN = Picture()


@dataclass(frozen=True)
class Signature:
    """A function of a place in its domain, some parameters and some uniforms.

    A sample is stored as its *fields*, and a network is called with their *coordinates*.
    """

    parameters: tuple[Axis, ...] = (DEFAULT_RANGE,)
    domain: Domain = _PLAIN
    outputs: int = 3
    alpha: bool = False  # the fourth output is alpha: no transform, and no part in the PSNR
    color_space: str = "linear"
    uniforms: tuple[Uniform, ...] = ()
    parameter_name: str = PARAMETER  # what users call the first parameter
    results: tuple[float, float] = _UNIT  # the outputs that are learned as 0 and 1, and shown so

    @classmethod
    def checked(cls, ranges: Any) -> Signature:
        """From `parameter_range`. A mapping's first entry is the parameter, if that is a number."""
        if not isinstance(ranges, Mapping):
            return cls(checked_ranges(ranges))
        if not ranges:
            raise ArgumentError("parameter_range names nothing. For a still, give None.")
        (name, first), *rest = entries = list(ranges.items())
        lead = Uniform.checked(name, (0, 1) if first is None else first)
        axis = Axis.checked(first, f"The range of {name}") if lead.size == 1 else STILL
        name, rest = (name, rest) if lead.size == 1 else (PARAMETER, entries)
        if PARAMETER in dict(rest):
            raise ArgumentError(f'In parameter_range, "{PARAMETER}" must be a number, and first.')
        starts = ranges.starts if isinstance(ranges, NamedRanges) else {}
        uniforms = within_limit(
            [Uniform.checked(key, limits).starting_at(starts.get(key)) for key, limits in rest]
        )
        return cls((axis,), uniforms=uniforms, parameter_name=name)

    @cached_property
    def call_axes(self) -> tuple[Axis, ...]:
        """Those that one call sets for all its pixels."""
        return self.parameters + axes_of(self.uniforms)

    @property
    def axes(self) -> tuple[Axis, ...]:
        return self.domain.place + self.call_axes

    @property
    def fields(self) -> tuple[str, ...]:
        """What shader code calls the axes."""
        return (*(axis.name for axis in self.domain.place), *self._call_fields)

    @property
    def varying_fields(self) -> tuple[str, ...]:
        """A still's time is stored, but never changes."""
        pairs = zip(self.fields, self.axes, strict=True)
        return tuple(field for field, axis in pairs if not axis.still)

    @property
    def coordinates(self) -> tuple[str, ...]:
        return (*self.domain.coordinates, *self._call_fields)

    def to_coordinates(self, fields: Floats) -> Floats:
        """With a row for each sample."""
        place, rest = np.hsplit(fields, [len(self.domain.place)])
        return np.hstack([self.domain.to_coordinates(place), rest])

    @property
    def wrapping(self) -> set[str]:
        """The fields that go all the way round."""
        axes = zip(self._call_fields, self.call_axes, strict=True)
        return self.domain.wrapping | {field for field, axis in axes if axis.repeats}

    @property
    def named_fields(self) -> tuple[str, ...]:
        """Those of what is `adjustable`."""
        own = self.fields[: len(axes_of(self.domain.arguments))]
        return own + self._call_fields[len(self.parameters) :]

    @property
    def _call_fields(self) -> tuple[str, ...]:
        return PARAMETER_FIELDS[: len(self.call_axes)]

    @property
    def inputs(self) -> tuple[Input, ...]:
        return self.domain.inputs

    @cached_property
    def t_vectors(self) -> int:
        """How many vec4s hold a call's ts."""
        return max(math.ceil(len(self.call_axes) / 4), 1)

    @property
    def adjustable(self) -> tuple[Uniform, ...]:
        """All that has a name and a range, beside the parameter."""
        return self.domain.arguments + self.uniforms

    @property
    def controls(self) -> list[Control]:
        return [control for each in self.adjustable for control in each.controls]

    @property
    def is_named(self) -> bool:
        return bool(self.uniforms) or self.parameter_name != PARAMETER

    @property
    def ranges(self) -> Any:
        """As `checked` takes them."""
        pairs = tuple(map(tuple, self.parameters))
        if self.is_named:
            return {self.parameter_name: pairs[0]} | {u.name: u.limits for u in self.uniforms}
        return pairs if len(pairs) > 1 else pairs[0]

    @property
    def still(self) -> bool:
        return not self.parameters or self.parameters[0].still

    @property
    def is_light(self) -> bool:
        """Whether its colours are linear light, which a screen shows through a curve."""
        return self.color_space == "linear" and self.domain.gives_colors

    @property
    def colors(self) -> int:
        """How many of the outputs are not alpha."""
        return self.outputs - self.alpha

    @property
    def targets(self) -> int:
        """How many textures the outputs fill."""
        return math.ceil(self.outputs / 4)

    @property
    def picture(self) -> Signature:
        """Of a picture that holds this function's outputs."""
        outputs = self.domain.shown_outputs(self.outputs)
        return Signature(outputs=outputs, alpha=self.alpha, color_space=self.color_space)

    def displayed(self, pixels: Floats) -> Floats:
        """A frame of its outputs, as a picture."""
        return self.domain.displayed(pixels, self.outputs, self.results)

    def screen(self, wanted: Floats) -> Screen:
        """The one that suits that frame of the source."""
        return self.domain.screen(wanted, self.color_space, self.alpha)

    def normalized(self, output: str) -> str:
        """Shader code that takes `results` to 0 and 1."""
        low, high = self.results
        if self.results == _UNIT:
            return output
        return f"({output} - ({literal(low)})) / {literal(high - low)}"

    def denormalized(self, output: str) -> str:
        low, high = self.results
        if self.results == _UNIT:
            return output
        return f"{literal(low)} + {literal(high - low)} * {output}"

    def space(self, span: Axis, values: Mapping[str, Any] | None = None) -> ParameterSpace:
        """Over `span`. Those of `values` that name something adjustable hold it there."""
        given = values or {}
        held = {u.name: u.value(given[u.name]) for u in self.adjustable if u.name in given}
        return self.domain.space(self.adjustable)(self.adjustable, span, Setting(held), self.still)

    @property
    def source_options(self) -> dict[str, Any]:
        """With which a source has this signature's domain and sliders."""
        vary = {each.name: each.limits for each in self.domain.varied(self.adjustable)}
        return self.domain.source_options | ({"vary": vary} if vary else {})

    def repeating(self, loop: bool, tile: bool) -> Signature:
        """With `loop` the first parameter repeats, and with `tile` the place does."""
        if loop and self.still:
            raise ArgumentError("A still has no parameter to loop over. Leave out --loop.")
        first = tuple(replace(axis, repeats=loop or axis.repeats) for axis in self.parameters[:1])
        domain = self.domain.tiled() if tile else self.domain
        return replace(self, parameters=first + self.parameters[1:], domain=domain)

    @property
    def loops(self) -> bool:
        return any(axis.repeats for axis in self.parameters[:1])

    def setting(self, given: Any, clamps: bool = False, is_whole: bool = False) -> Setting:
        """What a user gave, checked. Unless `is_whole`, what is left out is at its default."""
        name = self.parameter_name
        if not isinstance(given, Mapping):
            if np.iterable(given):
                raise ArgumentError(f"parameter must map {self._names} to values, not {given!r}.")
            given = {name: given}
        if name != PARAMETER and name in given and PARAMETER in given:
            raise ArgumentError(f"{name} is the parameter, so give only one of the two names.")
        named = {name if key == PARAMETER else key: value for key, value in given.items()}
        defaults = self._defaults
        for unknown in named.keys() - defaults.keys() - {name}:
            raise ArgumentError(f"The model takes {self._names}; not {unknown!r}.")
        if is_whole and (missing := [key for key in defaults if key not in named]):
            raise ArgumentError(
                f"parameter must say what the frame was drawn with, and lacks {', '.join(missing)}."
            )
        setting = Setting(defaults)
        if name in named:
            value = checks.number(name, named[name])
            setting |= {} if self.still else {name: value}
        setting |= {
            u.name: u.value(named[u.name], clamps) for u in self.uniforms if u.name in named
        }
        return setting

    def shown(self, parameter: Any) -> Any:
        """As metrics report it."""
        if self.is_named:
            return self.setting(parameter)
        values = tuple(map(float, self._listed(parameter))) or (0.0,)
        return values if len(values) > 1 else values[0]

    def to_ts(
        self, parameter: Any, out_of_range: str | None = None, is_whole: bool = False
    ) -> tuple[float, ...]:
        """Filled up to whole vectors, as the kernels take them. Uniforms never wrap or mirror."""
        axes = self.parameters
        if self.is_named:
            setting = self.setting(parameter, out_of_range is not None, is_whole)
            ts = [axes[0].to_t(setting.get(self.parameter_name, 0.0), out_of_range)]
            ts += [t for each in self.uniforms for t in each.ts(setting[each.name])]
        elif isinstance(parameter, float) and len(axes) == 1:
            return axes[0].to_t(parameter, out_of_range), 0.0, 0.0, 0.0
        else:
            values = self._listed(parameter) or ([0.0] if self.still else [])
            if len(values) != len(axes):
                wanted = "a number" if len(axes) == 1 else f"{len(axes)} numbers"
                raise ArgumentError(
                    f"parameter must be {wanted} for this model, not {parameter!r}."
                )
            ts = [axis.to_t(value, out_of_range) for axis, value in zip(axes, values, strict=True)]
        return (*ts, *[0.0] * (4 * self.t_vectors - len(ts)))

    @cached_property
    def _defaults(self) -> Setting:
        first = {} if self.still else {self.parameter_name: self.parameters[0].from_t(0)}
        return Setting(first | {each.name: each.default for each in self.uniforms})

    @property
    def _names(self) -> str:
        return ", ".join(self._defaults) or "no names"

    def _listed(self, parameter: Any) -> list[Any]:
        if isinstance(parameter, Mapping) and len(self.parameters) == 1:
            return list(self.setting(parameter, is_whole=True).values())
        is_single = isinstance(parameter, str | Mapping) or not np.iterable(parameter)
        return [parameter] if is_single else list(parameter)


PICTURE = Signature()
