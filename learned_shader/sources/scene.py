"""WGSL scenes: files that define `fn scene(xy: vec2f, parameter: f32) -> vec4f`."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from pathlib import Path

import wgpu

from ..base.errors import LearnedShaderError
from ..base.resources import SCENES
from ..base.text import read_text, text_digest
from ..gpu.templates import render
from ..options.table import Given
from ..sampling.source import Settings, Source
from ..signature.domains.sphere import Sphere
from ..signature.uniforms import LIGHT, Uniform
from ..signature.uniforms import text as spelt
from ..signature.varying import choose, choose_arguments, left_at_zero
from . import sky
from .fragment import FragmentSource, Program, Stage, point_codes, varied_codes
from .function import FunctionSource, function_signature, padded
from .materials.procedural import (
    FUNCTION,
    PART,
    SIZE,
    Procedural,
    members_of,
    parts_of,
    unused_members,
)
from .notices import credit_from, notices_in
from .probe import CompileError, probe
from .scene_sites import sites_of
from .side_grids import files_in_wgsl, read_grid
from .tracing.site import Site
from .watching import CrashError
from .wgsl.defaults import at_defaults
from .wgsl.findings import findings
from .wgsl.function import prototype
from .wgsl.material import check_takes_uv, returned_members
from .wgsl.module import Module
from .wgsl.tokens import WgslError, comments_of, without_comments
from .wgsl.uniforms import Uniforms, built

_CONTRACT = (
    "A scene defines `fn scene(xy: vec2f, parameter: f32) -> vec4f`. It may read `resolution`, "
    "but not declare it, nor any bindings or entry points. A material defines `fn material(uv: "
    "vec2f)`, which returns a struct with members such as color, normal and roughness. A sky "
    "defines `fn sky(direction: vec3f) -> vec3f`."
)


class Scene(FragmentSource):
    def __init__(
        self,
        device: wgpu.GPUDevice,
        name: str,
        text: str,
        settings: Settings | None = None,
        path: Path | None = None,
        shown: str | None = None,
    ) -> None:
        """A scene from a user's file has a `path`, and is tried out in a child process first.

        A sky has no `scene`, but a function of a direction that is `shown`.
        """
        settings, is_sky = settings or Settings(), bool(shown)
        self._device, self._text, self._entries = device, text, list(filter(None, ["scene", shown]))
        self._path = path or SCENES / f"{name}.wgsl"
        if shown:
            call = f"vec4f({shown}({sky.VIEW}).rgb, 1.0)"
            text += f"\nfn scene(xy: vec2f, parameter: f32) -> vec4f {{ return {call}; }}"
        module, program = None, Program(_code(text))
        self._is_sky, self.default_size = is_sky, sky.SIZE if is_sky else self.default_size
        if settings["vary"] or settings["uniforms"] or is_sky:
            module = _read(device, path or Path(name), text, settings)
            program = _adjusted(module, settings, str(path or name), is_sky)
        if path:
            groups = files_in_wgsl(text, path)
            program = replace(program, grids=[list(map(read_grid, each)) for each in groups])
            self.files = [path, *(file for each in groups for file in each)]
            self.warnings = _probed(device, program, settings, path, text)
        super().__init__(device, program)
        self.timeless = findings(program.code).ignores_parameter
        if module and self.uniforms:
            self.uniforms = at_defaults(device, module, self.uniforms, settings["uniforms"])
        self.name, self.digest = name, _digest(text, settings)
        self.credit = _credit(text)
        moving = ", ".join(["its parameter", *settings["vary"]])
        self.fixed_state = "; ".join(
            [f"WGSL scene {name}", *_held(settings), f"all but {moving} is constant"]
        )

    def implied(self) -> Given:
        return {"domain": Sphere.name} if self._is_sky else {}

    def sites(self) -> list[Site]:
        return sites_of(self._stage.program, self._text, self._path, self._entries)

    def with_pass(self, number: int, program: Program) -> Source:
        other = copy(self)
        other._stage = Stage(self._device, program)
        return other


def built_in_scenes() -> dict[str, str]:
    """Each scene's name, and the comment on its first line."""
    return {
        path.stem: path.read_text("utf-8").partition("\n")[0].removeprefix("// ")
        for path in sorted(SCENES.glob("*.wgsl"))
    }


def has_entry_point(path: Path) -> bool:
    """Or Bevy's directives. A scene or a material may have one too, that goes unused."""
    try:
        code = without_comments(read_text(path))
    except (LearnedShaderError, WgslError):
        return False  # Opening it as a scene says what is wrong.
    is_own = re.search(rf"\bfn\s+(scene\s*\([^,()]*,|{FUNCTION}\s*\([^,()]*vec2)", code)
    is_bevy = re.search(r"(?m)^[ \t]*#(import|define_import_path)\b", code)
    return bool(is_bevy or (re.search(r"@\s*fragment\b", code) and not is_own))


def open_built_in(device: wgpu.GPUDevice, name: str, settings: Settings) -> Source:
    path = SCENES / f"{name}.wgsl"
    return _open(device, path, name, settings, is_own=False)


def open_scene_file(device: wgpu.GPUDevice, path: Path, settings: Settings) -> Source:
    return _open(device, path, path.name, settings, is_own=True)


def _open(
    device: wgpu.GPUDevice, path: Path, name: str, settings: Settings, is_own: bool
) -> Source:
    text, function = read_text(path), settings["function"]
    if shown := _sky_in(text, settings):
        return Scene(device, name, text, settings, path if is_own else None, shown)
    if function or re.search(rf"\bfn\s+{FUNCTION}\b", text):
        module = _read(device, path, text, settings)
        if function or "scene" not in module.declarations:
            sizes = returned_members(module, function or FUNCTION)
            if members_of(sizes, function or FUNCTION):
                return _open_material(device, path, name, module, settings, sizes)
        if function:
            return _open_function(device, path, name, module, settings)
    return Scene(device, name, text, settings, path if is_own else None)


def _sky_in(text: str, settings: Settings) -> str | None:
    with suppress(WgslError):
        if not re.search(
            rf"\bfn\s+(scene|{FUNCTION})\b|@\s*fragment", code := without_comments(text)
        ):
            return sky.sky_function(code, "wgsl", settings)
    return None


def _code(
    scene: str, statements: Sequence[str] = (), call: str = "", has_resolution: bool = False
) -> str:
    return render(
        "sources/scene.wgsl",
        scene=scene,
        statements=statements,
        call=call,
        has_resolution=has_resolution,
    )


def _read(device: wgpu.GPUDevice, path: Path, text: str, settings: Settings) -> Module:
    try:
        return Module(text)
    except WgslError as error:
        problem = f"{path} cannot be read as WGSL: {error}."
    # The driver says what is wrong, in the same words as when nothing is set.
    _probed(device, Program(_code(text, call="0.0", has_resolution=True)), settings, path, text)
    raise LearnedShaderError(problem)


def _adjusted(module: Module, settings: Settings, name: str, is_sky: bool) -> Program:
    overrides = Uniforms(module, buffers=is_sky)
    varied = choose(overrides.declared, settings["vary"], name, "override")
    light = {LIGHT: sky.USUAL_LIGHT} if LIGHT in overrides.declared else {}
    scene, statements = overrides.rewritten(light | settings["uniforms"], varied_codes(varied))
    return Program(_code(scene, statements), uniforms=varied)


def _open_material(
    device: wgpu.GPUDevice,
    path: Path,
    name: str,
    module: Module,
    settings: Settings,
    sizes: Mapping[str, int],
) -> Source:
    function = settings["function"] or FUNCTION
    check_takes_uv(module, function, str(path))
    members, overrides = members_of(sizes, function), Uniforms(module, buffers=True)
    varied = choose(overrides.declared, settings["vary"], str(path), "override")
    codes = varied_codes([*varied, PART])
    (part,) = codes.pop(PART.name)
    scene, statements = overrides.rewritten(settings["uniforms"], codes)
    fours = "), vec4f(".join(parts_of(members, "learned_shader_maps."))
    statements = [
        *statements,
        f"let learned_shader_maps = {function}(learned_shader_place / learned_shader_size);",
        f"var learned_shader_parts = array(vec4f({fours}));",
    ]
    call = f"learned_shader_parts[u32({part})]"
    code = _code(scene, statements, call, "resolution" in module.declarations)
    program, asked = Program(code, uniforms=(*varied, PART)), replace(settings, size=SIZE)
    warnings = _probed(device, program, asked, path, module.text)
    starts = at_defaults(device, module, varied, settings["uniforms"]) if varied else ()
    program = replace(program, uniforms=(*starts, PART))
    source = Procedural(device, program, members, name, function, "linear", y_down=True)
    source.digest, source.credit = _digest(module.text, settings), _credit(module.text)
    source.fixed_state = "; ".join([source.fixed_state, *_held(settings)])
    source.warnings = [*warnings, *unused_members(sizes, members, function)]
    return source


def _open_function(
    device: wgpu.GPUDevice, path: Path, name: str, module: Module, settings: Settings
) -> Source:
    text, function = module.text, settings["function"]
    own, outputs = prototype(module, function, str(path))
    uniforms = Uniforms(module, buffers=True)
    arguments = choose_arguments(own, uniforms.declared, settings["vary"], function)
    codes = point_codes(arguments)
    call = f"{function}({', '.join(built(each, codes.pop(label)) for label, each in own.items())})"

    valueless = uniforms.valueless(module.reached(function))
    unset = [
        label for label in valueless if label not in codes and label not in settings["uniforms"]
    ]
    given = {**{label: [0.0] for label in unset}, **settings["uniforms"]}
    scene, statements = uniforms.rewritten(given, codes)
    code = _code(scene, statements, padded(call, outputs), "resolution" in module.declarations)
    program = Program(code, points=len(arguments))
    warnings = _probed(device, program, settings, path, text, arguments)
    # An argument may have an override's name.
    extra = at_defaults(device, module, arguments[len(own) :], settings["uniforms"])
    arguments = (*arguments[: len(own)], *extra)
    source = FunctionSource(device, program, function_signature(function, arguments, outputs), name)
    source.digest, source.credit = _digest(text, settings), _credit(text)
    source.fixed_state = "; ".join([source.fixed_state, *_held(settings)])
    source.warnings = [*warnings, left_at_zero(path, unset)] if unset else warnings
    return source


def _probed(
    device: wgpu.GPUDevice,
    program: Program,
    settings: Settings,
    path: Path,
    text: str,
    arguments: Sequence[Uniform] = (),
) -> list[str]:
    try:
        return probe(device.adapter, [program], Scene, settings, str(path), arguments)
    except CompileError as error:
        raise LearnedShaderError(_explain(error, path, text, bool(settings["function"]))) from None
    except CrashError as error:
        raise LearnedShaderError(
            f"{error} One known cause is passing a pointer to part of a variable, as in f(&a[0]) "
            "or f(&s.x): copy that part into a variable of its own first. Another is an "
            "expression with thousands of terms, or nested that deep: split it with `let`."
        ) from None


def _held(settings: Settings) -> list[str]:
    return [f"{name} = {spelt(tuple(value), 9)}" for name, value in settings["uniforms"].items()]


def _digest(text: str, settings: Settings) -> str:
    return text_digest("\0".join([text, *sorted(_held(settings))]))


def _credit(text: str) -> str:
    return credit_from(notices_in(comments_of(text)))


def _explain(error: CompileError, path: Path, text: str, is_function: bool) -> str:
    """The compiler's complaint, placed in the user's file rather than in the code around it."""
    lines = text.rstrip("\n").split("\n")
    problem, line = str(error), error.line
    if 0 < line <= len(lines):
        advice = f"\n{_CONTRACT}" if "redefinition of `resolution`" in problem else ""
        return f"{path}:{line}: {problem}\n    {lines[line - 1].strip()[:200]}{advice}"
    # The code around the scene parses by itself, so there the scene must have run on into it.
    ran_on = line and (problem.startswith("expected") or "reserved keyword" in problem)
    if ran_on or "Unable to find entry point" in problem:
        return (
            f"{path}:{len(lines)}: the file ends too soon. "
            "Look for a missing bracket or semicolon, or a comment left open."
        )
    contract = "" if is_function else f" {_CONTRACT}"
    return f"{path} does not compile.{contract}\nThe compiler says: {problem}"
