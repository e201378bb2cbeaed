"""The drawing half of both `Trainer` and `LearnedShader`."""

from __future__ import annotations

import struct
from collections.abc import Mapping, Sequence
from typing import Any, Self

import wgpu

from .. import checks
from ..errors import ArgumentError, LearnedShaderError
from ..gpu.templates import bind_group, render, uniform_buffer
from ..gpu.textures import (
    Texture,
    as_argument_error,
    begin_drawing,
    check_encoder,
    check_owner,
    output_view,
)
from ..gpu.timing import PassTimer
from ..parameter import ParameterRange

_DEPTH_FORMATS = [name for name in wgpu.TextureFormat if name.startswith("depth")]


class Drawable:
    """A network on a device, with a pipeline for each kind of target it has been drawn into."""

    def __init__(
        self,
        device: wgpu.GPUDevice,
        network: str,
        parameter_range: ParameterRange,
        color_space: str,
    ) -> None:
        checks.instance("device", device, wgpu.GPUDevice)
        self._device = device
        self._network = network
        self._range = parameter_range
        self._color_space = color_space
        self._timer = PassTimer(device)
        self._pipelines: dict[str, wgpu.GPURenderPipeline] = {}
        self._closed = False

    @property
    def parameter_range(self) -> tuple[float, float]:
        """The parameter values that the model covers, in the source's units."""
        return (self._range.low, self._range.high)

    @property
    def color_space(self) -> str:
        """What the model's numbers are: "linear" or "srgb"."""
        return self._color_space

    @property
    def timings(self) -> dict[str, float]:
        """`train_ms` and `evaluate_ms` of the latest calls; empty without "timestamp-query"."""
        self._check_open()
        return self._timer.milliseconds()

    def evaluate(
        self,
        encoder: wgpu.GPUCommandEncoder,
        output: Texture,
        parameter: float,
        *,
        format: str | None = None,
        out_of_range: str | None = None,
    ) -> None:
        """Records a pass that fills `output` with the learned function.

        A parameter outside the range raises, unless `out_of_range` is "clamp", "wrap" or "mirror".
        `format` is needed only for a view whose format differs from its texture's.
        """
        self._check_open()
        check_encoder(self._device, encoder)
        view = output_view(self._device, output)
        t = self._range.to_t(parameter, out_of_range)
        own = view.texture.format
        if format is not None:
            checks.choice(
                "format",
                format,
                sorted({own, own.removesuffix("-srgb"), own.removesuffix("-srgb") + "-srgb"}),
            )
        pipeline = self._pipeline(format or own, sample_count=view.texture.sample_count)
        with self._timer.measure(encoder, "evaluate_ms") as timestamp_writes:
            render_pass = begin_drawing(encoder, view, timestamp_writes)
            self._record_draw(render_pass, pipeline, t)
            render_pass.end()

    def draw(
        self,
        render_pass: wgpu.GPURenderPassEncoder,
        parameter: float,
        *,
        format: str,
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
        t = self._range.to_t(parameter, out_of_range)
        pipeline = self._pipeline(format, depth_format, depth_compare, sample_count, blend)
        self._record_draw(render_pass, pipeline, t)

    def close(self) -> None:
        """Lets go of the GPU memory. Commands that are already recorded can still be submitted."""
        self._closed = True
        self._pipelines.clear()
        self._timer = PassTimer(self._device)

    def __enter__(self) -> Self:
        self._check_open()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _check_open(self) -> None:
        if self._closed:
            raise LearnedShaderError(f"This {type(self).__name__} is closed; make a new one.")

    def _weight_bindings(self) -> Sequence[Any]:
        """What the network's code expects in group 0, from binding 1 on."""
        return ()

    def _record_draw(
        self, render_pass: wgpu.GPURenderPassEncoder, pipeline: wgpu.GPURenderPipeline, t: float
    ) -> None:
        call = uniform_buffer(self._device, struct.pack("f12x", t))
        layout = pipeline.get_bind_group_layout(0)
        group = bind_group(self._device, layout, [call, *self._weight_bindings()])
        render_pass.set_pipeline(pipeline)
        render_pass.set_bind_group(0, group)
        render_pass.draw(3)

    def _pipeline(
        self,
        format: str,
        depth_format: str | None = None,
        depth_compare: str = "less-equal",
        sample_count: int = 1,
        blend: Mapping[str, Any] | None = None,
    ) -> wgpu.GPURenderPipeline:
        key = repr((format, depth_format, depth_compare, sample_count, blend))
        if key in self._pipelines:
            return self._pipelines[key]

        if format not in list(wgpu.TextureFormat) or format.endswith("int"):
            raise ArgumentError(
                f"Cannot draw into the format {format!r}; use a float or unorm colour format, "
                "such as rgba16float or bgra8unorm."
            )
        checks.choice("depth_compare", depth_compare, list(wgpu.CompareFunction))
        depth_stencil = None
        if depth_format is not None:
            depth_stencil = {
                "format": checks.choice("depth_format", depth_format, _DEPTH_FORMATS),
                "depth_write_enabled": False,
                "depth_compare": depth_compare,
            }
        samples = checks.integer("sample_count", sample_count, 1, 16)
        code = render(
            "draw.wgsl",
            network=self._network,
            depth=0.0 if depth_compare.startswith("greater") else 1.0,
            decode_srgb=self._color_space == "srgb" and format.endswith("-srgb"),
        )
        module = self._device.create_shader_module(code=code)
        target = {"format": format, "blend": _checked_blend(blend)}
        with as_argument_error(f"to draw into {format}"):
            self._pipelines[key] = self._device.create_render_pipeline(
                layout="auto",
                vertex={"module": module},
                fragment={"module": module, "targets": [target]},
                depth_stencil=depth_stencil,
                multisample={"count": samples},
            )
        return self._pipelines[key]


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
