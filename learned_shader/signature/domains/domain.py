"""What every stage needs to know of a domain."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from ...base.arrays import Floats
from ...base.checks import Size
from ...base.errors import ArgumentError
from ...codegen.program import Named, Notes, Statement, components
from ..axis import Axis
from ..screen import Screen, tone_mapped
from ..space import ParameterSpace, SliderSpace
from ..uniforms import Uniform

Keys = Mapping[str, Any]


class Input(NamedTuple):
    """A texture that says where each pixel's sample lies."""

    name: str
    channels: int
    color_space: str = "linear"


class Domain(ABC):
    """What a model is a function of, beside its parameters and sliders.

    A subclass is a frozen dataclass. The defaults suit one whose frames are pictures of colours.
    """

    # Model files and checkpoints.

    name: ClassVar[str]  # the value of "domain"
    capabilities: ClassVar[tuple[str, ...]] = ()  # for a checkpoint's "requires"

    @classmethod
    def from_keys(cls, keys: Keys) -> Self | None:
        """If a model file asks for it."""
        return cls() if keys.get("domain") == cls.name else None

    def check_keys(self, keys: Keys) -> None:
        """Raises if a source with this domain cannot have a model with those keys."""
        return

    @property
    def model_keys(self) -> dict[str, Any]:
        """The flags that ask for it."""
        return {"domain": self.name}

    @property
    def source_options(self) -> dict[str, Any]:
        """The flags with which a source has it."""
        return {}

    def varied(self, adjustable: Sequence[Uniform]) -> Sequence[Uniform]:
        """Those that are among such flags."""
        return adjustable

    def source_ends(self, ends: list[float]) -> list[float]:
        """Of the source's parameter, given those of the model's own."""
        return ends

    @classmethod
    def read(cls, document: Keys) -> Self | None:
        """If a `weights.json` has it."""
        return cls.from_keys(document["model"])

    def entry(self) -> dict[str, Any]:
        """Any keys of its own in `weights.json`."""
        return {}

    def summary(self) -> dict[str, Any]:
        """Rows for `info`."""
        return self.entry()

    def check_outputs(self, outputs: int) -> None:
        """Raises if a model of it cannot have that many."""
        return

    # Where a sample lies.

    @property
    @abstractmethod
    def place(self) -> tuple[Axis, ...]:
        """The numbers that a sample is stored with. Grids lie over the first two."""

    @property
    def inputs(self) -> tuple[Input, ...]:
        """The textures that those come from, unless they are the pixel's own x and y."""
        return ()

    @property
    def arguments(self) -> tuple[Uniform, ...]:
        """The place by name, if users give each part a range and a slider."""
        return ()

    @abstractmethod
    def loaded(self, texels: Sequence[str]) -> list[str]:
        """WGSL for the place, from `xy` and from a texel of each of the `inputs`."""

    @property
    def tiles(self) -> bool:
        return all(axis.repeats for axis in self.place)

    def tiled(self) -> Domain:
        raise ArgumentError(f"The domain {self.name} cannot be tiled. Leave out --tile.")

    @property
    def wrapping(self) -> set[str]:
        """The parts of the place that go all the way round."""
        return {axis.name for axis in self.place if axis.repeats}

    # What a network sees of that place.

    @property
    def coordinates(self) -> tuple[str, ...]:
        return tuple(axis.name for axis in self.place)

    def to_coordinates(self, place: Floats) -> Floats:
        """In NumPy, with a row for each sample."""
        return place

    @property
    def definitions(self) -> Sequence[tuple[str, str]]:
        """The same in shader code, for the coordinates that are not part of the place."""
        return ()

    def field(self, name: str) -> str:
        """The other way: shader code for a part of the place."""
        return name

    # Training and scoring.

    # Each frame has new random points, whatever its size. So none is held out or replayed.
    is_scattered: ClassVar[bool] = False
    has_parameter: ClassVar[bool] = True
    sampler: ClassVar[str] = "sample"  # the kernel in `wgsl/mlp/` that draws a batch from a frame
    replays: ClassVar[bool] = True  # that kernel can mix in samples of earlier frames
    # Otherwise its outputs have no black, white or alpha, and the source says how many there are.
    gives_colors: ClassVar[bool] = True

    @property
    def saturates(self) -> tuple[bool, bool]:
        """Whether what is learned is clamped at 0, and at 1. It may overshoot such an end."""
        return False, False

    def space(self, adjustable: Sequence[Uniform]) -> type[ParameterSpace]:
        """Chooses the frames that a run trains on, is scored on, shows, and bakes its rival of."""
        return SliderSpace if adjustable else ParameterSpace

    def finished(self, outputs: Floats) -> Floats:
        """The source's own numbers, from a row of a network's for each sample."""
        return outputs

    def finishing(self, outputs: Sequence[str]) -> list[str]:
        """The same in shader code."""
        return list(outputs)

    # Showing it to a person.

    noun: ClassVar[str] = "shader"  # for its source
    caption: ClassVar[str] = ""  # under it on a page
    across: ClassVar[int] = 0  # how many of the controls lie across the picture, and are no sliders
    plays: ClassVar[bool] = True  # its parameter is something to run through, as time is
    looks_around: ClassVar[bool] = False  # it surrounds a camera

    def shown_outputs(self, outputs: int) -> int:
        """The channels of the frames that show it."""
        return outputs

    def displayed(self, pixels: Floats, outputs: int, results: tuple[float, float]) -> Floats:
        return pixels

    def screen(self, wanted: Floats, color_space: str, has_alpha: bool) -> Screen:
        """For the displayed score. `wanted` is a frame of the source that has a valid pixel."""
        white = max(float(np.nanmax(wanted[..., :3])), 1.0)
        return partial(tone_mapped, color_space, has_alpha, white)

    def peak(self, least: Floats, largest: Floats) -> float:
        """For the PSNR of the source's own numbers, from the extremes of each output."""
        return max(1.0, float(largest.max()))

    # Exports.

    # What an engine gets: "unlit", "lit", "sky", or a "function" with a material that shows it.
    material: ClassVar[str] = "unlit"

    @property
    def maps(self) -> tuple[Input, ...]:
        """The `inputs` that only a renderer can supply."""
        return ()

    @property
    @abstractmethod
    def exported(self) -> Named:
        """What the exported function takes, before its parameters and all that has a name."""

    def unpacked(self) -> tuple[Sequence[Statement], list[str]]:
        """Any statements that lead from those to coordinates, and then the coordinates."""
        return (), components(self.exported)

    def place_of(self, exported: Floats) -> Floats:
        """In NumPy, from a row of those arguments for each sample."""
        return exported

    def notes(self) -> Notes:
        """On those arguments."""
        return []

    def size_notes(self, size: Size | None) -> Notes:
        """On the size that it was learned at."""
        return []
