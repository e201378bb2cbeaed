"""Every encoding. A model has at most one of each, in this order."""

from __future__ import annotations

from .angles import Angles
from .encoding import Encoding
from .fourier import Fourier
from .grids import Grids
from .latents import Latents
from .motion import Motion

# Those that train come first, because the kernels take slopes back to only the first features.
ENCODINGS: tuple[type[Encoding], ...] = (Latents, Motion, Grids, Fourier, Angles)
