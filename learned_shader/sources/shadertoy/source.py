"""GLSL shaders, run as their own hosts run them."""

from __future__ import annotations

import os
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import wgpu

from ...base.errors import ArgumentError, LearnedShaderError
from ...base.text import text_digest
from ...gpu.adapters import FLOAT32_FILTERING, compiles_with_fxc
from ...gpu.offscreen import render_pixels
from ...hosts.hlsl import HLSL
from ...hosts.original import Control
from ...hosts.unity import UNITY
from ...options.table import Given
from ...sampling.source import LINEAR_LIGHT, Settings, Source
from ...signature.axis import Axis
from ...signature.domains.sphere import Sphere
from ...signature.uniforms import PARAMETER
from .. import sky
from ..buffers import FLOAT32
from ..channels import Channel
from ..feedback import frame_number
from ..function import FunctionSource
from ..materials.procedural import FUNCTION, Procedural, members_of, unused_members
from ..passes import check_memory
from ..probe import CompileError, probe
from ..tracing.site import Site
from ..wgsl.findings import findings
from .canvas import Canvas
from .compiling import Abilities, Compiled, compile_shader
from .framebuffer import Framebuffer
from .library import Library
from .sites import sites_of
from .uniforms import listed

_LOOKS, _GLANCE = 8, (160, 90)


class Shadertoy(Canvas):
    default_range = Axis(0.0, 2.0)

    def __init__(
        self, device: wgpu.GPUDevice, compiled: Compiled, name: str, settings: Settings
    ) -> None:
        self._compiled, self._settings = compiled, settings
        programs = compiled.programs
        framebuffer = Framebuffer.of(compiled.passes[0].source.host, settings, compiled.digest)
        super().__init__(device, programs, name, compiled.has_feedback, framebuffer)
        if compiled.effect.is_sky:
            self.default_size = sky.SIZE
        if original := compiled.effect.original:
            kept = {u.name: original.controls.get(u.name, Control()) for u in self.uniforms}
            self.original = replace(original, controls=kept).as_json()
        self.timeless = not self.feedback and all(
            findings(p.code).ignores_parameter for p in programs
        )

    def implied(self) -> Given:
        if self._compiled.effect.is_sky:
            return {"domain": Sphere.name}
        blends = self._compiled.passes[0].source.host.blends
        return {"alpha": "learn"} if blends and self._is_translucent() else {}

    def sites(self) -> list[Site]:
        return sites_of(self._compiled)

    def _is_translucent(self) -> bool:
        """At any of some times and settings."""
        ends = self._settings.parameters or list(self.default_range)
        for at, time in enumerate(np.linspace(min(ends), max(ends), _LOOKS).tolist()):
            share = (3 * at % _LOOKS) / (_LOOKS - 1)
            values = {PARAMETER: time, **{each.name: each.along(share) for each in self.uniforms}}
            alpha = render_pixels(self._device, self.render, _GLANCE, values)[..., 3]
            if (alpha != 1).any():
                return True
        return False

    def _take(self, framebuffer: Framebuffer) -> None:
        super()._take(framebuffer)
        settings = self._settings
        if self.feedback and settings.revisits:
            parameters = settings.parameters or list(self.default_range)
            self.feedback.reserve(
                parameters, settings.size or self.default_size, framebuffer.pixel_bytes
            )
        host = self._compiled.passes[0].source.host
        is_usual = host.language == "glsl" and "iTime" in host.uniforms
        title, clock = ("Shadertoy", "iTime") if is_usual else (host.title, "time")
        constant = f"all but {', '.join([clock, *settings['vary']])} is constant"
        held = [*_held(self._compiled, settings), *framebuffer.stated, constant]
        self.fixed_state = "; ".join([f"{title} shader {self.name}", *held])
        self.digest = framebuffer.digest(self._compiled.digest)


def open_shader(device: wgpu.GPUDevice, path: Path, settings: Settings) -> Source:
    library = Library(path, settings["include_folders"])
    try:
        is_hlsl = path.suffix.lower() in (*UNITY.extensions, *HLSL.extensions)
        if not (settings["function"] or is_hlsl) and _is_material(library.read(path)):
            settings = replace(settings, options={**settings.options, "function": FUNCTION})
        compiled, probed = _compiled_and_probed(device, library, settings)
    except LearnedShaderError as error:
        error._files = list(library.sought)
        raise
    source: Source
    if compiled.maps:
        source, probed = _material(device, compiled, path, settings, probed)
    elif compiled.function:
        if settings["color_space"]:
            raise ArgumentError(
                "A function's results are learned as they are. Leave out --color-space."
            )
        source = FunctionSource(device, compiled.programs[0], compiled.function, path.name)
        source.fixed_state = "; ".join([source.fixed_state, *_held(compiled, settings)])
        source.digest = compiled.digest
    else:
        source = Shadertoy(device, compiled, path.name, settings)
    source.credit = compiled.effect.credit
    source.files = [*{os.path.realpath(f): f for f in library.sought if os.path.isfile(f)}.values()]
    source.warnings = compiled.warnings + probed + _halved_precision(device, compiled, path)
    return source


def _is_material(text: str) -> bool:
    """It has a function of that name, and nothing that draws a picture."""
    heads = set(re.findall(r"\b\w+\s+(\w+)\s*\([^()]*\)\s*\{", text))
    return FUNCTION in heads and not heads & {"main", "mainImage", "fragment", "sky"}


def _material(
    device: wgpu.GPUDevice, compiled: Compiled, path: Path, settings: Settings, warnings: list[str]
) -> tuple[Source, list[str]]:
    function, host = settings["function"], compiled.passes[0].source.host
    # A checkpoint's digest tells which its colours were.
    digests = {"srgb": compiled.digest, "linear": text_digest(compiled.digest + LINEAR_LIGHT)}
    learned = "linear" if settings.learned_digest == digests["linear"] else host.color_space
    space, members = settings["color_space"] or learned, members_of(compiled.maps, function)
    source = Procedural(
        device, compiled.programs[0], members, path.name, function, space, host.y_down
    )
    source.fixed_state = "; ".join([source.fixed_state, *_held(compiled, settings)])
    source.digest = digests[space]
    return source, warnings + unused_members(compiled.maps, members, function)


def _held(compiled: Compiled, settings: Settings) -> list[str]:
    channels = (channel for program in compiled.programs for channel in program.channels)
    held = [*dict.fromkeys(each.name for each in channels if isinstance(each, Channel))]
    return held + [f"{name} = {listed(numbers)}" for name, numbers in settings["uniforms"].items()]


def _compiled_and_probed(
    device: wgpu.GPUDevice, library: Library, settings: Settings
) -> tuple[Compiled, list[str]]:
    abilities = Abilities(compiles_with_fxc(device.adapter), FLOAT32_FILTERING in device.features)
    compiled = compile_shader(library, settings, abilities)
    check_memory(compiled.programs, settings.size or Shadertoy.default_size, str(library.root))
    if compiled.has_feedback:
        frame_number(max(settings.parameters or [0]), library.root.name)
    try:
        name, arguments = (
            str(library.root),
            compiled.function.adjustable if compiled.function else (),
        )
        return compiled, probe(
            device.adapter, compiled.programs, Shadertoy, settings, name, arguments
        )
    except CompileError as error:
        # The WGSL's first line is not the translator's.
        own = compiled.passes[error.program]
        line = dict(enumerate(own.translation.origins, 2)).get(error.line)
        message = own.source.listing.message(line, f"wgpu cannot run this: {error}")
        raise LearnedShaderError(message) from None


def _halved_precision(device: wgpu.GPUDevice, compiled: Compiled, path: Path) -> list[str]:
    targets = [program.target for program in compiled.programs[:-1]]
    if any(each.format == FLOAT32 != each.format_on(device) for each in targets):
        return [f"On OpenGL the buffers of {path} hold only 16-bit floats. Try another --adapter."]
    return []
