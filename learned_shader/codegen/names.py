"""Checks the name of an exported function."""

from __future__ import annotations

import re

from ..base.checks import IDENTIFIER
from ..base.errors import ArgumentError
from .languages import Language

DEFAULT_NAME = "learned_shader"

# Pygments knows each language's keywords, but only HLSL's built-in functions.
_BUILT_IN = re.compile(
    r"""
    abs|a?(sin|cos|tan)h?|atan2|all|any|ceil|clamp|cross|degrees|determinant|distance|dot|equal
    |(not|lessThan|greaterThan)(Equal)?|exp2?|face[fF]orward|floor|fma|fract|frexp|inverse
    |inverse[sS]qrt|isinf|isnan|ldexp|length|log2?|max|min|mix|modf?|noise[1-4]|normalize|pow
    |radians|reflect|refract|round(Even)?|saturate|select|sign|smoothstep|sqrt|step|transpose|trunc
    |outerProduct|matrixCompMult|bitcast|arrayLength|quantizeToF16|(dFd|dpd)[xy]\w*|fwidth\w*
    |(texture|texel|atomic|image|bit(field)?|subgroup)([A-Z0-9]\w*)?|(un)?pack[A-Z0-9]\w*
    |\w+BitsTo\w+|(gl|webgl|GL)(_\w*)?|sampler([123]D|CUBE)\w*|(vec[234]|mat[234]x[234])[fhiu]?|defined
    # Names in the code around the function, and in Shadertoy's.
    |main|mainImage|fragColor|fragCoord|xy|uv|parameter|color|direction|unit|result|ray|view|turn|in_\w+|part\d|i[A-Z]\w*
    """,
    re.VERBOSE,
)


def check_name(name: object, language: Language | None) -> str:
    if not isinstance(name, str) or not re.fullmatch(IDENTIFIER, name):
        raise ArgumentError(
            f"The name {name!r} cannot name a function. Use up to 64 ASCII letters and digits, "
            "starting with a letter, with single underscores between them: for example night_sky."
        )
    if language and (_BUILT_IN.fullmatch(name) or _is_keyword(name, language)):
        raise ArgumentError(
            f"The name {name!r} already means something in {language.name.upper()} or in the "
            f"exported code. Try learned_{name}."
        )
    return name


def _is_keyword(name: str, language: Language) -> bool:
    from pygments.lexers import get_lexer_by_name
    from pygments.token import Name

    kind, _ = next(iter(get_lexer_by_name(language.name).get_tokens(name)))
    return kind is not Name
