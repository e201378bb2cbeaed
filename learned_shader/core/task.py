"""How a kind of model meets its sources: all that run loops and the viewer know of a kind."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import wgpu

from ..base.arrays import Floats
from ..base.checks import Size
from .checkpoint import Checkpoint
from .lattice import Jitter
from .metrics import Metrics, Report
from .optimizer import Snapshot
from .options import Given
from .run_options import RunOptions
from .signature import PICTURE, Axis
from .source import Source
from .space import Sight, Space

# Scores a model against the source's frame.
Score = Callable[[wgpu.GPUTexture, Any], Metrics]


@dataclass(frozen=True)
class Request:
    """What a command was given, with its sources and its checkpoint open."""

    device: wgpu.GPUDevice
    given: Given
    target: Source | None  # what is to be imitated
    input: Source | None = None
    saved: Checkpoint[Any] | None = None
    precision: str = "fp32"  # at which checkpoints are drawn


class Studio(Protocol):
    """What a task may use to choose a model."""

    def pixels(self, parameter: Any) -> Floats:
        """The source's frame. It is kept, so training need not render it again."""

    def announce(self, like: RunOptions, samples: int, runs: int) -> None:
        """Says how long some runs like this one will take, with that many samples in all."""

    def error(self, options: RunOptions, blocks: int, is_short: bool) -> float:
        """Trains a model, and gives its squared error on pixels and frames that it has not seen.

        It is scored on one in `blocks` parts of the picture. A short trial trains on only those.
        """


class Player:
    """Draws a model for a `Sight`. This one serves any model that needs nothing else."""

    input_caption: str | None = None  # if it also fills the frame "input"

    def __init__(self, size: Size, span: Axis, space: Space | None = None) -> None:
        self.size, self.span = size, span
        self.space = space or Space.of(PICTURE, span)

    def draw(
        self,
        model: Any,
        encoder: wgpu.GPUCommandEncoder,
        frames: Mapping[str, wgpu.GPUTexture],
        parameter: Any,
        source_frame: Callable[[], wgpu.GPUTexture],
    ) -> None:
        """Fills the frame "learned". `source_frame` renders the source, if that is needed."""
        model.evaluate(encoder, frames["learned"], parameter)


class Task(ABC):
    """A kind of model, set to learn from a request's sources or to be scored against them."""

    def __init__(self, request: Request, source: Source, size: Size, span: Axis) -> None:
        """`source` renders what the model should draw, at `size`, for parameters in `span`."""
        self.request, self.device = request, request.device
        self.source, self.size, self.span = source, size, span
        self.space = Space.of(PICTURE, span)
        self.trained_span = span  # over which the request's checkpoint learned this source
        self.original = source  # as the user has it, before any change that makes it loop

    @property
    def subject(self) -> str:
        """What is learned, for messages."""
        return self.source.name

    def asked(self, sight: Sight) -> tuple[Any, Mapping[str, wgpu.GPUTexture] | None]:
        """The parameter and the inputs with which a model draws what the source does there."""
        inputs = self.source.inputs(sight, self.size)
        return 0.0 if inputs else sight, inputs

    @abstractmethod
    def plan(self, studio: Studio, open_ended: bool = False) -> tuple[RunOptions, Snapshot]:
        """Chooses a new run's model, options and first weights."""

    def learned_as(self, saved: Checkpoint[Any]) -> Given:
        """The options with which a new run would learn the same thing as that checkpoint."""
        return {"alpha": saved.alpha}

    def adopt(self, options: Any) -> RunOptions:
        """A checkpoint's options, for going on with this task's frames in place of its own."""
        adopted: RunOptions = options
        return adopted

    @abstractmethod
    def check_same_model(self) -> None:
        """The flags that started a run may be given again to resume it, but no others."""

    @abstractmethod
    def train(
        self,
        trainer: Any,
        encoder: wgpu.GPUCommandEncoder,
        frame: wgpu.GPUTexture,
        parameter: Any,
        jitter: Jitter,
        steps: int,
    ) -> None:
        """Records steps on the source's frame."""

    @abstractmethod
    def metrics(self, trainer: Any, frame: wgpu.GPUTexture, parameter: Any) -> Metrics: ...

    @abstractmethod
    def scorer(self, checkpoint: Checkpoint[Any]) -> Score: ...

    @abstractmethod
    def advice(self, report: Report, options: Any) -> str | None:
        """What to try after a poor fit."""

    def cures(self, model: Any) -> str | None:
        """The flags that would make a model of this source better."""
        return None

    @abstractmethod
    def with_target(self, target: Source) -> Task:
        """For a new version of the source, with the same range and colour space."""

    def free_sliders(self) -> None:
        """Makes it cover the whole of each, even those that `--uniform` holds."""
        self.space = Space.of(self.space.signature, self.span)

    def player(self, options: RunOptions) -> Player:
        return Player(self.size, self.span, self.space)
