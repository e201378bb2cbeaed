"""The values of a pass's uniforms: the user's, or else the shader's own, or else its host's."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from ...base.checks import Size
from ...base.errors import ArgumentError
from ...glsl.errors import GlslError
from ...glsl.types import SAMPLERS, Type
from ...glsl.values import constant
from ...hosts.builtins import NORMALIZED_MOUSE, Builtin
from ...hosts.shadertoy import SHADERTOY
from ...signature.uniforms import DIRECTION
from ...signature.varying import Declared
from .conventions import FIXED, fits, sized_by, type_of, varying
from .effect import Slider
from .translating import Translated

Numbers = Mapping[str, Sequence[float]]


def listed(numbers: Sequence[float]) -> str:
    return ",".join(f"{number:.9g}" for number in numbers)


def settable(passes: Sequence[Translated], fixed: Collection[str] = FIXED) -> dict[str, Type]:
    # Shadertoy's can be set whether or not the shader reads them.
    usual = SHADERTOY.uniforms.keys() & passes[0].source.host.uniforms.keys() - {*FIXED}
    known = [(name, type_of(each)) for name, each in SHADERTOY.uniforms.items() if name in usual]
    known += [(name, slider.type) for name, slider in _sliders(passes).items()]
    known += [
        (name, type)
        for each in passes
        for name, type in each.translation.uniforms.items()
        if name not in (*fixed, *each.source.constants) and not name.startswith("gl_")
    ]
    return {name: type for name, type in known if type.is_scalar or type.is_vector}


def declared(
    passes: Sequence[Translated], types: Mapping[str, Type], size: Size
) -> dict[str, Declared]:
    """Those of `types`, each with its default, and the range that it or its meaning has."""
    sliders, found = _sliders(passes), {}
    initial = {k: v for each in passes for k, v in each.translation.defaults.items()}
    for name, type in types.items():
        slider = sliders.get(name, Slider(type))
        low, high, builtin = slider.low, slider.high, passes[0].source.host.uniforms.get(name)
        if not (low and high) and slider.means == "color":
            low, high = [0, 0, 0], [1, 1, 1]
        elif (
            not (low and high) and (slider.means == "pixel" or _is_mouse(builtin)) and type.size > 1
        ):
            low, high = [0, 0], [1, 1] if builtin == NORMALIZED_MOUSE else list(size)
        kind = DIRECTION if slider.means == DIRECTION else type.kind
        found[name] = Declared(kind, type.size, slider.default or initial.get(name), low, high)
    return found


def _is_mouse(builtin: Builtin | None) -> bool:
    return bool(builtin and builtin.value and "{0}" in builtin.value[0])


def _sliders(passes: Sequence[Translated]) -> dict[str, Slider]:
    return {name: slider for each in passes for name, slider in each.source.sliders.items()}


def check_given(
    passes: Sequence[Translated], types: Mapping[str, Type], given: Numbers
) -> list[str]:
    """Returns any warnings."""
    sliders = _sliders(passes)
    warnings = []
    for name, numbers in given.items():
        if name not in types:
            raise ArgumentError(f"--uniform cannot set {name!r}, only {', '.join(types)}.")
        type, slider = types[name], sliders.get(name)
        if len(numbers) > type.size or (type.kind != "float" and any(n % 1 for n in numbers)):
            raise ArgumentError(f"--uniform {name} is a {type}, so it cannot be {listed(numbers)}.")
        if slider and slider.low and slider.high:
            ends = zip(numbers, slider.low, slider.high, strict=False)
            if not all(min(low, high) <= n <= max(low, high) for n, low, high in ends):
                warnings.append(
                    f"--uniform {name} {listed(numbers)} is outside the range that the shader "
                    f"declares, {listed(slider.low)} to {listed(slider.high)}."
                )
    return warnings


class Uniforms:
    """`codes` has WGSL for those that the pass reads. `slots` numbers its samplers.

    `varied` has WGSL for each component of those that change from one call to the next.
    """

    def __init__(
        self,
        own: Translated,
        slots: Mapping[str, int],
        given: Numbers,
        varied: Mapping[str, Sequence[str]],
    ) -> None:
        self._own, self._given, self._varied = own, given, varied
        self._slots = {**slots, **{name: slots.get(to, 0) for name, to in own.aliases.items()}}
        self.codes: dict[str, str] = {}
        self.at_zero: list[str] = []  # those that nothing gives a value
        translation = own.translation
        for name, type in translation.uniforms.items():
            if name in translation.reads and name not in translation.initialised:
                self._add(name, type)

    def _add(self, name: str, type: Type) -> None:
        source = self._own.source
        slider = source.sliders.get(name)
        own = (slider.default or self._own.translation.defaults.get(name)) if slider else None
        numbers = self._given.get(name, own)
        if type in SAMPLERS:
            self.codes[name] = f"{self._slots.get(name, 0)}u"
        elif name in source.constants:
            self.codes[name] = _unfolded(type, [source.constants[name]])
        elif name in self._varied:
            self.codes[name] = _built(type, self._varied[name])
        elif numbers is not None and (type.is_scalar or type.is_vector):
            self.codes[name] = _unfolded(type, numbers)
        elif value := None if slider else self._builtin(name, type):
            self.codes[name] = _built(type, value)
        elif refusal := None if slider else source.host.refusal(name):
            raise GlslError(refusal, self._own.translation.reads[name])
        else:
            self.at_zero.append(name)
            if type.is_scalar or type.is_vector:
                self.codes[name] = _unfolded(type, [])

    def _builtin(self, name: str, type: Type) -> Sequence[str] | None:
        host = self._own.source.host
        if (builtin := host.uniforms.get(name)) and fits(builtin, type):
            value = builtin.value
            if _is_mouse(builtin) and "iMouse" not in {**self._given, **self._varied}:
                return None
            if self._own.source.function and builtin.needs_picture:
                return None
            mouse = [*self._given.get("iMouse", ()), 0, 0, 0, 0]
            codes = [_unfolded(Type("float"), [number]) for number in mouse]
            codes = [*self._varied.get("iMouse", ()), *codes]
            return value and [each.format(*codes) for each in value]
        if name in self._own.translation.varyings and not self._own.source.function:
            if (value := varying(host, name, type)) is None:
                raise GlslError(
                    f"`{name}` comes from a vertex shader, and only the UV is supplied here. "
                    f"If it is the UV, call it `uv`. To hold it still, use --uniform {name} VALUE",
                    self._own.translation.reads[name],
                )
            return value
        return self._of_channels(name, type)

    def _of_channels(self, name: str, type: Type) -> Sequence[str] | None:
        def size(sampler: str) -> dict[str, tuple[Type, Sequence[str]]]:
            return sized_by(sampler, f"{self._slots.get(sampler, 0)}u")

        def time(number: int) -> str:
            """A tune plays from the start, and an image stands still."""
            input = self._own.source.inputs.get(f"iChannel{number}")
            return "parameter" if input and input.kind == "sound" else "0.0"

        values = {
            uniform: value
            for sampler in (*self._own.source.inputs, *self._slots)
            for uniform, (_, value) in size(sampler).items()
        } | {f"gl_ChannelTime{number}": [time(number)] for number in range(10)}
        if (
            type.kind == "array"
            and type.element.is_basic
            and name in ("iChannelResolution", "iChannelTime")
        ):
            each = "gl_ChannelSize" if name == "iChannelResolution" else "gl_ChannelTime"
            parts = (values.get(f"{each}{number}", ()) for number in range(type.size))
            count = type.element.scalars
            return [code for part in parts for code in [*part, *["0.0"] * count][:count]]
        return values.get(name) if type.is_scalar or type.is_vector else None


def _unfolded(type: Type, numbers: Sequence[float]) -> str:
    """As a constant it would be folded, and Mesa folds a division by zero to garbage."""
    code = constant(type, [*numbers, *[0] * type.size][: type.size]).code
    return f"({code} + glsl_zero)" if type.kind == "float" else code


def _built(type: Type, components: Sequence[str]) -> str:
    if type.kind == "array":
        step = type.element.scalars
        elements = (_built(type.element, components[at:]) for at in range(0, type.scalars, step))
        return f"{type.wgsl}({', '.join(elements)})"
    scalar = Type(type.kind).wgsl
    padded = [*components, *["0.0"] * type.scalars][: type.scalars]
    # A frame's time step is a constant too.
    parts = (f"{code} + glsl_zero" if code[0].isdigit() else code for code in padded)
    return f"{type.wgsl}({', '.join(f'{scalar}({code})' for code in parts)})"
