"""The textures of a learned function that has been written back into its shader.

A comment after each one's declaration names its file.
"""

from __future__ import annotations

import re
from itertools import groupby
from pathlib import Path

import numpy as np

from ..base.errors import LearnedShaderError
from ..codegen.textures import Texture
from ..media.reading import read_image

_FILE = r"[ \t]*//[ \t]*(\w[\w.-]*\.ktx2)"
IN_GLSL = re.compile(rf"uniform\s+(?:highp\s+)?sampler2D\s+(\w+_grid\d)\s*;{_FILE}")
_IN_WGSL = re.compile(rf"@group\(([1-3])\) @binding\(\d\) var \w+_grid\d: texture_2d<f32>;{_FILE}")


def files_in_wgsl(text: str, path: Path) -> list[list[Path]]:
    """For each bind group."""
    groups = groupby(sorted(_IN_WGSL.findall(text), key=lambda each: each[0]), lambda each: each[0])
    return [[path.with_name(name) for _, name in own] for _, own in groups]


def read_grid(path: Path) -> Texture:
    if path.is_symlink():
        raise LearnedShaderError(f"{path} is a link. Put the texture itself beside the shader.")
    pixels = read_image(path).pixels
    is_grey = (pixels[..., :3] == pixels[..., :1]).all() and (pixels[..., 3] == 1).all()
    # One of a single channel is read as grey, and is quicker to sample as it was.
    pixels = pixels[..., :1] if is_grey else pixels
    codes = np.rint(255 * pixels.clip(0, 1))
    is_bytes = np.allclose(codes, 255 * pixels, rtol=0, atol=1e-3)
    return Texture((codes.astype(np.uint8) if is_bytes else pixels.astype(np.float16))[None])
