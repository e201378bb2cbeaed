"""Shadertoy shaders, run as the site runs them."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import wgpu

from ...base.errors import ArgumentError, LearnedShaderError
from ...core.signature import Axis
from ...core.source import Settings
from ...gpu.adapters import DXC_VARIABLE, compiles_with_fxc
from ...gpu.templates import render
from ..channels import Channel
from ..fragment import Program
from ..media.reading import read_image
from ..probe import CompileError, probe
from .bottom_up import BottomUpSource
from .file import CHANNELS, Input, ShadertoyFile, read_shadertoy_file
from .glsl.errors import GlslError
from .glsl.module import Translation, translate
from .glsl.preprocessor import preprocess
from .glsl.types import SAMPLER
from .glsl.values import constant

_MACROS = {
    "GL_ES": "1",
    "GL_FRAGMENT_PRECISION_HIGH": "1",
    "__VERSION__": "300",
    "__FILE__": "0",
    "HW_PERFORMANCE": "1",
}
_OTHER_ENTRIES = {"mainSound": "a sound pass", "mainCubemap": "a cube map pass"}
_VARYING = ("gl_FragCoord", "iResolution", "iTime", "iFrame", "iChannelResolution")
_DEFAULTS = {
    "iTimeDelta": f"{1 / 60}",
    "iFrameRate": "60.0",
    "iSampleRate": "44100.0",
    **{f"iChannel{number}": f"{number}u" for number in CHANNELS},
}
_NO_KEY_PRESSED = np.full((3, 256, 4), (0, 0, 0, 1), np.float32)


@dataclass(frozen=True)
class Compiled:
    file: ShadertoyFile
    translation: Translation
    program: Program
    digest: str
    warnings: list[str]


class Shadertoy(BottomUpSource):
    color_space = "srgb"
    default_range = Axis(0.0, 2.0)

    def __init__(self, device: wgpu.GPUDevice, path: Path, settings: Settings) -> None:
        compiled = compile_shadertoy(path, settings, compiles_with_fxc(device.adapter))
        try:
            probed = probe(device.adapter, compiled.program, Shadertoy, settings, str(path))
        except CompileError as error:
            raise LearnedShaderError(_explain(error, compiled)) from None
        super().__init__(device, compiled.program)
        self.name = path.name
        self.digest = compiled.digest
        self.warnings = compiled.warnings + probed
        held = [channel.name for channel in compiled.program.channels]
        held += [f"{name} = {_listed(numbers)}" for name, numbers in settings["uniforms"].items()]
        self.fixed_state = "; ".join(
            [f"Shadertoy shader {path.name}", *held, "all but iTime is constant"]
        )


def compile_shadertoy(path: Path, settings: Settings, for_fxc: bool = False) -> Compiled:
    file = read_shadertoy_file(path)
    try:
        translation = _translate(file)
    except GlslError as error:
        raise LearnedShaderError(file.message(error.line, str(error))) from None
    channels, warnings = _channels(path, file, translation, settings["channels"])
    uniforms = {name: _uniform(translation, name, v) for name, v in settings["uniforms"].items()}
    if for_fxc and translation.has_uneven_derivatives:
        warnings.append(
            f"{path} takes derivatives or picks mip levels in a loop of varying length. With "
            f"Direct3D's FXC they are zero there, as in a browser. {DXC_VARIABLE} selects DXC."
        )
    code = render(
        "sources/shadertoy.wgsl",
        translation=translation,
        channels={number: channel.size for number, channel in channels.items()},
        varying=_VARYING,
        for_fxc=for_fxc,
        settings=_DEFAULTS | uniforms,
    )

    # Bare code with nothing set has the SHA-256 of its text.
    digest = hashlib.sha256("\0".join(tab.text for tab in file.tabs).encode(errors="replace"))
    for number, channel in channels.items():
        digest.update(f"\0{number} {channel.size} {channel.sampling}".encode())
        digest.update(channel.pixels.tobytes())
    for name in sorted(uniforms):
        digest.update(f"\0{name} {_listed(settings['uniforms'][name])}".encode())
    program = Program(code, tuple(channels.values()), (0, 0, 0, 1), translation.tables)
    return Compiled(file, translation, program, digest.hexdigest(), warnings)


def _translate(file: ShadertoyFile) -> Translation:
    if file.tabs[0].text.lstrip().startswith("<"):
        raise GlslError("this is a web page, not GLSL. Paste the shader's code into a text file")
    tokens = preprocess(file.lines(), _MACROS)
    names = {token.text for token in tokens}
    if "mainImage" not in names:
        for entry in names & set(_OTHER_ENTRIES):
            raise GlslError(
                f"this is {_OTHER_ENTRIES[entry]} ({entry}). Only the Image tab is supported"
            )
        raise GlslError(
            "there is no `void mainImage(out vec4 fragColor, in vec2 fragCoord)`, "
            "so this is not a Shadertoy shader's Image tab"
        )
    return translate(tokens, render("sources/shadertoy.glsl"), "mainImage")


def _channels(
    path: Path, file: ShadertoyFile, translation: Translation, given: Mapping[int, Path]
) -> tuple[dict[int, Channel], list[str]]:
    channels, warnings, reads = {}, [], dict(translation.reads)
    # As in OpenGL, a sampler that the shader declares itself reads the first channel.
    for name, line in translation.reads.items():
        if translation.uniforms[name] == SAMPLER and name not in _DEFAULTS:
            reads.setdefault("iChannel0", line)
    for number in CHANNELS:
        name = f"iChannel{number}"
        stated = (file.inputs or {}).get(number)
        described = stated or Input()
        image = given.get(number)
        if image is None and os.path.isfile(beside := path.parent / described.file_name):
            image = beside
        if name not in reads and "iChannelResolution" not in reads:
            if number in given:
                warnings.append(f"{path} does not use {name}, so {given[number]} is ignored.")
        elif image:
            picture = read_image(image)
            channels[number] = Channel(f"{name} = {image.name}", picture.pixels, described.sampling)
            warnings += picture.warnings
        elif described.kind == "keyboard":
            channels[number] = Channel(f"{name} = no key", _NO_KEY_PRESSED, described.sampling)
        # A channel that an export leaves empty is black on the site too.
        elif stated or (file.inputs is None and name in reads):
            site = f" On the site it is the {described.kind} {described.file_name}"
            problem = f"{name} has no image. Give it one with --channel {number} FILE."
            line = reads.get(name) or reads["iChannelResolution"]
            raise ArgumentError(file.message(line, problem + (site.rstrip() + ".") * bool(stated)))
    if "iChannelResolution" in reads and not channels and file.inputs is None:
        warnings.append(f"{path} reads iChannelResolution, which is zero with no --channel.")
    return channels, warnings


def _uniform(translation: Translation, name: str, numbers: Sequence[float]) -> str:
    settable = {
        known: type
        for known, type in translation.uniforms.items()
        if known not in _VARYING and (type.is_scalar or type.is_vector)
    }
    if name not in settable:
        raise ArgumentError(f"--uniform cannot set {name!r}, only {', '.join(settable)}.")
    type = settable[name]
    if len(numbers) > type.size or (type.kind != "float" and any(n % 1 for n in numbers)):
        raise ArgumentError(f"--uniform {name} is a {type}, so it cannot be {_listed(numbers)}.")
    return constant(type, [*numbers, *[0] * (type.size - len(numbers))]).code


def _listed(numbers: Sequence[float]) -> str:
    return ",".join(f"{number:.9g}" for number in numbers)


def _explain(error: CompileError, compiled: Compiled) -> str:
    """wgpu has refused the translation. The WGSL's first line is not the translator's."""
    origins = dict(enumerate(compiled.translation.origins, 2))
    return compiled.file.message(origins.get(error.line), f"wgpu cannot run this: {error}")
