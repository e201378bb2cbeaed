"""Loads what the passes' samplers read."""

from __future__ import annotations

import struct
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from ...base.arrays import Floats
from ...base.errors import ArgumentError, LearnedShaderError
from ...base.files import explained
from ...glsl.errors import GlslError
from ...glsl.types import CUBE, VOLUME
from ...media.reading import read_image
from ..channels import Channel
from .effect import Input
from .library import Library, outside
from .translating import Translated

_MAX_VOXELS = 2**24
# Of Shadertoy's volumes: a mark, the size, the components, a layout and the type of number.
_VOLUME_HEADER = struct.Struct("<4s3I2BH")
_VOLUME_NUMBERS = {0: "u1", 10: "<f4"}
_SILENCE = {"spectrum": [0.0], "waveform": [128 / 255], "sound": [0.0, 128 / 255]}


class Loader:
    def __init__(
        self, library: Library, passes: Sequence[Translated], given: Mapping[int, Path]
    ) -> None:
        self._library, self._given = library, given
        self._image = cache(self._read_image)
        self.warnings: list[str] = []
        # Each tab has its own channels, so a file that is given goes where it is most needed.
        inputs = [each for own in reversed(passes) for each in own.inputs.values()]
        inputs.sort(key=lambda each: (each.kind != "file", bool(each.paths)))
        self._replaced: dict[int | None, Input] = {}
        for each in inputs:
            if each.channel in given:
                self._replaced.setdefault(each.channel, each)
        for number in sorted(given.keys() - self._replaced.keys()):
            self.warnings.append(
                f"{library.root} does not use iChannel{number}, so {given[number]} is ignored."
            )

    def load(self, own: Translated, name: str, input: Input) -> Channel | None:
        """None if the sampler reads nothing. It must not read a buffer."""
        first = self._replaced.get(input.channel)
        if first and input.channel is not None and _is_same(first, input):
            input = replace(input, kind="file", paths=[self._given[input.channel]])
        if own.source.host.y_down:
            input = replace(input, sampling=replace(input.sampling, vflip=False))
        if input.paths:
            return self._from_files(f"{name} = {input.paths[0].name}", input)
        if input.made:
            advice = f"Give it an image with --channel {input.channel} FILE."
            self.warnings += [f"{input.warning} {advice}"] if input.warning else []
            try:
                return Channel(f"{name} = the host's own", input.made(), input.sampling)
            except GlslError as error:
                input = replace(input, origin=f"{error}.")
        if input.kind == "keyboard":
            keys = np.full((3, 256, 4), (0, 0, 0, 1), np.float32)
            return Channel(f"{name} = no key", keys, input.sampling)
        if input.kind in _SILENCE:
            self.warnings.append(f"{self._library.root} listens to sound, and gets silence.")
            rows = np.array([[(level, 0, 0, 1)] * 512 for level in _SILENCE[input.kind]], "f4")
            return Channel(f"{name} = silence", rows, replace(input.sampling, vflip=False))
        if input.kind == "nothing" or input.is_optional:
            return None
        suggestion = (
            "" if input.channel is None else f" Give it one with --channel {input.channel} FILE."
        )
        if first:
            suggestion = (
                f" --channel {input.channel} is another tab's, so put this one beside the shader."
            )
        problem = f"{name} has no image.{suggestion} {input.origin}".rstrip()
        raise ArgumentError(own.source.listing.message(own.line_of(name), problem))

    def _from_files(self, label: str, input: Input) -> Channel:
        path = input.paths[0]
        self._library.exists(path)
        if input.type == VOLUME:
            return Channel(label, _read_volume(path), input.sampling, "3d")
        if input.type == CUBE:
            # Shadertoy turns over no cube map unless asked to, and bare code cannot ask.
            sampling = replace(input.sampling, vflip=input.sampling.vflip and bool(input.origin))
            return Channel(label, self._faces(input.paths), sampling, "cube")
        pixels = self._image(path)
        if input.is_red:
            pixels = np.where(np.arange(4) == 0, pixels, np.array([0, 0, 0, 1], "f4"))
        return Channel(label, pixels, input.sampling)

    def _faces(self, paths: Sequence[Path]) -> Floats:
        first = self._image(paths[0])
        height, width = first.shape[:2]
        if len(paths) == 1 and height == 6 * width:
            return first.reshape(6, width, width, 4)
        if len(paths) == 1:
            paths = [*paths, *(paths[0].with_stem(f"{paths[0].stem}_{n}") for n in range(1, 6))]
            # The user may have named the first face, but the folder's author named the rest.
            given = [paths[0].parent] if paths[0] in self._given.values() else []
            for path in paths[1:]:
                if not self._library.allows(path, *given):
                    raise ArgumentError(f"The cube map's face {outside(path)}.")
                if not self._library.exists(path):
                    raise ArgumentError(
                        "A cube map is six files, with names that end in _1 to _5 after the first, "
                        f"or one image with the faces in a column. There is no {path}."
                    )
        faces = list(map(self._image, paths))
        if len(faces) != 6 or {face.shape for face in faces} != {(width, width, 4)}:
            raise ArgumentError(f"The cube map {paths[0]} must have six square faces of one size.")
        return np.stack(faces)

    def _read_image(self, path: Path) -> Floats:
        picture = read_image(path)
        self.warnings += picture.warnings
        return picture.pixels


def _is_same(one: Input, other: Input) -> bool:
    return (one.kind, one.origin, one.paths) == (other.kind, other.origin, other.paths)


def _read_volume(path: Path) -> Floats:
    with explained(f"read {path}"), path.open("rb") as file:
        header = file.read(_VOLUME_HEADER.size).ljust(_VOLUME_HEADER.size, b"\0")
        mark, width, height, depth, components, _, kind = _VOLUME_HEADER.unpack(header)
        if mark[:3] != b"BIN" or kind not in _VOLUME_NUMBERS or not 1 <= components <= 4:
            raise LearnedShaderError(f"{path} is not a volume in Shadertoy's .bin format.")
        if not 0 < width * height * depth <= _MAX_VOXELS:
            raise LearnedShaderError(f"{path} must have from 1 to {_MAX_VOXELS:,} voxels.")
        shape = (depth, height, width, components)
        numbers = np.fromfile(file, _VOLUME_NUMBERS[kind], int(np.prod(shape)))
    if numbers.size < np.prod(shape):
        raise LearnedShaderError(f"{path} is cut short.")
    voxels = np.full((*shape[:3], 4), (0, 0, 0, 1), np.float32)
    voxels[..., :components] = numbers.reshape(shape) / np.float32(1 if kind else 255)
    return voxels
