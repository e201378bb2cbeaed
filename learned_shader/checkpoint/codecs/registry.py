"""Every codec."""

from __future__ import annotations

from collections.abc import Mapping
from numbers import Integral
from typing import Any

from ...base.errors import ArgumentError
from .codec import Codec
from .compressed import COMPRESSED, FINE, WIDE
from .fixed_rate import UINT4, UINT8
from .half import FP16

CODECS: tuple[Codec, ...] = (UINT4, UINT8, FP16, COMPRESSED, WIDE, FINE)

CODEC_KEYS = tuple(dict.fromkeys(key for codec in CODECS for key in codec.keys))
CODEC_CAPABILITIES = tuple(dict.fromkeys(name for each in CODECS for name in each.capabilities))


def codec_in(keys: Mapping[str, Any], default: Codec = FP16) -> Codec:
    """The one that a model file or one of its grids asks for."""
    given = {key: keys[key] for key in CODEC_KEYS if key in keys}
    if not given:
        return default
    is_plain = all(isinstance(value, Integral | str) for value in given.values())
    for codec in CODECS:
        if is_plain and codec.keys == given:
            return codec
    *others, last = (" with ".join(map(repr, codec.keys.values())) for codec in CODECS)
    raise ArgumentError(
        f"{' and '.join(given)} must be {', '.join(others)} or {last}, "
        f"not {' with '.join(map(repr, given.values()))}."
    )
