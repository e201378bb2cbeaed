"""Filters, as the commands and the viewer see them."""

from __future__ import annotations

from ..base.arrays import Floats
from ..core.checkpoint import Checkpoint
from ..core.kinds import FILTER, Json, Kind
from . import checkpoint, task
from .check import check_filter
from .drawing import LearnedFilter
from .model import PRESETS, FilterModel
from .options import FilterOptions
from .program import program
from .trainer import FilterTrainer


def _tensors(saved: Checkpoint[FilterModel]) -> tuple[dict[str, Floats], Json]:
    document = saved.as_json()
    tensors = {name: values for name, values, *_ in saved.model.tensors(saved.weights)}
    return tensors, {key: document[key] for key in ("model", "colorSpace", "inputColorSpace")}


KIND = Kind(
    name=FILTER,
    noun="filter",
    misuse=(
        "a filter, which needs an input. Use `learned-shader filter`, or in Python LearnedFilter "
        "and FilterTrainer."
    ),
    takes_input=True,
    viewer_steps=4,
    presets=tuple(PRESETS),
    capabilities=checkpoint.CAPABILITIES,
    layout=checkpoint.layout,
    ranges=checkpoint.ranges,
    read=checkpoint.read,
    summary=checkpoint.summary,
    options=FilterOptions,
    trainer=FilterTrainer,
    frozen=LearnedFilter,
    checks={"filter": check_filter},
    check_request=task.check_request,
    task=task.FilterTask,
    player=task.player,
    program=program,
    tensors=_tensors,
)
