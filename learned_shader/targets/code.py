"""Plain shader code, with a file beside it for each texture."""

from __future__ import annotations

from ..codegen.emitting import emit
from ..codegen.program import Notes
from .export import Export, Files
from .header import header
from .manifest import with_manifest
from .side_files import grid_file_name
from .texture_files import ktx2, mipmapped_ktx2

_BINDING = (
    "Bind each file as a texture with no mipmaps, and sample it linearly, clamped to its "
    "edges. A file is bare {}: channels, then x, then y, then depth. "
    "Upload it as it is, with no flip and no padding of rows. The .ktx2 file beside it "
    "holds the same texture, and the .json file lists them all."
)
_MIPMAP_BINDING = (
    "Upload each file as it is, with all its mip levels and no flip. Sample it trilinearly, and "
    "let it repeat. Where its format is lacking, take the .u8.ktx2 file beside it, which has the "
    "same in twice the bytes."
)
_ENTRY_POINTS = "Each draws 3 vertices with {0}_vertex and {0}_pass0, {0}_pass1 and so on."
_RUNNING = {
    "wgsl": _ENTRY_POINTS,
    "hlsl": _ENTRY_POINTS,
    "glsl": (
        "Each is this file as a fragment shader, after a version line (330, or 300 es) and a "
        "line that defines {0}_PASS as its number. If the bottom row of your input and "
        "output comes first, as in what OpenGL draws, also define {0}_BOTTOM_UP."
    ),
}


def files(export: Export) -> Files:
    return with_textures(export, code(export))


def code(export: Export) -> str:
    comment = header(export, _pass_notes(export), [*_texture_notes(export), *_mipmap_notes(export)])
    return emit(export.program, export.language, comment)


def with_textures(export: Export, text: str) -> Files:
    files, entries = {export.file_name: text.encode()}, []
    for at, each in enumerate(export.program.textures):
        bare, standard = (
            grid_file_name(export.stem, at, each.is_bytes),
            f"{export.stem}.grid{at}.ktx2",
        )
        files |= {bare: each.data, standard: ktx2(each)}
        entries.append({"file": standard, "bareFile": bare})
    for at, chain in enumerate(export.program.mipmaps):
        own, fallback = _mipmap_files(export, at)
        files |= {own: mipmapped_ktx2(chain), fallback: mipmapped_ktx2(chain, is_fallback=True)}
        entries.append({"file": own, "fallbackFile": fallback})
    return with_manifest(export, files, export.program.textures or export.program.mipmaps, entries)


def _mipmap_files(export: Export, number: int) -> tuple[str, str]:
    return f"{export.stem}.grid{number}.ktx2", f"{export.stem}.grid{number}.u8.ktx2"


def _mipmap_notes(export: Export) -> Notes:
    notes = []
    for at, each in enumerate(export.program.mipmaps):
        file, (width, height) = _mipmap_files(export, at)[0], each.size
        notes.append(("", f"{export.name}_grid{at}: {file}, {width} x {height}, {each.format}"))
    return [("latents", _MIPMAP_BINDING), *notes] if notes else []


def _pass_notes(export: Export) -> Notes:
    if not export.program.passes:
        return []
    how = _RUNNING[export.language.name].format(export.name)
    return [("passes", f"Draw them in order, each over all of its targets. {how}")]


def _texture_notes(export: Export) -> Notes:
    notes = []
    for number, texture in enumerate(export.program.textures):
        size = " x ".join(map(str, texture.size[: texture.dimensions]))
        file = grid_file_name(export.stem, number, texture.is_bytes)
        kind = f"{texture.dimensions}D, {size}, {texture.format}"
        notes.append(("", f"{export.name}_grid{number}: {file}, {kind}"))
    has_bytes = any(texture.is_bytes for texture in export.program.textures)
    numbers = ("linear unorm bytes (.u8) or " if has_bytes else "") + "little-endian float16"
    return [("grids", _BINDING.format(numbers)), *notes] if notes else []
