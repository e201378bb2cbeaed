"""Draws a `@fragment` entry point over the whole picture, as its own program would."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import wgpu

from ...base.errors import ArgumentError, LearnedShaderError
from ...base.text import text_digest
from ...glsl.errors import GlslError
from ...glsl.types import Type
from ...gpu.templates import render
from ...hosts.bevy import BEVY, WEBGPU
from ...hosts.host import Host
from ...media.reading import read_image
from ...sampling.source import Settings, Source
from ...signature.axis import Axis
from ...signature.uniforms import text as spelt
from ...signature.varying import choose, left_at_zero
from ..channels import Channel, Sampling
from ..fragment import Program, varied_codes
from ..notices import credit_from, notices_in
from ..probe import CompileError, probe
from ..shadertoy.canvas import Canvas
from ..shadertoy.conventions import fits, is_uv, with_borrowed_names
from ..shadertoy.effect import usual_input
from ..shadertoy.framebuffer import Framebuffer
from ..shadertoy.library import Library
from ..shadertoy.listing import Listing
from ..wgsl.defaults import at_defaults
from ..wgsl.findings import findings
from ..wgsl.module import Declaration, Module
from ..wgsl.tokens import WgslError, comments_of
from ..wgsl.uniforms import Uniforms
from .imports import Imports, has_directives
from .interface import Entry, Port, entry, fields_read, type_text, unbound

_OWN = "learned_shader_"
_BUILT_IN = {"position": f"vec4f({_OWN}place, 0.5, 1.0)", "front_facing": "true"}
_UV = f"{_OWN}place / {_OWN}size"


class EntryPoint(Canvas):
    default_range = Axis(0.0, 2.0)

    def __init__(
        self,
        device: wgpu.GPUDevice,
        program: Program,
        name: str,
        framebuffer: Framebuffer,
        digest: str,
    ) -> None:
        self._plain_digest = digest
        super().__init__(device, [program], name, framebuffer=framebuffer)
        self.timeless = findings(program.code).ignores_parameter

    def _take(self, framebuffer: Framebuffer) -> None:
        super()._take(framebuffer)
        self.fixed_state = "; ".join([f"WGSL shader {self.name}", *framebuffer.stated])
        self.digest = framebuffer.digest(self._plain_digest)


def open_entry_point(device: wgpu.GPUDevice, path: Path, settings: Settings) -> Source:
    library = Library(path, settings["include_folders"])
    try:
        imports = Imports(library)
        host = BEVY if has_directives(library.read(path)) else WEBGPU
        listing = Listing.of(library, imports.texts)
        with listing.placing():
            program, warnings = _program(device, imports, host, settings, path)
    except LearnedShaderError as error:
        error._files = list(library.sought)
        raise
    held = [f"{name} = {spelt(tuple(value), 9)}" for name, value in settings["uniforms"].items()]
    images = [
        hashlib.sha256(each.pixels.tobytes()).hexdigest()
        for each in program.channels
        if isinstance(each, Channel)
    ]
    digest = text_digest("\0".join([*listing.codes, *sorted(held), *images]))
    source = EntryPoint(device, program, path.name, Framebuffer.of(host, settings, digest), digest)
    source.credit = credit_from(n for code in listing.codes for n in notices_in(comments_of(code)))
    source.files = [*filter(Path.is_file, library.sought), *settings.files]
    source.warnings = warnings
    return source


def _program(
    device: wgpu.GPUDevice, imports: Imports, host: Host, settings: Settings, path: Path
) -> tuple[Program, list[str]]:
    def probed(program: Program) -> list[str]:
        try:
            return probe(device.adapter, [program], EntryPoint, settings, str(path))
        except CompileError as error:
            raise GlslError(_explained(str(error), imports, host), error.line) from None

    try:
        module = Module(imports.code)
    except WgslError as error:
        probed(Program(imports.code))  # The driver says what is wrong, and where.
        raise GlslError(f"it cannot be read as WGSL: {error}") from None
    fragment, vertex = entry(module, "fragment"), entry(module, "vertex")
    if not fragment:
        raise GlslError("there is no @fragment entry point. Open the shader that imports this file")
    # One that takes its vertices from a buffer draws what only its program knows.
    if vertex and not all(port.builtin for _, ports in vertex.arguments for port in ports):
        vertex = None
    reached = [
        each for own in filter(None, (fragment, vertex)) for each in module.reached(own.name)
    ]
    reached = [each for each in module.declarations.values() if each in reached]
    channels, bindings = _channels(module, reached, host, settings)
    plain = Module(unbound(module, bindings))
    uniforms = Uniforms(plain, buffers=True)
    varied = choose(uniforms.declared, settings["vary"], str(path))
    codes = dict(_built_in(uniforms, host, settings["uniforms"])) | varied_codes(varied)
    used = [plain.declarations[each.name] for each in reached]
    unset = [
        name for name in uniforms.valueless(used) if name not in {**codes, **settings["uniforms"]}
    ]
    text, statements = uniforms.rewritten(
        {**{name: [0.0] for name in unset}, **settings["uniforms"]}, codes
    )
    color = next((port for port in fragment.results if port.location == "0"), None)
    if not color:
        raise GlslError(f"`{fragment.name}` gives no colour at @location(0)")
    code = render(
        "sources/entry_point.wgsl",
        text=text,
        statements=statements,
        fragment=fragment,
        vertex=vertex,
        color=color,
        values=dict(_inputs(module, fragment, vertex, host)),
    )
    program = Program(code, channels, uniforms=varied)
    warnings = probed(program)
    starts = at_defaults(device, plain, varied, settings["uniforms"]) if varied else ()
    return replace(program, uniforms=starts), warnings + (
        [left_at_zero(path, unset)] if unset else []
    )


def _explained(problem: str, imports: Imports, host: Host) -> str:
    lacking = re.search(r"(?:field accessor|for identifier:) `(\w+)`", problem)
    if lacking and (refusal := host.refusal(lacking[1])):
        return refusal
    if lacking and lacking[1] in imports.missing:
        return f"{imports.missing[lacking[1]]} is not known here. Copy its code into the shader"
    return problem


def _channels(
    module: Module, reached: Sequence[Declaration], host: Host, settings: Settings
) -> tuple[list[Channel], dict[str, int]]:
    """The textures that it reads take the channels in turn. Its program sets up the samplers."""
    variables = [each for each in reached if each.kind in ("var", "storage") and each.type]
    types = {each: type_text(module, each.type) for each in variables if each.type}
    images = [each for each, type in types.items() if type == "texture_2d<f32>"]
    samplers = [each for each, type in types.items() if type == "sampler"]
    for each in (each for each in types if each not in images + samplers):
        problem = f"`{each.name}` is a {types[each]} that its program fills, which is not supported"
        raise GlslError(host.refusal(each.name) or problem, module.line_of(each))
    space = settings["color_space"] or settings.learned_space or host.color_space
    channels = []
    for number, each in enumerate(images):
        if number not in settings["channels"]:
            problem = f"{each.name} has no image. Give it one with --channel {number} FILE."
            raise GlslError(
                f"{problem} {usual_input(host, each.name).origin}".rstrip(". "),
                module.line_of(each),
            )
        picture = read_image(settings["channels"][number])
        is_encoded = space == "linear" and picture.color_space == "srgb"
        channels.append(
            Channel(each.name, picture.pixels, Sampling(*host.sampling, False, is_encoded))
        )
    if samplers and not channels:
        raise GlslError(f"`{samplers[0].name}` has no texture to read", module.line_of(samplers[0]))
    for number in settings["channels"].keys() - range(len(images)):
        raise ArgumentError(f"--channel {number} is one too many: it reads {len(images)} textures.")
    channels += channels[-1:] * (len(samplers) - len(channels))
    bindings = {each.name: 2 * at + 1 for at, each in enumerate(images)}
    return channels, bindings | {each.name: 2 * at + 2 for at, each in enumerate(samplers)}


def _built_in(
    uniforms: Uniforms, host: Host, given: Mapping[str, Sequence[float]]
) -> Iterator[tuple[str, list[str]]]:
    """Those in buffers that have a customary name for the time or the size."""
    known = with_borrowed_names(host).uniforms
    for name, place in uniforms.places.items():
        builtin, type = known.get(name), Type(place.type.type, place.type.size)
        if not (builtin and builtin.value and fits(builtin, type)) or name in given:
            continue
        if place.declaration.kind == "uniform" and not any("{" in each for each in builtin.value):
            named = r"\b(parameter|size|picture|frame)\b"
            yield name, [re.sub(named, rf"{_OWN}\1", each) for each in builtin.value]


def _inputs(
    module: Module, fragment: Entry, vertex: Entry | None, host: Host
) -> Iterator[tuple[Port, str | Port]]:
    """For each that has a value: its code, or the vertex shader's output."""
    outputs = {port.location: port for port in vertex.results if port.location} if vertex else {}
    read = fields_read(module) | {
        str(node.children[0])
        for node in module.declarations[fragment.name].nodes
        if node.rule == "name"
    }
    for port in (port for _, ports in fragment.arguments for port in ports):
        is_pair = port.type in ("vec2f", "vec2<f32>")
        if port.builtin in _BUILT_IN:
            yield port, _BUILT_IN[str(port.builtin)]
        elif port.location in outputs:
            yield port, outputs[port.location]
        elif is_pair and is_uv(port.name):
            yield port, _UV
        elif is_pair and port.name == "size" and host is BEVY:
            yield port, f"{_OWN}size"
        elif port.name in read:
            problem = f"`{port.name}` comes from a vertex shader, and only the UV is supplied here"
            raise GlslError(f"{problem}. If it is the UV, call it `uv`", port.line)
