"""One card's side of kernel_report.py. It builds the pipelines, and marks where each begins and
ends in what the compiler prints. With no card behind the driver, nothing that it submits runs."""

import ctypes
import sys
from functools import partial

import numpy as np
import wgpu
from wgpu.backends.wgpu_native import GPUDevice
from wgpu.backends.wgpu_native.extras import set_instance_extras

from learned_shader import FilterTrainer, Trainer
from learned_shader.checkpoint.checkpoint import Checkpoint
from learned_shader.conv.kind import KIND as FILTERS
from learned_shader.kinds.kind import kind_of
from learned_shader.mlp.budget import Budget
from learned_shader.mlp.description import PRESETS
from learned_shader.signature.signature import PICTURE

set_instance_extras(backends=["Vulkan"])
adapter = wgpu.gpu.request_adapter_sync()
device = adapter.request_device_sync(required_features=["shader-f16"])
doing = ""


def marked(create):
    def create_marked(self, **keys):
        print(f"<<< {doing} {keys.get('label', '')}".strip(), flush=True)
        pipeline = create(self, **keys)
        ctypes.CDLL(None).fflush(None)
        print("\n>>>", flush=True)
        return pipeline

    return create_marked


GPUDevice.create_compute_pipeline = marked(GPUDevice.create_compute_pipeline)
GPUDevice.create_render_pipeline = marked(GPUDevice.create_render_pipeline)


def frame(side):
    usage = "RENDER_ATTACHMENT|TEXTURE_BINDING"
    return device.create_texture(size=(side, side, 1), format="rgba16float", usage=usage)


def frozen(trainer, precision):
    """With random weights, so that the compiler can drop none."""
    model = trainer._options.model
    weights = np.random.default_rng(0).normal(0, 0.3, model.size).astype(np.float16)
    checkpoint = Checkpoint(model, weights)
    return kind_of(checkpoint).frozen(device, checkpoint, precision)


likeliest = Budget.of({}, PICTURE, {}).with_grids()
networks = {name: name for name in PRESETS} | {"auto": likeliest}
jobs = {
    name: (partial(Trainer, model=model, batch_size=4096, loss="display"), frame(16), 0.0)
    for name, model in networks.items()
}
for name in FILTERS.presets:
    jobs[f"filter {name}"] = (partial(FilterTrainer, model=name, scale=2), frame(8), frame(16))

for name in sys.argv[1:] or jobs:
    make, *arguments = jobs[name]
    doing = f"{name}:"
    trainer = make(device)
    drawables = {"live": trainer} | {each: frozen(trainer, each) for each in ("fp32", "fp16")}
    for how, drawable in drawables.items():
        doing = f"{name}: drawing, {how}"
        drawable.evaluate(device.create_command_encoder(), *arguments)
