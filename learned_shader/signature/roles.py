"""What each of a material's maps is for."""

from __future__ import annotations

from typing import NamedTuple


class Role(NamedTuple):
    plain: tuple[float, ...]  # what a material without that map has
    is_color: bool = False  # Its numbers are sRGB. The others are data.

    @property
    def channels(self) -> int:
        return len(self.plain)


# In the order of a model's outputs. Normals are as in an OpenGL normal map, where green is up.
ROLES = {
    "color": Role((1.0, 1.0, 1.0), is_color=True),
    "opacity": Role((1.0,)),
    "normal": Role((0.5, 0.5, 1.0)),
    "roughness": Role((1.0,)),
    "metalness": Role((0.0,)),
    "occlusion": Role((1.0,)),
    "height": Role((0.5,)),
    "emission": Role((0.0, 0.0, 0.0), is_color=True),
}
