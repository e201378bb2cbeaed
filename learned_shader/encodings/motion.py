"""Keyframes of features, which a learned velocity carries from one to the next.

A sample reads the keyframes before and after it, each at the place where the velocity says that its
point is at that time, and blends the two by time.

`wgsl/encodings/motion.wgsl` is the GPU's version.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from ..base import checks
from ..base.arrays import Floats
from ..base.errors import ArgumentError
from ..checkpoint.codecs.codec import Codec
from ..checkpoint.codecs.fixed_rate import UINT4
from ..checkpoint.codecs.registry import CODEC_CAPABILITIES, CODEC_KEYS, codec_in
from ..codegen.expressions import literal, vector
from ..codegen.program import Let, Statement
from ..signature.signature import Signature
from .encoding import SLOPE_LIMIT, Code, Keys, Preview
from .grid import MAX_SIDE, START, Grid, listed_grids, over, points_in, room_of, wraps
from .grid_layout import Layout, Proportion
from .gridded import Gridded
from .pyramids import moving_pyramid
from .room import Room
from .spread import Spread

_LEVELS = (Proportion(1, 1, 1), Proportion(0.7, 1, 2), Proportion(0.3, 1, 4))
# The velocity is the sum of two grids. The coarse one finds large motions.
_VELOCITY_LEVELS = (Proportion(1, 1, 2), Proportion(0.3, 0.5, 2))
_VELOCITY_SHARE = 0.04  # of the budget
_DEFAULT_CODEC = UINT4


class _Read(NamedTuple):
    """Of one of each sample's two keyframes."""

    points: Floats  # on the grids, at the keyframe's own time
    slopes: Floats  # of their x and y, as the velocity changes
    weights: Floats


@dataclass(frozen=True)
class Motion(Gridded):
    name = "motion"
    keys = ("keyframes", "velocity", "density", *CODEC_KEYS)
    capabilities = (name, *CODEC_CAPABILITIES)
    # How far a velocity of 1 carries a point between two keyframes. The picture is 2 wide and high.
    SPEED = 0.08

    keyframes: tuple[Grid, ...]  # levels, with the same count of keyframes
    velocity: tuple[Grid, ...]
    spread: Spread = field(default_factory=Spread)

    @classmethod
    def from_keys(cls, keys: Keys, signature: Signature) -> Motion | None:
        entries = keys.get("keyframes", ())
        keyframes: tuple[Grid, ...] = ()
        if _count_in(keys) is None:
            keyframes = listed_grids(
                "keyframes", entries, "a count", channels=4, codec=codec_in(keys, _DEFAULT_CODEC)
            )
        if not keyframes:
            for key in sorted({"velocity", "density"} & keys.keys()):
                raise ArgumentError(f"{key} goes with a list of keyframes, and there is none.")
            return None
        velocity = listed_grids("velocity", keys.get("velocity", ()), "", channels=2)
        spread = Spread.checked(keys["density"]) if "density" in keys else Spread()
        return cls(keyframes, velocity, spread)

    @classmethod
    def for_budget(
        cls, keys: Keys, signature: Signature, room: Room, preview: Preview | None
    ) -> Callable[[Room], Motion] | None:
        count = _count_in(keys)
        if count is None:
            return None
        if signature.still:
            raise ArgumentError("A still has no motion to learn. Use the model auto or grid.")
        codec = codec_in(keys, _DEFAULT_CODEC)
        if codec.is_variable:
            return cls._compressed(count, codec, room, preview)
        layout = Layout.over(preview.size if preview else None)
        spread = Spread.fitted(preview) if preview else Spread()
        quantized = replace(layout, codec=codec)
        coarse = replace(layout, largest=(layout.largest[0] // 4, layout.largest[1] // 4))

        def largest(own: Room) -> Motion:
            velocity = coarse.finest(_VELOCITY_LEVELS, count, own.share(_VELOCITY_SHARE))
            keyframes = quantized.finest(_LEVELS, count, own.less(room_of(velocity)))
            return cls(keyframes, velocity, spread)

        return largest

    @classmethod
    def _compressed(
        cls, count: int, codec: Codec, room: Room, preview: Preview | None
    ) -> Callable[[Room], Motion]:
        """Texels are spread evenly where there is room for one on each pixel."""
        spread, size = Spread(), preview.size if preview else None
        finest = moving_pyramid(Layout.over(size, codec), count, room)[0][0]
        if preview and finest.size[:2] != size:
            spread, size = Spread.sparing(preview)
        return lambda own: cls(*moving_pyramid(Layout.over(size, codec), count, own), spread)

    @classmethod
    def read(cls, entry: Keys, signature: Signature) -> Motion | None:
        if "keyframes" not in entry:
            return None
        keyframes, velocity = (tuple(map(Grid.checked, entry[key])) for key in cls.keys[:2])
        return cls(keyframes, velocity, Spread.checked(entry["density"]))

    def entry(self, signature: Signature) -> dict[str, Any]:
        return self._described(lambda grid: grid.entry(wraps(signature))) | {"speed": self.SPEED}

    def as_keys(self) -> dict[str, Any]:
        return self._described(lambda grid: grid.as_keys() | grid.codec.keys)

    def _described(self, describe: Callable[[Grid], dict[str, Any]]) -> dict[str, Any]:
        return {
            "keyframes": list(map(describe, self.keyframes)),
            "velocity": list(map(describe, self.velocity)),
            "density": self.spread.as_lists(),
        }

    def check(self, signature: Signature) -> None:
        counts = {grid.size[2] for grid in self.keyframes}
        if len(counts) != 1 or min(counts) < 2:
            raise ArgumentError(
                "The third size of a level of keyframes is their count. It must be at least 2, "
                "and the same in every level."
            )
        if not self.velocity or any(g.channels != 2 or g.size[2] < 2 for g in self.velocity):
            raise ArgumentError(
                "Keyframes need a velocity: one or more grids of two channels, each with a third "
                "size of at least 2, as in velocity = [{ size = [16, 9, 5] }]."
            )
        super().check(signature)

    @property
    def named_grids(self) -> dict[str, Grid]:
        keyframes = {f"keyframes{at}": grid for at, grid in enumerate(self.keyframes)}
        return keyframes | {f"velocity{at}": grid for at, grid in enumerate(self.velocity)}

    @property
    def channels(self) -> list[tuple[int, int, int]]:
        """Each feature's number, level and channel."""
        levels = enumerate(self.levels[: len(self.keyframes)])
        return [(first + c, at, c) for at, (grid, first) in levels for c in range(grid.channels)]

    @property
    def width(self) -> int:
        return len(self.channels)

    def initialize(self, tensors: Sequence[Floats], random: np.random.Generator) -> None:
        for texels in tensors[: len(self.keyframes)]:
            texels[:] = random.uniform(-START, START, texels.shape)

    def forward(self, signature: Signature, tensors: Sequence[Floats], fields: Floats) -> Floats:
        reads = list(self._reads(signature, tensors, points_in(signature, fields)))
        return np.hstack(
            [
                np.sum(
                    [
                        read.weights * grid.look_up(wraps(signature), texels, read.points)
                        for read in reads
                    ],
                    0,
                )
                for grid, texels in zip(self.keyframes, tensors, strict=False)
            ]
        )

    def backward(
        self,
        signature: Signature,
        tensors: Sequence[Floats],
        fields: Floats,
        slopes: Floats,
        gradients: Sequence[Floats],
    ) -> None:
        points, count = points_in(signature, fields), len(self.keyframes)
        pull = np.zeros((len(points), 2))
        for read in self._reads(signature, tensors, points):
            for at, (grid, first) in enumerate(self.levels[:count]):
                own = read.weights * slopes[:, first : first + grid.channels]
                grid.scatter(wraps(signature), gradients[at], read.points, own)
                for corner in grid.corners(wraps(signature), read.points):
                    along = (own * tensors[at][corner.at]).sum(1, keepdims=True)
                    pull += along * corner.slopes * read.slopes
        pull = pull.clip(-SLOPE_LIMIT, SLOPE_LIMIT)
        for grid, gradient in zip(self.velocity, gradients[count:], strict=True):
            grid.scatter(wraps(signature), gradient, self._on_grids(signature, points), pull)

    def _on_grids(self, signature: Signature, points: Floats) -> Floats:
        return np.hstack([self.spread.apply(points[:, :2], wraps(signature)[:2])[0], points[:, 2:]])

    def _reads(
        self, signature: Signature, tensors: Sequence[Floats], points: Floats
    ) -> Iterator[_Read]:
        grids = zip(self.velocity, tensors[len(self.keyframes) :], strict=True)
        spread = self._on_grids(signature, points)
        velocity = np.sum(
            [grid.look_up(wraps(signature), texels, spread) for grid, texels in grids], 0
        )
        intervals = self._intervals(signature)
        position = (points[:, 2:] / 2 + 0.5).clip(0, 1) * intervals
        before = np.minimum(np.floor(position), intervals - 1)
        for keyframe in (before, before + 1):
            travel = self.SPEED * (keyframe - position)
            moved, slopes = self.spread.apply(
                points[:, :2] + travel * velocity, wraps(signature)[:2]
            )
            at = np.hstack([moved, keyframe / intervals * 2 - 1])
            yield _Read(at, travel * slopes, 1 - np.abs(keyframe - position))

    def _intervals(self, signature: Signature) -> int:
        return self.keyframes[0].size[2] - (not wraps(signature)[2])

    @property
    def features(self) -> list[str]:
        return [f"motion{number}" for number in range(self.width)]

    def code(self, signature: Signature, tensors: Sequence[Floats], first_texture: int) -> Code:
        count, wrapping, intervals = (
            len(self.keyframes),
            wraps(signature),
            self._intervals(signature),
        )
        pairs = zip(self.named_grids.values(), tensors, strict=True)
        textures = [grid.texture(wraps(signature), texels) for grid, texels in pairs]
        atlas = self.keyframes[0].atlas(wraps(signature))
        statements: list[Statement] = [
            Let(3, "xyt", vector(list(map(signature.domain.field, over(signature))))),
            *self.spread.code("spread", ["xyt.x", "xyt.y"], wrapping),
            Let(3, "here", "vec3(spread, xyt.z)"),
        ]
        for at, grid in enumerate(self.velocity):
            place = textures[count + at].coordinates("here")
            statements += grid.sampled(f"velocity{at}", first_texture + count + at, place)
        levels = " + ".join(f"velocity{at}.xy" for at in range(len(self.velocity)))
        statements += [
            Let(2, "velocity", f"({levels}) * {literal(self.SPEED)}"),
            Let(1, "position", f"(xyt.z + 1.0) * {literal(intervals / 2)}"),
            Let(1, "keyframe", f"min(floor(position), {literal(intervals - 1)})"),
            Let(1, "share", "position - keyframe"),
            Let(4, "moved", "xyt.xyxy + velocity.xyxy * (vec4(0.0, 0.0, 1.0, 1.0) - share)"),
            *self.spread.code("reads", [f"moved.{axis}" for axis in "xyzw"], wrapping),
            *atlas.centre("before", "keyframe"),
            *atlas.centre("after", "keyframe + 1.0"),
        ]
        for at, grid in enumerate(self.keyframes):
            for side, read in (("before", "reads.xy"), ("after", "reads.zw")):
                place = atlas.coordinates(textures[at], side, read)
                statements += grid.sampled(f"keyframes{at}_{side}", first_texture + at, place)
        textures[:count] = map(atlas.of, textures[:count])
        for name, (_, level, channel) in zip(self.features, self.channels, strict=True):
            before, after = (f"keyframes{level}_{s}.{'xyzw'[channel]}" for s in ("before", "after"))
            statements.append(Let(1, name, f"{before} + ({after} - {before}) * share"))
        return Code(statements, self.features, textures)

    def gpu_size(self, signature: Signature) -> int:
        shared = self.keyframes[0].atlas(wraps(signature))
        atlases = [shared] * len(self.keyframes) + [
            g.atlas(wraps(signature)) for g in self.velocity
        ]
        grids = zip(self.named_grids.values(), atlases, strict=True)
        return sum(grid.texture_bytes(wraps(signature), atlas) for grid, atlas in grids)

    @property
    def parts(self) -> int:
        return 1

    def describe(self) -> str:
        return f"{self.keyframes[0].size[2]} moving keyframes"

    def summary(self) -> dict[str, str]:
        parts = {"keyframes": self.keyframes, "velocity": self.velocity}
        return {name: ", ".join(g.describe() for g in grids) for name, grids in parts.items()}


def _count_in(keys: Keys) -> int | None:
    """If the model file gives just a count of keyframes, and leaves their size to the budget."""
    count = keys.get("keyframes", ())
    is_listed = isinstance(count, list | tuple)
    return (
        None if is_listed else checks.integer("keyframes, unless it is a list,", count, 2, MAX_SIDE)
    )
