"""The drawing half of both `Trainer` and `LearnedShader`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import wgpu

from ..base import checks
from ..base.errors import ArgumentError
from ..checkpoint.checkpoint import Checkpoint
from ..checkpoint.model import Model
from ..gpu.filling import (
    SIDE,
    Pipeline,
    is_stored,
    output_usage,
    record_draw,
    record_fill,
    storing_pipeline,
)
from ..gpu.resource import Resource
from ..gpu.templates import bind_group, uniform_buffer
from ..gpu.textures import as_argument_error, check_encoder, check_owner, host_view
from ..metrics.report import Metrics
from ..metrics.scoring import Scorer
from ..sampling.host_frames import (
    Inputs,
    SourceViews,
    Textures,
    check_same_size,
    input_views,
    one_per_target,
)
from ..signature.shader_function import ShaderFunction
from ..signature.signature import Parameter

_DEPTH_FORMATS = [name for name in wgpu.TextureFormat if name.startswith("depth")]


class Drawable(Resource):
    """A function on a device, with a pipeline for each kind of target it has been drawn into."""

    def __init__(self, device: wgpu.GPUDevice, function: ShaderFunction) -> None:
        super().__init__(device, function.signature.color_space)
        self._function, self._signature = function, function.signature

    @property
    def parameter_range(self) -> Any:
        """The values that the model covers, in the source's units.

        That is a pair for each parameter or, where they have names, a dict of pairs.
        """
        return self._signature.ranges

    def evaluate(
        self,
        encoder: wgpu.GPUCommandEncoder,
        output: Textures,
        parameter: Parameter,
        *,
        inputs: Inputs = None,
        format: str | Sequence[str] | None = None,
        out_of_range: str | None = None,
        compute: bool | None = None,
    ) -> None:
        """Records a pass that fills `output` with the learned function.

        A parameter outside the range raises, unless `out_of_range` is "clamp", "wrap" or "mirror".
        `format` is needed only for a view whose format differs from its texture's. With `compute`,
        it is a compute pass; that is the default for a storage texture that cannot be drawn into.
        """
        self._check_open()
        check_encoder(self._device, encoder)
        signature = self._signature
        given = one_per_target("output", signature, output)
        stored = is_stored(compute, given[0])
        targets = [host_view(self._device, "output", each, output_usage(stored)) for each in given]
        ts = self._signature.to_ts(parameter, out_of_range)
        views = input_views(self._device, signature, inputs)
        check_same_size([*targets, *views])
        stated = (
            [None] * len(targets) if format is None else one_per_target("format", signature, format)
        )
        formats = list(map(view_format, targets, stated))
        pipeline = (
            self._storing_pipeline(formats)
            if stored
            else self._pipeline(formats, sample_count=targets[0].texture.sample_count)
        )
        group = self._group(pipeline, ts, views)
        with self._timer.measure(encoder, "evaluate_ms") as timestamp_writes:
            record_fill(self._device, encoder, pipeline, group, targets, timestamp_writes)

    def draw(
        self,
        render_pass: wgpu.GPURenderPassEncoder,
        parameter: Parameter,
        *,
        format: str | Sequence[str],
        inputs: Inputs = None,
        depth_format: str | None = None,
        depth_compare: str = "less-equal",
        sample_count: int = 1,
        blend: Mapping[str, Any] | None = None,
        out_of_range: str | None = None,
    ) -> None:
        """Records a draw over the viewport of the host's pass, at far depth and writing none.

        `format`, `depth_format` and `sample_count` describe the pass. Far is depth 1, or 0 when
        `depth_compare` is "greater" or "greater-equal". It sets the pipeline and bind group 0.
        """
        self._check_open()
        checks.instance("render_pass", render_pass, wgpu.GPURenderPassEncoder)
        check_owner(self._device, "render_pass", render_pass)
        ts = self._signature.to_ts(parameter, out_of_range)
        formats = one_per_target("format", self._signature, format)
        views = input_views(self._device, self._signature, inputs)
        pipeline = self._pipeline(formats, depth_format, depth_compare, sample_count, blend)
        group = self._group(pipeline, ts, views)
        with as_argument_error("render_pass"):
            record_draw(render_pass, pipeline, group)

    def _weight_bindings(self) -> Sequence[Any]:
        """What the function's code expects in group 0, from binding 1 on."""
        return ()

    def _group(
        self,
        pipeline: Pipeline,
        ts: Sequence[float],
        inputs: Sequence[wgpu.GPUTextureView],
    ) -> wgpu.GPUBindGroup:
        call = uniform_buffer(self._device, self._function.call_data(ts))
        resources = [call, *self._weight_bindings(), *inputs]
        with as_argument_error("inputs"):
            return bind_group(self._device, pipeline.get_bind_group_layout(0), resources)

    def _storing_pipeline(self, formats: Sequence[str]) -> wgpu.GPUComputePipeline:
        key = repr(("stored", *formats))
        if key not in self._pipelines:
            for format in formats:
                check_color_format(format)
            code = self._function.render("kinds/store.wgsl", formats=formats, side=SIDE)
            self._pipelines[key] = storing_pipeline(self._device, code, formats)
        return self._pipelines[key]

    def _pipeline(
        self,
        formats: Sequence[str],
        depth_format: str | None = None,
        depth_compare: str = "less-equal",
        sample_count: int = 1,
        blend: Mapping[str, Any] | None = None,
    ) -> wgpu.GPURenderPipeline:
        key = repr((*formats, depth_format, depth_compare, sample_count, blend))
        if key in self._pipelines:
            return self._pipelines[key]

        for format in formats:
            check_color_format(format)
        checks.choice("depth_compare", depth_compare, list(wgpu.CompareFunction))
        depth_stencil = None
        if depth_format is not None:
            depth_stencil = {
                "format": checks.choice("depth_format", depth_format, _DEPTH_FORMATS),
                "depth_write_enabled": False,
                "depth_compare": depth_compare,
            }
        samples = checks.integer("sample_count", sample_count, 1, 16)
        code = self._function.render(
            "kinds/draw.wgsl",
            depth=0.0 if depth_compare.startswith("greater") else 1.0,
            decode_srgb=[self._color_space == "srgb" and f.endswith("-srgb") for f in formats],
        )
        module = self._device.create_shader_module(code=code)
        targets = [{"format": format, "blend": _checked_blend(blend)} for format in formats]
        with as_argument_error(f"to draw into {', '.join(formats)}"):
            self._pipelines[key] = self._device.create_render_pipeline(
                layout="auto",
                vertex={"module": module},
                fragment={"module": module, "targets": targets},
                depth_stencil=depth_stencil,
                multisample={"count": samples},
            )
        return self._pipelines[key]


def frame_scorer(drawable: Drawable, terms: Checkpoint[Model]) -> Callable[..., Metrics]:
    """Scores against a source's frame. The checkpoint says which pixels count."""
    device, signature = drawable._device, drawable._signature
    scorer = Scorer(device, drawable._function, terms.alpha)

    def score(frame: wgpu.GPUTexture, parameter: Parameter, inputs: Inputs = None) -> Metrics:
        views = SourceViews([frame.create_view(), *input_views(device, signature, inputs)])
        return scorer.score(
            views, parameter, terms.holdout, terms.size, drawable._weight_bindings()
        )

    return score


def check_color_format(format: str) -> None:
    if format not in list(wgpu.TextureFormat) or format.endswith("int"):
        raise ArgumentError(
            f"Cannot draw into the format {format!r}; use a float or unorm colour format, "
            "such as rgba16float or bgra8unorm."
        )


def view_format(view: wgpu.GPUTextureView, stated: str | None) -> str:
    own = str(view.texture.format)
    plain = own.removesuffix("-srgb")
    return own if stated is None else checks.choice("format", stated, (plain, plain + "-srgb"))


def _checked_blend(blend: Mapping[str, Any] | None) -> dict[str, dict[str, str]] | None:
    if blend is None:
        return None
    choices = {
        "src_factor": list(wgpu.BlendFactor),
        "dst_factor": list(wgpu.BlendFactor),
        "operation": list(wgpu.BlendOperation),
    }
    if not isinstance(blend, Mapping) or set(blend) != {"color", "alpha"}:
        raise ArgumentError(f"blend must be a wgpu blend state, with color and alpha: {blend!r}.")
    checked: dict[str, dict[str, str]] = {}
    for part, component in blend.items():
        checks.instance(f"blend's {part}", component, Mapping)
        checked[part] = {}
        for key, value in component.items():
            allowed = choices[checks.choice(f"A key of blend's {part}", key, choices)]
            checked[part][key] = checks.choice(f"blend's {part} {key}", value, allowed)
    return checked
