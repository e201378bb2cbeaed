"""What the name of a map says that it holds."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ...signature.roles import ROLES


class Packing(NamedTuple):
    """One kind of map."""

    name: str  # as `--map` takes it
    # Each role's channels. With a minus sign before them, the map has 1 less the role's number.
    roles: Mapping[str, str]
    aliases: str
    y_down: bool | None = None  # of a normal map, if its name tells

    def describe(self, is_packed: bool = False) -> str:
        if not is_packed:
            return _CONVERTED.get(self.name, self.name)
        return ", ".join(
            f"{role} ({own.upper().replace('-', '1 - ')})" for role, own in self.roles.items()
        )


def _packed(name: str, aliases: str, *roles: str) -> Packing:
    channels = zip(roles, "rgba", strict=False)
    own = {role.lstrip("-"): role[: role.rfind("-") + 1] + at for role, at in channels if role}
    return Packing(name, own, aliases)


_O, _R, _M, _H = "occlusion", "roughness", "metalness", "height"
# Where two maps have a role, the earlier packing wins, and then the earlier alias.
PACKINGS = (
    Packing(
        "color",
        {"color": "rgb"},
        "basecolor basecolour albedo albedotransparency basemap color colour diffuse maintex "
        "base diff dif col alb bc d b c",
    ),
    Packing("opacity", {"opacity": "r"}, "opacity alpha opacitymask alphamask cutout op"),
    Packing("normal_gl", {"normal": "rgb"}, "normalgl normalopengl normalogl norgl nrmgl", False),
    Packing("normal_dx", {"normal": "rgb"}, "normaldx normaldirectx nordx nrmdx", True),
    Packing("normal", {"normal": "rgb"}, "normal normals norm nrml nrm nor nmap nml n"),
    Packing(_R, {_R: "r"}, "roughness rough rgh r"),
    Packing(_M, {_M: "r"}, "metalness metallic metalic metallness metal mtl met m"),
    Packing(_O, {_O: "r"}, "ambientocclusion occlusion mixedao ambocc occ ao o"),
    Packing(_H, {_H: "r"}, "displacement height displace disp dis parallax h bump"),
    Packing("emission", {"emission": "rgb"}, "emission emissive emissivecolor emit emis glow e"),
    _packed("orm", "occlusionroughnessmetallic occlusionroughnessmetalness orm arm", _O, _R, _M),
    _packed("rma", "rma rmao rmo roughnessmetallicocclusion", _R, _M, _O),
    _packed("mra", "mra mrao mro metallicroughnessao", _M, _R, _O),
    _packed("ord", "ord ordp orh", _O, _R, _H),
    _packed("dpr", "dpr", _H, _R),
    _packed(
        "metallic_roughness",
        "metallicroughness metalroughness metalnessroughness roughnessmetallic metalrough mr",
        *("", _R, _M),
    ),
    Packing("gloss", {_R: "-r"}, "glossiness gloss smoothness"),
    _packed("mask", "maskmap mask", _M, _O, "", f"-{_R}"),
    _packed("metallic_smoothness", "metallicsmoothness metallicgloss", _M, "", "", f"-{_R}"),
)
_CONVERTED = {
    "normal_gl": "normal (OpenGL)",
    "normal_dx": "normal (DirectX)",
    "gloss": "roughness (from gloss)",
}
BY_NAME = {packing.name: packing for packing in PACKINGS}
_BY_ALIAS = {alias: packing for packing in PACKINGS for alias in packing.aliases.split()}
assert ROLES.keys() <= BY_NAME.keys()

# What comes with a set, and has no role here.
_OTHERS = re.findall(
    r"\w+",
    """preview thumbnail thumb sphere cube flat render icon swatch specular spec speccolor
    specularcolor specularlevel specularsmoothness specularglossiness refl reflection s cavity
    curvature fuzz translucency transmission thickness sheen sheencolor subsurface subsurfacecolor
    sss scattering anisotropy ior id idmap colorid normalbump bentnormal bentnormals detailnormal
    detailalbedo detailmask clearcoat clearcoatnormal clearcoatroughness coatnormal coatroughness
    sheenroughness worldnormal objectnormal roughao""",
)
# What may follow a role: a size, a depth, a format, a variant or a workflow.
_TRAILING = re.compile(
    r"\d+|k|x|px|bits?|jpe?g|png|exr|tiff?|tga|map|tex|texture|srgb|raw|linear|non|lod|var|copy"
)
_SHORT_FORMS = ("col", "nrm", "disp", "ao", "bump", "gloss", "refl", "roughness", "metalness")
_LONGEST = 4  # of an alias, in words
_FEWEST_JOINED = 6  # letters of an alias that is known with nothing between it and the set's name


class Reading(NamedTuple):
    packing: Packing | None  # None for a preview, or a map that has no role here
    alias: str
    stem: tuple[str, ...]  # the other words, which name the set

    @property
    def rank(self) -> tuple[int, int]:
        assert self.packing
        return PACKINGS.index(self.packing), self.packing.aliases.split().index(self.alias)


def words_of(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name)
    return re.findall(r"[^\W\d_]+|\d+", spaced.casefold())


def read_name(name: str) -> Reading | None:
    """Of a file, without its extension. None if it says nothing that is known."""
    for alias, stem in _candidates(words_of(name)):
        if alias in _BY_ALIAS or alias in _OTHERS:
            return Reading(_BY_ALIAS.get(alias), alias, tuple(stem))
    return None


def packing_named(name: str) -> Packing | None:
    """For `--map`, and for a member of what a function gives."""
    alias = "".join(words_of(name))
    return BY_NAME.get(name.casefold()) or _BY_ALIAS.get(alias.removesuffix("map"))


def _candidates(words: Sequence[str]) -> Iterator[tuple[str, Sequence[str]]]:
    """A set may be called Metal007 or rough_wood, so the last words count most."""
    end = len(words)
    # Poliigon ends a name with its workflow, after the role and the size.
    if words[-2:] in (["k", "metalness"], ["k", "specular"]):
        before = read_name(" ".join(words[:-1]))
        end -= bool(before and before.alias in _SHORT_FORMS and before.stem)
    while end:
        for start in range(max(end - _LONGEST, 0), end):
            alias = "".join(words[start:end])
            # A letter by itself is no name.
            if len(alias) > 1 or start:
                yield alias, words[:start]
        if not _TRAILING.fullmatch(words[end - 1]):
            break
        end -= 1
    known = sorted((*_BY_ALIAS, *_OTHERS), key=len, reverse=True)
    for alias in (each for each in known if end and len(each) >= _FEWEST_JOINED):
        if words[end - 1].removesuffix("map").endswith(alias):
            yield alias, [*words[: end - 1], words[end - 1].rpartition(alias)[0]]
    for count in reversed(range(1, min(_LONGEST, end))):
        if len(alias := "".join(words[:count])) >= _FEWEST_JOINED:
            yield alias, words[count:end]
