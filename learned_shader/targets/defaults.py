"""An engine saves every control in a material, even those that the user never touched."""

from __future__ import annotations

import re

import numpy as np


class Defaults:
    """Tells a value that was only the last shader's default, and should follow the new one."""

    def __init__(self, declaration: str, earlier: str, shader: str) -> None:
        """`declaration` is a pattern for a control's name and default, in the two shaders."""
        self._old, self._new = (dict(re.findall(declaration, text)) for text in (earlier, shader))

    def is_stale(self, name: str, value: str) -> bool:
        old, new = self._old.get(name), self._new.get(name)
        return bool(old and new and _is_same(old, value) and not _is_same(old, new))


def _is_same(first: str, second: str) -> bool:
    one, other = _numbers(first), _numbers(second)
    return len(one) == len(other) and np.allclose(one, other, rtol=1e-5, atol=1e-7)


def _numbers(text: str) -> list[float]:
    found = re.findall(r"(?<![\w.])-?\d+\.?\d*(?:e[-+]?\d+)?|true|false", text)
    return [float({"true": 1, "false": 0}.get(each, each)) for each in found]
