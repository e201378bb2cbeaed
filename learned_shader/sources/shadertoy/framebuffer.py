"""What a GLSL shader draws into, and so how its numbers are taken."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats
from ...base.text import text_digest
from ...hosts.host import Host
from ...media.frame_store import Frame
from ...sampling.source import LINEAR_LIGHT, Settings

_WHITE = 2**16 - 1


class Framebuffer(NamedTuple):
    """By default it is a web page's canvas: sRGB, clamped and opaque."""

    is_linear: bool = False  # and so not clamped
    has_alpha: bool = False
    is_guessed: bool = False  # nothing has said what the colour space is
    y_down: bool = False
    is_premultiplied: bool = False

    @classmethod
    def of(cls, host: Host, settings: Settings, digest: str) -> Framebuffer:
        """`digest` is that of the shader on a canvas."""
        if settings.learned_digest == digest:
            return cls(settings["color_space"] == "linear", y_down=host.y_down)
        # The hosts that show sRGB are also used to try out HDR shaders.
        own = "linear" if host.color_space == "linear" else None
        space = settings["color_space"] or settings.learned_space or own
        has_alpha = settings.alpha == "learn" or host.blends
        return cls(space == "linear", has_alpha, space is None, host.y_down, host.is_premultiplied)

    @property
    def color_space(self) -> str:
        return "linear" if self.is_linear else "srgb"

    @property
    def stated(self) -> list[str]:
        """For a source's `fixed_state`."""
        differences = {
            LINEAR_LIGHT: self.is_linear,
            "with its own alpha": self.has_alpha,
            "with y down": self.y_down,
        }
        return [text for text, applies in differences.items() if applies]

    def digest(self, plain: str) -> str:
        return text_digest("\0".join([plain, *self.stated])) if self.stated else plain

    @property
    def pixel_bytes(self) -> int:
        """Of what `packed` gives."""
        return self.packed(np.zeros((1, 1, 4), np.float32)).nbytes

    def packed(self, drawn: Floats) -> Frame:
        """What `show.wgsl` makes of the last pass's picture, in no more bytes than that needs."""
        numbers = drawn[:: 1 if self.y_down else -1, :, : 4 if self.has_alpha else 3]
        numbers = np.where(np.isnan(numbers), 0, numbers).astype(np.float32)
        return numbers if self.is_linear else np.rint(numbers.clip(0, 1) * _WHITE).astype(np.uint16)

    def unpacked(self, frame: Frame) -> Floats:
        pixels = np.ones((*frame.shape[:2], 4), np.float32)
        pixels[..., : frame.shape[2]] = frame if self.is_linear else frame / np.float32(_WHITE)
        return pixels


CANVAS = Framebuffer()
