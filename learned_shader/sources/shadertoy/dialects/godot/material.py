"""What a ShaderMaterial, and its project, put in a shader's uniforms."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from .....base.arrays import Floats
from .....base.errors import LearnedShaderError
from .....base.files import explained
from .....glsl.errors import GlslError
from .....glsl.outline import Variable
from .....glsl.types import TYPES
from ...library import Library
from ...listing import Text
from .resources import Made, Resource, named, numbers_in, sections_of

_OLD_WORDS = r"\bhint_(color|albedo|black|black_albedo|white|aniso)\b|\b(WORLD|CAMERA)_MATRIX\b"
_PROJECT = "project.godot"
_COMPATIBILITY = r'(?m)^renderer/rendering_method\s*=\s*"gl_compatibility"'
_ARRAYS = {"ColorArray": 4, "Vector4Array": 4, "Vector3Array": 3}


class Material:
    """Of a .tres. A shader that is opened by itself has one that sets nothing."""

    def __init__(self, library: Library) -> None:
        self.library, path = library, library.root
        top = library.enter_project(lambda folder: os.path.isfile(folder / _PROJECT))
        self.project = (
            library.read(top / _PROJECT) if top and library.allows(top / _PROJECT) else ""
        )
        # That renderer converts no colours for a shader, and takes what it gives for sRGB.
        self.is_compatibility = bool(re.search(_COMPATIBILITY, self.project))
        self.notes: list[str] = []
        self.used: dict[str, str] = {}  # the values that were asked for
        # An export's own material has its textures.
        own = path.with_name(f"{path.name}.tres")
        holder = path if path.suffix.lower() == ".tres" else own if library.exists(own) else None
        self.text = Text(str(path), library.read(path), path)
        try:
            found = path if holder == path else holder and library.find(holder.name, path)
            self._resource = Resource.read(library, found) if found else None
            if self._resource and holder == path:
                self.text = _shader_of(self._resource)
        except GlslError as error:
            raise LearnedShaderError(f"{holder}: {error}.") from None
        is_old = self.text.path.suffix == ".shader" or re.search(_OLD_WORDS, self.text.code)
        self.version = 3 if is_old else self._resource.version if self._resource else 4
        if not holder and (others := self._users()):
            self.notes.append(
                f"{path.name} is drawn with its own defaults. For the values and textures of a "
                f"material, open that instead: {', '.join(others)}."
            )

    def _users(self) -> list[str]:
        """The materials beside the shader that name it."""
        path, found = self.library.root, []
        naming = rb'type="Shader"[^\n]*[/"]' + re.escape(os.fsencode(path.name)) + b'"'
        for other in sorted(path.parent.glob("*.tres")):
            if self.library.allows(other) and other.is_file():
                with explained(f"read {other}"), other.open("rb") as file:
                    found += [other.name] if re.search(naming, file.read(2**14)) else []
        return found

    def _value(self, name: str, scope: str) -> Any:
        if scope == "global":
            section = re.search(r"(?ms)^\[shader_globals\]$.*?(?=^\[|\Z)", self.project)
            found = sections_of(section[0], Path(_PROJECT))[-1].values if section else {}
            entry = found.get(name)
            return entry.get("value") if isinstance(entry, dict) else None
        values = self._resource.values if self._resource else {}
        return values.get(f"shader_parameter/{name}", values.get(f"shader_param/{name}"))

    def initializer(self, variable: Variable, scope: str) -> str | None:
        """GLSL for the value that it gives a uniform, if it gives one."""
        value, type = self._value(variable.name, scope), TYPES[variable.type]
        if value is None:
            return None
        try:
            items = _elements(value, type.scalars, bool(variable.dimension))
        except (TypeError, ValueError):
            problem = f"the material's value for `{variable.name}` is no {type}"
            raise GlslError(problem, variable.line) from None
        listed = (np.nan_to_num(each).clip(-3e38, 3e38).tolist() for each in items)
        codes = [f"{type}({', '.join(map(repr, each))})" for each in listed]
        if variable.dimension:
            length = re.fullmatch(r"\[ ?(\d{1,5}) ?\]", variable.dimension)
            count = int(length[1]) if length else len(codes)
            codes = [f"{{{', '.join([*codes, *[f'{type}(0)'] * count][:count])}}}"]
        self.used[variable.name] = codes[0]
        return codes[0]

    def texture(self, name: str, scope: str) -> Resource | Path | None:
        value = self._value(name, scope)
        if value and isinstance(value, str):  # as a global uniform has it
            return named(self.library, value, self.library.root)
        return self._resource.follow(value) if self._resource else None


def _shader_of(material: Resource) -> Text:
    is_shader = "code" in material.values
    shader = material if is_shader else material.follow(material.values.get("shader"))
    if isinstance(shader, Path):
        return Text(str(shader), material.library.read(shader), shader)
    if not shader or not isinstance(code := shader.values.get("code"), str):
        what = f"{shader.type} with no code" if shader else f"{material.type} with no shader"
        raise GlslError(f"this is a {what}. Open a .gdshader, or a ShaderMaterial that has one")
    return Text(f"{shader.path}, in its shader", code.replace("\r", ""), shader.path)


def _elements(value: Any, count: int, is_array: bool) -> Sequence[Floats]:
    """Each of that many numbers, as GLSL's constructors take them."""
    type, numbers = value.type if isinstance(value, Made) else "", np.array(numbers_in(value))
    if type in ("Basis", "Transform3D", "Transform"):  # These are saved row by row.
        matrix, side = np.eye(4), round(count**0.5)
        matrix[:3, :3], matrix[3, : len(numbers) - 9] = numbers[:9].reshape(3, 3).T, numbers[9:]
        return [matrix[:side, :side].ravel()]
    if not is_array:
        return [np.pad(numbers, (0, count))[:count]]
    rows = numbers.reshape(-1, _ARRAYS.get(type.removeprefix("Packed"), count))
    return list(np.pad(rows, ((0, 0), (0, count)), constant_values=1)[:, :count])
