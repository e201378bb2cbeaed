"""Tells whether a Unity shader's picture depends on its mesh, other than through the UVs."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from itertools import pairwise

from .....glsl.errors import GlslError
from .....glsl.outline import function_name, texts, top_level
from .....glsl.tokens import Token

_ASSIGNING = ("=", "+=", "-=", "*=", "/=")
# What these give is a place on the screen.
_PROJECTING = {"UnityObjectToClipPos", "UnityWorldToClipPos", "UNITY_MATRIX_MVP", "UNITY_MATRIX_VP"}
_PROJECTING |= {"TransformObjectToHClip", "TransformWorldToHClip", "positionCS", "positionNDC"}


def check_flat(tokens: Sequence[Token], vertex: str, fragment: str, shape: Collection[str]) -> None:
    """`shape` names the inputs of the function `vertex` that are positions, normals and the like.

    It goes by names alone, and follows them through that function's assignments.
    """
    functions = [(function_name(item), item) for item in top_level(tokens)]
    body = next((item for name, item in functions if name == vertex), [])
    shaped, outputs = set(shape), dict[str, int]()
    for statement in _statements(body):
        words = texts(statement)
        at = next((at for at, word in enumerate(words) if word in _ASSIGNING), 0)
        left, right = words[:at], set(words[at:])
        if not left or right & _PROJECTING:
            continue
        field = left[left.index(".") + 1] if "." in left[:-1] else None
        if field in shape and (words[at] != "=" or left[0] in right):
            raise GlslError(
                f"this changes the mesh's `{field}`, which a learned shader cannot do",
                statement[0].line,
            )
        if right & shaped:
            shaped.add(field or left[-1])
            outputs |= {field: statement[0].line} if field else {}
    for name, item in functions:
        words = texts(item)
        read = {after for word, after in pairwise(words) if word == "."}
        for field in sorted(read & outputs.keys()) if name == fragment else ():
            raise GlslError(
                f"`{field}` depends on the mesh's shape or place, and a learned shader knows only "
                "its UVs. Use those in its place",
                outputs[field],
            )


def _statements(function: Sequence[Token]) -> list[list[Token]]:
    found: list[list[Token]] = [[]]
    for token in function:
        if token.text in (";", "{", "}"):
            found.append([])
        else:
            found[-1].append(token)
    return found
