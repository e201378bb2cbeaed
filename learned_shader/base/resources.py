"""Where the shader files are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]


def _folder(name: str) -> Path:
    # A wheel carries these inside the package; a checkout keeps them beside it.
    packaged = _PACKAGE / name
    return packaged if packaged.is_dir() else _PACKAGE.parent / name


KERNELS = _folder("wgsl")
SCENES = _folder("scenes")
