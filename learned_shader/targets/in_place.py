"""The user's whole shader, with a learned function in the place of the one that was traced."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from ..base.errors import ArgumentError, LearnedShaderError
from ..base.text import decode, plain_text, text_digest
from ..codegen.atlas import flattened
from ..codegen.emitting import emit
from ..codegen.godot import GodotLanguage
from ..codegen.languages import GLSL, WGSL, Language
from ..codegen.names import DEFAULT_NAME
from ..signature.domains.traced import Traced
from .export import Export, Files
from .godot import grid_files, grid_links
from .godot_material import Link, Material
from .header import header
from .manifest import with_manifest
from .splicing import Splice
from .texture_files import as_image, ktx2

_BINDING = "Bind each to its file as a texture with no mipmaps, linear and clamped, with no flip."


def condition(domain: Traced, language: Language, codes: Mapping[str, str] | None = None) -> str:
    """That a call lies in the traced region. `codes` has any other names for the arguments."""
    # The user's names must not be taken for the language's, so they go in last.
    tests = (
        (name, language.expression(test.format("ARGUMENT"))) for name, test in domain.conditions()
    )
    return "\n    && ".join(
        test.replace("ARGUMENT", (codes or {}).get(name, name)) for name, test in tests
    )


def files(export: Export) -> Files:
    domain = export.checkpoint.signature.domain
    assert isinstance(domain, Traced)
    site, suffix = domain.site, PurePath(domain.site.file).suffix
    data = next((f.kept for f in export.checkpoint.sources if f.kept and f.name == site.file), b"")
    if not data:
        raise LearnedShaderError(
            f"This checkpoint lacks learned-from.json, which holds the text of {site.file}. Export "
            "from the directory that `train` wrote."
        )
    is_json = decode(data).lstrip()[0] in "[{"
    if suffix == ".tres" or export.precision != "fp32":
        cause = "Save its shader as a file, and train on that" if suffix == ".tres" else ""
        raise ArgumentError(
            f"{cause or 'Leave out --precision'}: {site.file} cannot be written so."
        )
    if export.name == DEFAULT_NAME:  # so that one shader can have several
        export = replace(export, name=f"learned_{domain.function.strip('_')}")
    text = _text_of(data)
    document = json.loads(decode(data), strict=False) if is_json else {"code": text}
    tab = (
        next((each for each in _tabs(document) if _is_site(each["code"], site.digest)), None)
        if is_json
        else document
    )
    if not tab or (not is_json and text_digest(decode(data)) != site.digest):
        raise LearnedShaderError(f"The text in learned-from.json is not that of {site.file}.")
    if re.search(rf"\b{export.name}(_original)?\b", tab["code"]):
        raise ArgumentError(f"{site.file} has a {export.name} already. Give another --name.")

    language, program = _language(site.language), flattened(export.program)
    sides, names = _side_files(export, site.language, program.textures)
    notes = [("outside", f"those ranges, {domain.function} calls {export.name}_original.")]
    notes += [("grids", _BINDING)] if names else []
    splice = Splice(tab["code"], domain, export.name)
    code = emit(
        program,
        language,
        header(replace(export, format=export.format._replace(language=language.name)), after=notes),
        splice.free_group,
    )
    for at, name in enumerate(names):
        code = re.sub(rf"(?m)^(uniform|@group).*_grid{at}\b.*;$", rf"\g<0> // {name}", code)
    tab["code"] = splice.spliced(code, condition(domain, language))
    if is_json and not export.file_name.lower().endswith(".json"):
        main = _only_tab(document, export.file_name).encode()
    else:
        main = json.dumps(document, indent=1).encode() if is_json else tab["code"].encode("latin-1")
    entries = [{"file": name} for name in names]
    return with_manifest(export, {export.file_name: main} | sides, program.textures, entries)


def _text_of(data: bytes) -> str:
    """With a letter for each byte, so that it keeps its encoding, unless that is a wide one."""
    data = decode(data).encode() if b"\0" in data else data
    return re.sub("\r(?!\n)", "\n", data.decode("latin-1"))


def _tabs(document: Any) -> list[dict[str, Any]]:
    waiting, found = [document], []
    for each in waiting:
        if isinstance(each, dict) and isinstance(each.get("code"), str):
            found.append(each)
        elif isinstance(each, dict | list):
            waiting += each.values() if isinstance(each, dict) else each
    return found


def _is_site(code: str, digest: str) -> bool:
    with suppress(UnicodeError):
        return text_digest(plain_text(code)) == digest
    return False


def _only_tab(document: Any, name: str) -> str:
    """A Shadertoy export can be written as bare GLSL, if that loses nothing."""
    tabs = _tabs(document)
    if tabs[1:] or tabs[0].get("inputs"):
        raise ArgumentError(
            f"This shader has tabs or channels, which {name} cannot hold. End it with .json."
        )
    return str(tabs[0]["code"])


def _language(name: str) -> Language:
    if name.startswith("godot"):
        hints = " : filter_linear, repeat_disable" if name == "godot4" else ""
        return GodotLanguage(**vars(GLSL), hints=hints)
    return WGSL if name == "wgsl" else GLSL


def _side_files(export: Export, language: str, textures: Any) -> tuple[Files, list[str]]:
    """With the names of the grids among them."""
    if not language.startswith("godot"):
        grids = {f"{export.stem}.grid{at}.ktx2": ktx2(each) for at, each in enumerate(textures)}
        return grids, list(grids)
    export = replace(export, godot_version=int(language[-1]))
    sides, names = grid_files(export, list(map(as_image, textures)))
    if names and not export.file_name.endswith(".gdshaderinc"):
        material = Material(export.earlier(name := f"{export.stem}.tres"), export.godot_version)
        material.unlink([export.file_name], keeps_shader=name in export.own)
        properties = {"shader": Link("Shader", export.file_name), **grid_links(export, names)}
        sides[name] = material.text(properties).encode(errors="replace")
    return sides, names
