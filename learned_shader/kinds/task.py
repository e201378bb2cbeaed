"""How a kind of model meets its sources: all that run loops and the viewer know of a kind."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any, ClassVar, NamedTuple, Protocol

import wgpu

from ..base.arrays import Floats
from ..base.checks import Size
from ..checkpoint.checkpoint import Checkpoint
from ..checkpoint.snapshot import Snapshot
from ..gpu.offscreen import Draw, fill, submit
from ..gpu.textures import create_frame, read_texture
from ..metrics.display import Display
from ..metrics.report import Metrics, Report
from ..options.table import Given
from ..sampling.lattice import Jitter, Lattice
from ..sampling.source import Source
from ..signature.axis import Axis
from ..signature.signature import PICTURE, Signature
from ..signature.space import FrameQuery, ParameterSpace
from .run_options import RunOptions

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


class Trial(Enum):
    """How a model is tried."""

    SPARSE = auto()  # on a few pixels from all over each frame, which are quick to render
    PART = auto()  # on every pixel of a part of the picture
    WHOLE = auto()  # just as if it had been chosen, so that the run can be kept


class TrialRunner(Protocol):
    """What a task may use to choose a model. No held-out pixel has a part in what it says."""

    def begin(self, given: Given) -> None:
        """Before the first trial. With these options, another task would make the same search."""

    def extremes(self, like: RunOptions) -> tuple[float, float]:
        """The least and the largest of the source's colours, and of zero."""

    def pixels(self, parameter: Any) -> Floats:
        """The source's frame. It is kept, so training need not render it again."""

    def announce(self, like: RunOptions, samples: int, runs: int) -> None:
        """Says how long some runs like this one will take, with that many samples in all."""

    def score(self, options: RunOptions, trial: Trial) -> Display:
        """Trains a model, and scores it over the whole range."""


class Growth(NamedTuple):
    """What lies ahead of an open-ended run."""

    usual_samples: int  # that a planned run of its model would take
    next_model: Given | None  # the options for a better one, if there can be one


class Player:
    """Draws a model for a `FrameQuery`. This one serves any model that needs nothing else."""

    input_caption: str | None = None  # if it also fills the frame "input"

    def __init__(self, size: Size, span: Axis, space: ParameterSpace | None = None) -> None:
        self.size, self.span = size, span
        self.space = space or PICTURE.space(span)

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

    def pixels(self, model: Any, query: FrameQuery, lattice: Lattice, source: Draw) -> Floats:
        """What the model draws there, read back."""
        device = model._device
        frames = {name: create_frame(device, self.size) for name in self.frame_names}

        def source_frame() -> wgpu.GPUTexture:
            fill(device, source, frame := create_frame(device, self.size), query)
            return frame

        submit(device, lambda encoder: self.draw(model, encoder, frames, query, source_frame))
        return lattice.taken(read_texture(device, frames["learned"]))

    @property
    def frame_names(self) -> tuple[str, ...]:
        """Of those that `draw` fills."""
        return ("learned", "input") if self.input_caption else ("learned",)


class Task(ABC):
    """A kind of model, set to learn from a request's sources or to be scored against them."""

    has_presets: ClassVar[bool] = True  # so the viewer offers others of its kind's
    has_gaps: ClassVar[bool] = True  # some of its source's pixels may not be valid
    loop_type: ClassVar[Any] = None  # a subclass of `run.loop.Loop`, if its frames are no pictures

    def __init__(self, request: Request, source: Source, size: Size, span: Axis) -> None:
        """`source` renders what the model should draw, at `size`, for parameters in `span`."""
        self.request, self.device = request, request.device
        self.source, self.size, self.span = source, size, span
        self.signature, self.space = PICTURE, PICTURE.space(span)
        self.trained_span = span  # over which the request's checkpoint learned this source
        self.original = source  # as the user has it, before any change that makes it loop

    @property
    def subject(self) -> str:
        """What is learned, for messages."""
        return self.source.name

    def shown(self, options: RunOptions) -> Signature:
        """Of the frames that a model is judged by."""
        return options.model.signature

    def asked(self, query: FrameQuery) -> tuple[Any, Mapping[str, wgpu.GPUTexture] | None]:
        """The parameter and the inputs with which a model draws what the source does there."""
        inputs = self.source.inputs(query, self.size)
        return 0.0 if inputs else query, inputs

    def asked_with(self, given: Given) -> Task:
        """The same task, as if the command had had only those options."""
        task = copy(self)
        task.request = replace(self.request, given=given)
        return task

    def whole_range(self, span: Axis | None = None) -> list[FrameQuery]:
        """Where the displayed score is taken. A few do for a model that is not given the time."""
        return self.space.unseen(span)

    @abstractmethod
    def plan(self, runner: TrialRunner, open_ended: bool = False) -> tuple[RunOptions, Snapshot]:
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
    def scorer(self, model: Any, checkpoint: Checkpoint[Any]) -> Score:
        """`model` is the checkpoint, frozen."""

    @abstractmethod
    def advice(self, report: Report, options: Any) -> str | None:
        """What to try after a poor fit."""

    def suggestion(self, options: Any) -> str | None:
        """The flags that would make a better model of this source."""
        return None

    def growth(self, options: Any) -> Growth | None:
        """None for a kind that has no quality to reach."""
        return None

    @abstractmethod
    def with_target(self, target: Source) -> Task:
        """For a new version of the source, with the same range and colour space."""

    def free_sliders(self) -> None:
        """Makes it cover the whole of each, even those that `--uniform` holds."""
        self.space = self.signature.space(self.span)

    def player(self, options: RunOptions) -> Player:
        return Player(self.size, self.span, self.space)
