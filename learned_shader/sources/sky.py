"""A function of one direction that gives a colour, in a file that draws nothing else, is a sky."""

from __future__ import annotations

import re

from ..sampling.source import Settings
from ..signature.uniforms import DIRECTION, LIGHT, Uniform

SIZE = (1024, 512)
USUAL_LIGHT = list(Uniform.checked(LIGHT, DIRECTION).default)  # type: ignore[arg-type]
# From `xy`, which goes from -1 at the top left to 1. The picture's centre looks along -z.
VIEW = "vec3(cos({1}) * sin({0}), -sin({1}), -cos({1}) * cos({0}))".format(
    "3.141592653589793 * xy.x", "1.5707963267948966 * xy.y"
)
_HEADS = {
    "glsl": r"\bvec[34]\s+(\w+)\s*\(\s*(?:(?:const|in|\w+p)\s+)*vec3\s+(\w+)\s*\)\s*\{",
    "wgsl": r"\bfn\s+(\w+)\s*\(\s*(\w+)\s*:\s*vec3(?:f|\s*<\s*f32\s*>)[\s,]*\)\s*->\s*vec[34]",
}


def sky_function(code: str, language: str, settings: Settings) -> str | None:
    """The one that is asked for, or that is called `sky`, or the only one that nothing calls.

    `code` has no comments. A function whose argument has a --vary is not taken for a sky.
    """
    found = re.findall(_HEADS[language], code)
    names = [name for name, argument in found if argument not in settings["vary"]]
    if wanted := settings["function"] or "sky" * ("sky" in names):
        return wanted if wanted in names else None
    calls = re.findall(r"\b(\w+)\s*\(", code)
    uncalled = [name for name in names if calls.count(name) == 1]
    return uncalled[0] if len(uncalled) == 1 else None
