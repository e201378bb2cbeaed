"""A folder of maps, as people download or export them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import wgpu

from ...base.arrays import Floats
from ...base.console import note
from ...base.errors import ArgumentError, LearnedShaderError
from ...base.files import explained, file_digest
from ...base.text import text_digest
from ...media.reading import Picture, measure_image, read_image
from ...sampling.source import Settings
from ...signature.uniforms import Setting
from .choosing import ROLE_NAMES, Choice, choose, flag_for
from .names import BY_NAME, Packing, words_of
from .source import MaterialSource
from .unpacking import is_y_down, is_y_down_by, role_numbers, with_y_up

_TINT = 0.04  # the mean difference between channels that lossy compression may give a grey map
_OPAQUE = 1 - 1.5 / 255


class MapSet(MaterialSource):
    stored = True

    def __init__(self, device: wgpu.GPUDevice, folder: Path, settings: Settings) -> None:
        self.name = folder.resolve().name if folder.name in ("", "..") else folder.name
        self._chosen = choose(folder, settings["maps"])
        maps = self._chosen.maps
        # Only headers, so that a set that is too large is refused at once.
        super().__init__(device, max((measure_image(m.file)[0] for m in maps), key=math.prod))
        self.files = [*(each.file for each in maps), *self._chosen.others]
        with explained(f"read {folder}"):
            parts = [f"{m.packing.name} {' '.join(m.roles)} {file_digest(m.file)}" for m in maps]
        self.digest = text_digest("\0".join([*parts, *sorted(self._chosen.left_out)]))
        self.fixed_state = f"Material {self.name}"

    def _roles(self, setting: Setting) -> Iterator[tuple[str, Floats]]:
        maps, others, left_out = self._chosen
        spoken_for = {*left_out, *(role for each in maps for role in each.roles)}
        said, warnings = {}, list[str]()
        for choice in maps:
            picture = read_image(choice.file)
            if not np.isfinite(picture.pixels).all():
                raise LearnedShaderError(f"{choice.file} has pixels that are NaN or infinite.")
            packing, roles = _by_content(choice, picture, spoken_for)
            spoken_for |= set(roles)
            own = {role: packing.roles[role] for role in roles}
            said[choice.file] = packing._replace(roles=own).describe(len(packing.roles) > 1)
            warnings += picture.warnings if "color" in roles else ()
            for role in roles:
                numbers = role_numbers(role, packing, picture.pixels, picture.color_space)
                if role == "normal":
                    y_down, said[choice.file] = _convention(choice, numbers, maps)
                    numbers = with_y_up(numbers, y_down)
                yield role, numbers
        said |= {file: f"passed over: {reason}" for file, reason in others.items()}
        width = max(len(file.name) for file in said)
        note(f"{self.name} is a material:")
        note("\n".join(f"  {file.name:<{width}}  {text}" for file, text in said.items()))
        for warning in warnings:
            note(f"Warning: {warning}")


def _by_content(
    choice: Choice, picture: Picture, spoken_for: set[str]
) -> tuple[Packing, list[str]]:
    """A map may hold more than its name says, or something else."""
    file, packing, roles, is_given = choice
    pixels = picture.pixels
    has_alpha = bool(pixels[..., 3].min() < _OPAQUE)
    sample = pixels[:: max(len(pixels) // 256, 1)]
    is_red = not np.ptp(sample[..., 1:3], (0, 1)).any() and sample[..., 0].any()
    is_grey = np.ptp(sample[..., :3], -1).mean() < _TINT
    extra = {"color": ("opacity", "a"), "metalness": ("roughness", "-a")}.get(packing.name)
    if extra and has_alpha and extra[0] not in spoken_for:
        return packing._replace(roles={**packing.roles, extra[0]: extra[1]}), [*roles, extra[0]]
    if packing.name == "opacity" and has_alpha:
        return packing._replace(roles={"opacity": "a"}), [*roles]
    if is_given:
        return packing, [*roles]

    # glTF's occlusion is the red of a map that may have other roles in the rest.
    wants_grey = packing.name in ("roughness", "gloss", "metalness", "height", "opacity")
    if wants_grey and not (is_grey or is_red):
        guess = "normal" if "bump" in words_of(file.stem) else "orm"
        problem = f"is named as a {packing.name} map, but it is in colour"
    elif packing.name == "mask" and is_grey and not has_alpha:
        guess, problem = "opacity", "is named as Unity's mask map, but it is grey"
    elif packing.name == "normal" and is_grey and np.ptp(sample[..., :3]) > _TINT:
        guess, problem = "height", "is named as a normal map, but it is grey"
    else:
        return packing, [*roles]
    raise ArgumentError(
        f"{file} {problem}. Say what it is, as in {flag_for(file, guess)}, or move it away. "
        f"{ROLE_NAMES}"
    )


def _convention(choice: Choice, normals: Floats, maps: Sequence[Choice]) -> tuple[bool, str]:
    """Whether green is down, and what to say of that."""
    y_down, reason = choice.packing.y_down, ""
    if y_down is None and (y_down := is_y_down(normals)) is not None:
        reason = ", by its slopes"
    for other in (each for each in maps if y_down is None and "height" in each.roles):
        heights = role_numbers("height", other.packing, read_image(other.file).pixels, "linear")
        y_down, reason = is_y_down_by(normals, heights), ", by the height map"
    if y_down is None:
        y_down = words_of(choice.file.stem)[:1] == ["t"]  # as Unreal's textures start
        reason = (
            f". If it is not, add {flag_for(choice.file, 'normal_gl' if y_down else 'normal_dx')}"
        )
    return y_down, BY_NAME["normal_dx" if y_down else "normal_gl"].describe() + reason
