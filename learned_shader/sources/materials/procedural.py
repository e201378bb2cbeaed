"""A function from a UV to a material's maps. It is drawn at each texel's centre, as in baking."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import wgpu

from ...base.arrays import Floats
from ...base.errors import ArgumentError, LearnedShaderError
from ...gpu.offscreen import submit
from ...gpu.textures import create_frame, read_texture
from ...media.pixels import with_four_channels
from ...signature.axis import STILL
from ...signature.domains.surface import LEVEL
from ...signature.roles import ROLES
from ...signature.space import SliderSpace
from ...signature.uniforms import Setting, Uniform, parameter_text
from ..fragment import Call, Program, Stage
from .levels import Span, span_of
from .names import Packing, packing_named
from .source import MaterialSource
from .unpacking import is_y_down, role_numbers, with_y_up

FUNCTION = "material"  # The one of this name needs no flag.
SIZE, _PROBED_SIZE = (512, 512), (128, 128)
# A draw gives four of the function's numbers. This last one of a program's uniforms says which.
PART = Uniform("gl_Part", (0.0,), (7.0,))


class Member(NamedTuple):
    """Of the struct that a function returns, or an `out` argument."""

    label: str
    size: int
    packing: Packing


def members_of(sizes: Mapping[str, int], function: str) -> list[Member]:
    """Those that are named for roles. A size is 0 for what is not made of floats."""
    members: list[Member] = []
    for label, size in sizes.items():
        if not (packing := packing_named(label)) or len(label) == 1:
            continue
        needed = 1 + max("rgba".index(own[-1]) for own in packing.roles.values())
        is_grey = size == 1 and packing.name in ("color", "emission")
        if not (size == needed or is_grey or (size == 4 and needed == 3)):
            wanted = "one float" if needed == 1 else f"{needed} floats"
            raise ArgumentError(f"`{label}` of {function} is a {packing.name} map: {wanted}.")
        for other in (each for each in members if each.packing.roles.keys() & packing.roles):
            raise ArgumentError(f"`{other.label}` and `{label}` of {function} have the same role.")
        members.append(Member(label, size, packing))
    return members


def parts_of(members: Sequence[Member], prefix: str) -> list[str]:
    """The arguments of each draw's vec4, in GLSL and WGSL alike. `prefix` goes before a label."""
    numbers = [
        prefix + label + (f".{axis}" if size > 1 else "")
        for label, size, _ in members
        for axis in "xyzw"[:size]
    ]
    return [", ".join([*numbers, *["0.0"] * 3][at : at + 4]) for at in range(0, len(numbers), 4)]


def unused_members(sizes: Mapping[str, int], members: Sequence[Member], function: str) -> list[str]:
    """A warning, if there are any."""
    others = [label for label in sizes if label not in (each.label for each in members)]
    said = f"No role is named like {', '.join(others)} of {function}, so that is not learned."
    return [f"{said} The roles are {', '.join(ROLES)}."] if others else []


class Procedural(MaterialSource):
    def __init__(
        self,
        device: wgpu.GPUDevice,
        program: Program,
        members: Sequence[Member],
        name: str,
        function: str,
        color_space: str,
        y_down: bool,
    ) -> None:
        """`color_space` is that of its colours, and with `y_down` its UVs start at the top."""
        self.name, self.function, self.uniforms = name, function, tuple(program.uniforms[:-1])
        if any(each.name == LEVEL for each in self.uniforms):
            raise ArgumentError(f"A material has a {LEVEL} already. Rename that of {name}.")
        super().__init__(device, SIZE)
        self._stage, self._members = Stage(device, program), members
        self._own_space, self._y_down = color_space, y_down
        self._is_green_down: bool | None = None
        self.fixed_state = f"Material {name}, by its function {function}"

    def _roles(self, setting: Setting) -> Iterator[tuple[str, Floats]]:
        if self._is_green_down is None:
            normals = dict(self._drawn(self._setting(None), SIZE)).get("normal")
            self._is_green_down = normals is not None and bool(is_y_down(normals))
        for role, numbers in self._drawn(setting, self.default_size):
            yield role, with_y_up(numbers, self._is_green_down and role == "normal")

    def _widest_spans(self) -> Sequence[Span] | None:
        if not self.uniforms:
            return None
        ends: dict[str, list[float]] = {}
        for query in SliderSpace(self.uniforms, STILL, Setting(), True).whole_range([0.0]):
            for role, numbers in self._drawn(self._setting(query), _PROBED_SIZE):
                ends.setdefault(role, []).extend((numbers.min(), numbers.max()))
        return list(filter(None, (span_of(role, np.array(own)) for role, own in ends.items())))

    def _drawn(self, setting: Setting, size: tuple[int, int]) -> Iterator[tuple[str, Floats]]:
        device, stage, frame = self._device, self._stage, create_frame(self._device, size)
        count, parts = sum(each.size for each in self._members), []
        for part in range(math.ceil(count / 4)):
            prepare = stage.prepared(Call(size, 0.0, values={**setting, PART.name: part}))
            submit(
                device,
                partial(stage.strips.draw, frame=frame, prepare=prepare, timestamp_writes=None),
            )
            parts.append(read_texture(device, frame)[:: 1 if self._y_down else -1])
        rest, named = np.dstack(parts), {r for each in self._members for r in each.packing.roles}
        for label, channels, packing in self._members:
            own, rest = np.split(rest, [channels], -1)
            if not np.isfinite(own).all():
                at = f" at {parameter_text(setting)}" if setting else ""
                raise LearnedShaderError(
                    f"`{label}` of {self.name} is NaN or infinite in places{at}. Look for 0 / 0, "
                    "or sqrt, log or pow of a negative number."
                )
            if packing.name == "color" and channels == 4 and "opacity" not in named:
                packing = packing._replace(roles={**packing.roles, "opacity": "a"})
            pixels = with_four_channels(own, 1)
            for role in packing.roles:
                yield role, role_numbers(role, packing, pixels, self._own_space)
