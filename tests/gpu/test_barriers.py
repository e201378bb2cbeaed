"""On Direct3D 12, no pass may count on a barrier that wgpu leaves out.

All three kinds of storage access are one resource state there, so going from one to another is no
transition. wgpu-hal's `transition_textures` then adds a barrier only after a read-write use.
"""

import re
from collections import defaultdict
from itertools import pairwise

import numpy as np
import pytest
from wgpu.backends.wgpu_native import GPUCommandEncoder, GPUDevice

from learned_shader import Conv2d, FilterTrainer, GlobalMeanPool, LogisticHead, Sequential, Trainer
from learned_shader.gpu.tuning import TUNINGS

from support import halved, noise_image, upload, use_tuning

DECLARATION = re.compile(r"@group\((\d+)\) @binding\((\d+)\)\s+var \w+: texture_(\w+)<([^>]*)>")


class Watched:
    """A pass, which notes how each draw or dispatch uses each texture, and runs none of them."""

    def __init__(self, real, uses):
        self._real, self._uses, self._groups = real, uses, {}

    def __getattr__(self, name):
        return getattr(self._real, name)

    def set_pipeline(self, pipeline):
        self._code = pipeline.code

    def set_bind_group(self, index, group):
        self._groups[index] = group.resources

    def draw(self, *_):
        for group, binding, kind, arguments in DECLARATION.findall(self._code):
            if view := self._groups.get(int(group), {}).get(int(binding)):
                access = arguments.split()[-1] if kind.startswith("storage") else "sampled"
                self._uses[view.texture].append(access)

    dispatch_workgroups = draw


@pytest.fixture
def uses(monkeypatch):
    """For each texture, its accesses in the order in which they were recorded."""
    found = defaultdict(list)

    def label(method, name, value_of):
        real = getattr(GPUDevice, method)

        def labelled(device, **options):
            made = real(device, **options)
            setattr(made, name, value_of(options))
            return made

        monkeypatch.setattr(GPUDevice, method, labelled)

    label("create_shader_module", "code", lambda given: given["code"])
    label("create_compute_pipeline", "code", lambda given: given["compute"]["module"].code)
    label("create_render_pipeline", "code", lambda given: given["fragment"]["module"].code)
    label(
        "create_bind_group",
        "resources",
        lambda given: {entry["binding"]: entry["resource"] for entry in given["entries"]},
    )
    for method in ("begin_compute_pass", "begin_render_pass"):
        real = getattr(GPUCommandEncoder, method)
        monkeypatch.setattr(
            GPUCommandEncoder,
            method,
            lambda encoder, real=real, **options: Watched(real(encoder, **options), found),
        )
    return found


def races(uses):
    unguarded = {"write": ("read", "write", "read_write"), "read": ("write", "read_write")}
    steps = (step for accesses in uses.values() for step in pairwise(accesses))
    return {(first, second) for first, second in steps if second in unguarded.get(first, ())}


def output(device, size, compute):
    usage = "STORAGE_BINDING" if compute else "RENDER_ATTACHMENT"
    return device.create_texture(size=(*size, 1), format="rgba16float", usage=usage)


def network(device, **options):
    frame, encoder = upload(device, noise_image(16, 8)), device.create_command_encoder()
    with Trainer(device, **options) as trainer:
        for compute in (False, True):
            trainer.train(encoder, frame, 0.0, 2)
            trainer.evaluate(encoder, output(device, (16, 8), compute), 0.0)


def upscaler(device):
    image, encoder = noise_image(64, 48), device.create_command_encoder()
    half, full = upload(device, halved(image)), upload(device, image)
    with FilterTrainer(device, scale=2) as trainer:
        for compute in (False, True):
            trainer.train(encoder, half, full, 2)
            trainer.evaluate(encoder, half, output(device, (64, 48), compute))


def layers(device):
    values, first = np.ones((3, 1, 8, 8)), Conv2d(device, 1, 2, 3, activation="relu")
    first.backward(first.forward(values))
    Sequential(first, GlobalMeanPool(device), LogisticHead(device, 2)).train(values, np.ones(3))


WORK = {
    "tiny": network,
    "classic": lambda device: network(device, recipe="classic"),
    "grid": lambda device: network(device, model="grid"),
    "motion": lambda device: network(device, model="motion"),
    "filter": upscaler,
    "layers": layers,
}


def tune(monkeypatch, name):
    use_tuning(monkeypatch, name)
    monkeypatch.setattr("learned_shader.conv.runner.tuning_for", lambda _: TUNINGS[name])


@pytest.mark.parametrize("work", WORK)
def test_no_pass_needs_a_barrier_that_direct3d_is_not_given(device, monkeypatch, uses, work):
    tune(monkeypatch, "direct3d")
    WORK[work](device)
    assert any("read_write" in accesses for accesses in uses.values())
    assert races(uses) == set()


def test_tables_in_textures_would_race_there(device, monkeypatch, uses):
    tune(monkeypatch, "llvmpipe")
    upscaler(device)
    assert ("write", "read") in races(uses)
