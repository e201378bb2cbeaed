"""Bare GLSL: a Shadertoy tab, or a fragment shader for any of the editors."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

from ....base.checks import Size
from ....glsl.errors import GlslError, at_line
from ....glsl.outline import function_name, outer_names, tokens_in, top_level
from ....glsl.tokens import Token
from ....glsl.types import CUBE, TYPES
from ....hosts.builtins import SECONDS
from ....hosts.host import GLSL_EXTENSIONS
from ....hosts.original import Original
from ....hosts.threejs import THREEJS
from ....hosts.twigl import TWIGL
from ....sampling.source import Settings
from ....signature.uniforms import LIGHT
from ...buffers import Buffer
from ...channels import Sampling
from ...sky import USUAL_LIGHT, VIEW, sky_function
from ..conventions import host_of, with_borrowed_names
from ..crediting import plain_credit
from ..effect import MAX_PASSES, WEBGL_2, Effect, Input, Pass, Slider, usual_input
from ..library import Library
from ..listing import Listing, Text
from .vscode import Channel, Directives

# Shaders with a `main` were mostly written for WebGL 1, and ask for its extensions.
_WEBGL_1 = WEBGL_2 | {
    "__VERSION__": "100",
    "GL_OES_standard_derivatives": "1",
    "GL_EXT_shader_texture_lod": "1",
}
_OTHER_ENTRIES = {
    "mainSound": "this is a sound pass (mainSound), which draws nothing",
    "mainCubemap": "this is a cube map pass (mainCubemap). Open the whole shader's JSON export",
    "gl_Position": "this is a vertex shader. Open the fragment shader",
}
_MAIN = ["void", "main", "(", ")", "{"]
_SHADERS = (*GLSL_EXTENSIONS, ".shadertoy")
_SOUNDS = (".mp3", ".ogg", ".wav", ".flac", ".m4a", ".aac")
_FACES = (
    "e w u d n s",
    "east west up down north south",
    "px nx py ny pz nz",
    "posx negx posy negy posz negz",
)
# The shortest shaders define `mainImage` as a macro.
_AROUND_A_MACRO = "void main() { mainImage(gl_FragColor, gl_FragCoord.xy); }"
_AROUND_A_SKY = """void main() {{
    vec2 xy = vec2(2.0, -2.0) * (gl_TexCoord[0].xy - 0.5);
    gl_FragColor = vec4({}({}).rgb, 1.0); }}"""
_CLAMPED, _REPEATING = Sampling("linear", "clamp"), Sampling("linear", "repeat")


def read_plain(library: Library, settings: Settings) -> Effect:
    reader = _Reader(library, settings)
    reader.add(library.root)
    # One program draws them all.
    passes = [replace(each, host=reader.passes[-1].host) for each in reader.passes]
    if sky := reader.sky:
        return Effect(passes, plain_credit(library), is_sky=True, state=sky, shows=sky)
    return Effect(passes, plain_credit(library), original=_original(passes[-1]))


def _original(last: Pass) -> Original | None:
    if last.host.name != THREEJS.name:
        return None
    clocks = (name for name in outer_names(last.tokens) if last.host.uniforms.get(name) == SECONDS)
    return Original(THREEJS.name, clock=next(clocks, ""))


class _Reader:
    """A shader's passes come after those of the shaders that it names, unless they name it too."""

    def __init__(self, library: Library, settings: Settings) -> None:
        self._library, self._settings = library, settings
        self.sky: str | None = None  # the function that is drawn as one
        self._buffers: dict[str, Buffer] = {}
        self.passes: list[Pass] = []

    def add(self, path: Path) -> Buffer:
        key = os.path.realpath(path)
        if key not in self._buffers:
            if len(self._buffers) >= MAX_PASSES:
                raise GlslError(f"this makes over {MAX_PASSES} passes")
            own = self._buffers[key] = Buffer(f"pass {len(self._buffers) + 1}", persists=True)
            whole = self._pass(path, own)
            self.passes += self._with_own_buffers(path, whole)
        return self._buffers[key]

    def _pass(self, path: Path, own: Buffer, macro: str = "") -> Pass:
        code = self._library.read(path)
        texts = [Text(str(path), code, path)]
        if re.search(r"#\s*define\s+mainImage\(", code) and not re.search(r"void\s+main", code):
            texts.append(Text(str(path), _AROUND_A_MACRO, path))
        listing, directives = Listing(self._library, texts, [THREEJS]), Directives()
        macros = WEBGL_2 if "mainImage" in code or not re.search(r"\bmain\b", code) else _WEBGL_1
        tokens = listing.tokens(macros | ({macro: "1"} if macro else {}), directives.obey)
        host = with_borrowed_names(host_of(path, tokens, listing.provided))
        if host.name == TWIGL.name and not any(map(function_name, top_level(tokens))):
            tokens = [*tokens_in("void main() {", 1), *tokens, *tokens_in("}", tokens[-1].line)]
        inputs = {
            f"iChannel{n}": replace(usual_input(host, f"iChannel{n}"), channel=n) for n in range(10)
        }
        with listing.placing():
            for number, channel in directives.channels.items():
                with at_line(channel.line):
                    inputs[f"iChannel{number}"] = self._input(listing, own, number, channel)
            names, has_main = {token.text for token in tokens}, _has_main(tokens)
            if not (has_main or "mainImage" in names) and path == self._library.root:
                self.sky = sky_function(" ".join(t.text for t in tokens), "glsl", self._settings)
            if self.sky:
                light = {LIGHT: Slider(TYPES["vec3"], USUAL_LIGHT)} if LIGHT in names else {}
                tokens = [*tokens, *tokens_in(_AROUND_A_SKY.format(self.sky, VIEW))]
                host, sliders = replace(host, color_space="linear"), light | directives.sliders
                return Pass(listing, tokens, "main", own, inputs, sliders, host=host)
            if not self._settings["function"]:
                _check_entry(names, has_main)
        entry: Literal["main", "mainImage"] = "main" if has_main else "mainImage"
        return Pass(listing, tokens, entry, own, inputs, directives.sliders, host=host)

    def _with_own_buffers(self, path: Path, whole: Pass) -> list[Pass]:
        """glslViewer draws `u_buffer0` by the same code with BUFFER_0 defined, and so on."""
        if whole.entry != "main":
            return [whole]
        names, code = {token.text for token in whole.tokens}, self._library.read(path)
        samplers, passes = whole.host.samplers, []
        inputs = {name: Input("spectrum") for name in samplers if samplers[name] == "spectrum"}
        last_frames = [name for name in samplers if samplers[name] == "last frame"]
        for prefix, sampler in whole.host.buffers.items():
            for digit in sorted(set(re.findall(rf"^\s*#.*\b{prefix}_(\d)\b", code, re.MULTILINE))):
                if (name := sampler + digit) in code:
                    label = f"{name} of {whole.target.name}"
                    buffer = Buffer(label, persists=True, sizing=_sizing(name, code))
                    inputs[name] = Input("buffer", sampling=_REPEATING, buffer=buffer)
                    passes.append(self._pass(path, buffer, f"{prefix}_{digit}"))
        if names.intersection(last_frames) and path == self._library.root:
            whole = replace(whole, target=replace(whole.target, format="rgba8unorm"))
            last = Input("buffer", sampling=_CLAMPED, buffer=whole.target)
            inputs |= dict.fromkeys(last_frames, last)
        return [replace(each, inputs={**each.inputs, **inputs}) for each in (*passes, whole)]

    def _input(self, listing: Listing, own: Buffer, number: int, channel: Channel) -> Input:
        name, sampling = channel.name, channel.sampling
        suffix = os.path.splitext(name)[1].lower()
        if name == "self":
            return Input("buffer", sampling=sampling, buffer=own)
        if suffix in _SOUNDS:
            return Input("sound", number, sampling=sampling)
        # The extension turns over only what a browser would: no cube map, and no DDS file.
        sampling = replace(sampling, vflip=not channel.is_cube and suffix != ".dds")
        wanted = Input("file", number, sampling=sampling)
        wanted = replace(wanted, type=CUBE) if channel.is_cube else wanted
        if not name or "://" in name:
            return replace(wanted, origin=f"Nothing is downloaded, so save {name}." if name else "")
        naming = listing.path_at(channel.line)
        if suffix in _SHADERS:
            buffer = self.add(self._library.find(name, naming))
            return Input("buffer", sampling=sampling, buffer=buffer)
        sets = [faces.split() for faces in _FACES] if re.search(r"\{\}|\*", name) else [[""]]
        problems = []
        for faces in sets:
            try:
                names = (re.sub(r"\{\}|\*", face, name) for face in faces)
                return replace(wanted, paths=[self._library.find(each, naming) for each in names])
            except GlslError as error:
                problems.append(f"The shader names one, but {error}.")
        return replace(wanted, origin=problems[0])


def _sizing(name: str, code: str) -> Callable[[Size], Size] | None:
    """glslViewer takes a buffer's size, or its scale, from a comment after its sampler."""
    comment = rf"uniform\s*sampler2D\s*{name};[ \t]*//*[ \t]"
    if match := re.search(comment + r"(\d{1,9})x(\d{1,9})", code):
        return partial(_scaled, (int(match[1]), int(match[2])), 0.0)
    match = re.search(comment + r"(\d{0,9}\.\d+|\d{1,9})", code)
    return partial(_scaled, (0, 0), float(match[1])) if match else None


def _scaled(fixed: Size, scale: float, picture: Size) -> Size:
    width, height = (max(a + int(scale * b), 1) for a, b in zip(fixed, picture, strict=True))
    return width, height


def _has_main(tokens: Sequence[Token]) -> bool:
    """One with a body, which may well call `mainImage`."""
    texts = [token.text for token in tokens]
    heads = (texts[at - 1 : at + 6] for at, text in enumerate(texts) if text == "main")
    # `main(void)` is the same as `main()`.
    bare = ([*head[:3], *head[4:]] if head[3:4] == ["void"] else head for head in heads)
    return any(head[:5] == _MAIN and head[5:6] not in ([], ["}"]) for head in bare)


def _check_entry(names: set[str], has_main: bool) -> None:
    if "mainImage" not in names:
        for word in sorted(names & _OTHER_ENTRIES.keys()):
            raise GlslError(_OTHER_ENTRIES[word])
        if not has_main:
            raise GlslError(
                "there is no `void main()` that writes a colour, no "
                "`void mainImage(out vec4 fragColor, in vec2 fragCoord)`, and no "
                "`vec3 sky(vec3 direction)`"
            )
