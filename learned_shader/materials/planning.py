"""From a material's budget to its model, and to how long that trains."""

from __future__ import annotations

import math
from collections.abc import Callable

from ..base import checks
from ..base.checks import Size
from ..base.console import note
from ..base.errors import ArgumentError
from ..codegen.mipmaps import SIDE
from ..encodings.fourier import Fourier
from ..encodings.latent import FORMATS, Latent
from ..encodings.latents import Latents
from ..mlp.description import within_cost, within_limits
from ..mlp.model import Network
from ..mlp.options import Options
from ..options.table import OPTIONS, Given, Group, in_groups
from ..signature.signature import Signature
from ..sources.materials.lighting import surface_of

MAX_COST = 1000  # multiply-adds, unless a limit is given
_WIDTHS = range(32, 15, -4)
_LAYERS_SHARE = 1 / 4  # of the budget, past which a small material does better with narrower ones
_COARSE_SHARE = 0.47  # of the budget, at most
# Of the coarse latents, from the largest choice to the smallest.
_FIRST_LEVELS = {
    "bc5": [(1, 2, 3), (2, 2, 3), (2, 3), (3, 3), (3,)],
    "rgba4": [(1, 2), (2, 3), (2,), (3,)],
}
_FINEST = 0.9  # of a map's side. A larger budget goes further in a second latent.

_SAMPLES_PER_TEXEL, _MOST_SAMPLES = 128, 10**9
_FEWEST_STEPS, _MOST_STEPS = 3000, 16_000
_BATCHES = (1024, 16_384)


def planned(signature: Signature, given: Given, open_ended: bool) -> Options:
    model = model_for(signature, given)
    texels = math.prod(surface_of(signature).size)
    samples = min(_SAMPLES_PER_TEXEL * texels * (2 if signature.uniforms else 1), _MOST_SAMPLES)
    batch_size = _BATCHES[0]
    while not open_ended and batch_size < _BATCHES[1] and samples > _MOST_STEPS * batch_size:
        batch_size *= 2
    steps = given.get("steps", max(round(samples // batch_size, -2), _FEWEST_STEPS))
    own = {"batch_size": batch_size, **in_groups(given, Group.TRAINING)}
    own |= {"holdout": False, "alpha": "ignore"}
    return Options(model=model, total_steps=None if open_ended else steps, **own)


def check_budget(size: Size, given: Given) -> int:
    """In bytes."""
    width, height = size
    bits = given.get("bits_per_texel", OPTIONS["bits_per_texel"].default)
    budget: int = math.floor(bits * width * height / 8)
    if budget > 1024 * checks.MAX_KIB:
        most = math.floor(80 * 1024 * checks.MAX_KIB / (width * height)) / 10
        raise ArgumentError(
            f"A material may take {checks.MAX_KIB // 1024} MiB, which at {width}x{height} is "
            f"{most:g} bits a texel. Lower --bits-per-texel, or --size."
        )
    return budget


def model_for(signature: Signature, given: Given) -> Network:
    width, height = size = surface_of(signature).size
    budget = check_budget(size, given)
    format = given.get("latents", OPTIONS["latents"].default)
    model = _largest(signature, format, budget, given.get("max_cost", MAX_COST))
    if model.file_size > budget:
        least = math.ceil(80 * model.file_size / (width * height)) / 10
        needs = f"At {width}x{height}, the smallest model takes {least:g} bits a texel."
        if "bits_per_texel" in given:
            raise ArgumentError(f"{needs} Raise --bits-per-texel, or leave it out.")
        note(needs)
    return within_limits(within_cost(model, given.get("max_cost")))


def _largest(signature: Signature, format: str, budget: int, max_cost: int) -> Network:
    """Or the smallest that there is, if none fits."""
    size, channels = surface_of(signature).size, FORMATS[format].channels
    coarse = _coarse(size, format, budget)
    left = budget - Latents(coarse).size // 2
    count = min(math.ceil(left / _bytes(_scaled(size, _FINEST), format)), 4 // channels)
    sliders = (Fourier.of_sliders(signature),) if signature.uniforms else ()

    def model(scale: float, taps: int, width: int) -> Network:
        fine = (Latent(format, _scaled(size, scale), 0, taps),) * max(count, 1)
        # With one layer, a slider could do little more than add to the maps.
        hidden = (width, _WIDTHS[-1]) if sliders else (width,)
        return Network(signature, (Latents((*fine, *coarse)), *sliders), hidden)

    def suits(taps: int, width: int) -> bool:
        own = model(0, taps, width)
        return own.cost <= max_cost and 2 * own.network_size <= _LAYERS_SHARE * budget

    shapes = [(taps, width) for taps in (4, 1) for width in _WIDTHS]
    taps, width = next((each for each in shapes if suits(*each)), shapes[-1])
    scale = _most(lambda scale: model(scale, taps, width).file_size <= budget)
    return model(scale, taps, width)


def _coarse(size: Size, format: str, budget: int) -> tuple[Latent, ...]:
    """Each has a texel for every texel of its first level, and so of all later ones.

    They hold what is smooth in the first levels, and give the others more bits a texel than those
    have. The others need that, because edges crowd together as a map shrinks.
    """

    def latent(level: int) -> Latent:
        width, height = (SIDE * math.ceil(side / 2**level / SIDE) for side in size)
        return Latent(format, (width, height), level)

    choices = [tuple(map(latent, levels)) for levels in _FIRST_LEVELS[format]]
    fitting = (each for each in choices if Latents(each).size // 2 <= _COARSE_SHARE * budget)
    return next(fitting, choices[-1])


def _scaled(size: Size, scale: float) -> Size:
    width, height = (SIDE * max(round(scale * side / SIDE), 1) for side in size)
    return width, height


def _bytes(size: Size, format: str) -> int:
    return math.prod(Latent(format, size).shape) // 2


def _most(fits: Callable[[float], bool]) -> float:
    """From 0 to 1."""
    low, high = 0.0, 1.0
    for _ in range(16):
        middle = (low + high) / 2
        low, high = (middle, high) if fits(middle) else (low, middle)
    return low
