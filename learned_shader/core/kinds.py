"""The kinds of model, and the one protocol through which commands and the viewer use them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import wgpu

    from ..base.arrays import Floats
    from ..codegen.program import Program
    from ..gpu.resource import Resource
    from .checkpoint import Checkpoint
    from .findings import Finding
    from .learner import Learner
    from .model import Model
    from .run_options import RunOptions
    from .task import Player, Request, Task

# As `weights.json` names them.
NETWORK, FILTER = "coordinate-network", "convolutional-filter"
# Each has a module `kind`, which is imported when it is first needed.
KINDS = {NETWORK: "mlp", FILTER: "conv"}

Json = dict[str, Any]


@dataclass(frozen=True)
class Kind:
    name: str
    noun: str  # for messages
    misuse: str  # follows "DIR holds", for a user who took it for another kind
    # It turns one source into another, in passes. So it is meant for sources that it has not seen,
    # and no plain texture can stand in for it.
    takes_input: bool
    viewer_steps: int  # that the viewer starts by taking in each frame
    presets: Sequence[str]  # the names that `model` takes, with the default first

    # Checkpoints. `layout` gives the keys that say how to read the weights, and `ranges` those that
    # say what the numbers mean. `read` makes a model of both.
    capabilities: Sequence[str]  # what "requires" may list
    layout: Callable[[Any], Json]
    ranges: Callable[[Any], Json]
    read: Callable[[Json], Model]
    summary: Callable[[Any], Mapping[str, str | None]]  # rows for `info`

    # On the GPU.
    options: type[RunOptions]
    trainer: type[Learner]
    frozen: Callable[[wgpu.GPUDevice, Checkpoint[Any], str], Resource]  # at a precision
    checks: Mapping[str, Callable[[wgpu.GPUDevice], Iterator[Finding]]]  # for `info --check`

    # Against sources. `check_request` refuses what it can before any source is opened.
    check_request: Callable[[Mapping[str, Any], Checkpoint[Any] | None], None]
    task: Callable[[Request], Task]
    player: Callable[[Request], Player]  # of a checkpoint, with no source to compare it with

    # Exports. `program` takes a name and an out-of-range mode. `tensors` also describes them.
    program: Callable[[Checkpoint[Any], str, str], Program]
    tensors: Callable[[Checkpoint[Any]], tuple[dict[str, Floats], Json]]


def kind_named(name: str) -> Kind:
    kind: Kind = import_module(f"..{KINDS[name]}.kind", __package__).KIND
    return kind
