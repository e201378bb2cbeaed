"""Coordinate networks, as the commands and the viewer see them."""

from __future__ import annotations

from functools import partial

from ..base.arrays import Floats
from ..core.checkpoint import Checkpoint
from ..core.kinds import NETWORK, Json, Kind
from . import checkpoint, task
from .check import check_network
from .description import AUTO, PRESETS
from .model import Network
from .options import Options
from .program import program
from .shader import LearnedShader
from .trainer import Trainer


def _tensors(saved: Checkpoint[Network]) -> tuple[dict[str, Floats], Json]:
    """Named for `torch.nn.Sequential`, in which the activations take the odd numbers."""
    model, document = saved.model, saved.as_json()
    renamed = {
        f"layer{number}.{part}": f"{2 * number}.{part}"
        for number in range(len(model.layers))
        for part in ("weight", "bias")
    }
    tensors = {renamed.get(t.name, t.name): t.values for t in model.tensors(saved.weights)}
    keys = ("parameterRange", "colorSpace") + ("inputs", "outputs", "model") * (not model.is_tiny)
    features = checkpoint.model_entry(model)["features"]
    return tensors, {"features": features} | {key: document[key] for key in keys}


KIND = Kind(
    name=NETWORK,
    noun="learned shader",
    misuse=(
        "a learned shader, not a filter. Use `learned-shader train` and `render`, or in Python "
        "LearnedShader and Trainer."
    ),
    takes_input=False,
    viewer_steps=16,
    presets=(*PRESETS, AUTO),
    capabilities=checkpoint.CAPABILITIES,
    layout=checkpoint.layout,
    ranges=checkpoint.ranges,
    read=checkpoint.read,
    summary=checkpoint.summary,
    options=Options,
    trainer=Trainer,
    frozen=LearnedShader,
    # `wide` has all that `deep` would try.
    checks={name: partial(check_network, preset=name) for name in PRESETS if name != "deep"},
    check_request=task.check_request,
    task=task.NetworkTask,
    player=task.player,
    program=program,
    tensors=_tensors,
)
