"""Coordinate networks, as checkpoints and exports see them."""

from __future__ import annotations

from ..base.arrays import Floats
from ..checkpoint.checkpoint import Checkpoint
from ..checkpoint.formats import Json, ModelFormat
from ..options.kinds import NETWORK
from . import checkpoint, reference
from .exporting import exported
from .model import Network


def _tensors(saved: Checkpoint[Network]) -> tuple[dict[str, Floats], Json]:
    """Named for `torch.nn.Sequential`, in which the activations take the odd numbers."""
    model, document = saved.model, saved.as_json()
    renamed = {
        f"layer{number}.{part}": f"{2 * number}.{part}"
        for number in range(len(model.layers))
        for part in ("weight", "bias")
    }
    tensors = {renamed.get(t.name, t.name): t.values for t in model.tensors(saved.weights)}
    keys = ("parameterRange", "colorSpace") + (
        ("inputs", "outputs", "model") if not model.is_tiny else ()
    )
    keys += ("material",) if "material" in document else ()
    features = checkpoint.model_entry(model)["features"]
    return tensors, {"features": features} | {key: document[key] for key in keys}


def _evaluate(saved: Checkpoint[Network], fields: Floats) -> Floats:
    return reference.forward(saved.model, saved.weights.astype("f4"), fields.astype("f4"))


FORMAT = ModelFormat(
    kind=NETWORK,
    misuse=(
        "a learned shader, not a filter. Use `learned-shader train` and `render`, or in Python "
        "LearnedShader and Trainer."
    ),
    takes_input=False,
    capabilities=checkpoint.CAPABILITIES,
    layout=checkpoint.layout,
    ranges=checkpoint.ranges,
    read=checkpoint.read,
    summary=checkpoint.summary,
    program=exported,
    tensors=_tensors,
    evaluate=_evaluate,
)
