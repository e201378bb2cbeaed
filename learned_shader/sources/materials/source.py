"""What every material is as a source. Its picture is a lit ball beside each of its maps."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import wgpu

from ...base.arrays import Floats
from ...base.checks import Size
from ...base.errors import ArgumentError
from ...codegen.mipmaps import repeating_sampler
from ...sampling.lattice import Jitter
from ...sampling.source import Source, Values
from ...signature.domains.surface import LEVEL, Surface, checked_size
from ...signature.signature import Signature
from ...signature.uniforms import PARAMETER, Setting
from .levels import Maps, Span
from .lighting import Lighting, Shot, textured_function

_KEPT_BYTES, _MOST_KEPT = 2**29, 16


class MaterialSource(Source):
    domain_name = Surface.name
    color_space = "srgb"
    function: str | None = None

    def __init__(self, device: wgpu.GPUDevice, size: Size) -> None:
        self._device, self.default_size = device, size
        self._spans: Sequence[Span] | None = None
        self._maps: tuple[Setting, Maps] | None = None
        self._textures: dict[Setting, list[wgpu.GPUTextureView]] = {}
        self.resize(size)

    @abstractmethod
    def _roles(self, setting: Setting) -> Iterator[tuple[str, Floats]]:
        """Each with its numbers, at any size."""

    def _widest_spans(self) -> Sequence[Span] | None:
        """If one setting does not tell them."""
        return None

    def resize(self, size: Size) -> None:
        """Before anything is asked of it."""
        assert size == self.default_size or not self._maps
        self.default_size = checked_size(self.name, size)
        self.default_range = Surface(size=size).level_axis

    def take_form(self, learned: Surface) -> None:
        """With the size and the spans of a model's, so that the numbers of both mean the same."""
        self.resize(learned.size)
        self._spans = learned.spans
        if self.surface.roles != learned.roles:
            raise ArgumentError(
                f"{self.name} has the maps {', '.join(self.surface.roles)}, and the model has "
                f"{', '.join(learned.roles)}. Give the same --map flags as it was trained with."
            )

    @cached_property
    def surface(self) -> Surface:
        return replace(self.maps().surface, function=self.function)

    @cached_property
    def signature(self) -> Signature:
        return Signature(
            (self.default_range,),
            self.surface,
            self.surface.outputs,
            color_space=self.color_space,
            uniforms=self.uniforms,
            parameter_name=LEVEL,
        )

    @property
    def kept_settings(self) -> int:
        """How many it has room for on the GPU."""
        width, height = self.default_size
        return min(
            max(_KEPT_BYTES // (11 * width * height * self.signature.targets), 2), _MOST_KEPT
        )

    def maps(self, query: Any = None) -> Maps:
        setting = self._setting(query)
        if not self._maps or self._maps[0] != setting:
            self._spans = self._widest_spans() if self._spans is None else self._spans
            self._maps = setting, Maps.of(self._roles(setting), self.default_size, self._spans)
        return self._maps[1]

    def textures(self, query: Any = None) -> list[wgpu.GPUTextureView]:
        """The same on the GPU. It keeps those that were used last."""
        setting = self._setting(query)
        views = self._textures.pop(setting, None) or self.maps(setting).uploaded(self._device)
        self._textures[setting] = views
        # One more for the viewer, which shows a setting of its own.
        if len(self._textures) > self.kept_settings + 1:
            del self._textures[next(iter(self._textures))]
        return views

    def draw(
        self, encoder: wgpu.GPUCommandEncoder, frame: wgpu.GPUTexture, shot: Shot, query: Any = None
    ) -> None:
        ts = self.signature.to_ts(self._setting(query) | {LEVEL: 0.0})
        self._lighting.draw(
            encoder, frame, shot, ts, [*self.textures(query), repeating_sampler(self._device)]
        )

    def _render(
        self,
        encoder: wgpu.GPUCommandEncoder,
        frame: wgpu.GPUTexture,
        values: Values,
        jitter: Jitter,
        timestamp_writes: dict[str, object] | None,
    ) -> None:
        self.draw(encoder, frame, Shot("sheet", values[PARAMETER]), values)

    @cached_property
    def _lighting(self) -> Lighting:
        return Lighting(self._device, textured_function(self.signature))

    def _setting(self, query: Any) -> Setting:
        given = query if isinstance(query, Mapping) else {}
        return Setting({u.name: u.value(given.get(u.name, u.default)) for u in self.uniforms})
