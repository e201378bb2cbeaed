"""Trainers that are made while their host goes on."""

import sys
import threading

import pytest
from wgpu.backends.wgpu_native import GPUDevice

from learned_shader import FilterTrainer, LearnedShaderError, Trainer
from learned_shader.gpu.offscreen import submit

from support import drawn, gradient_image, state_bytes, train, upload

OPTIONS = {"model": {"hidden": [16]}, "batch_size": 64, "seed": 7}


def test_the_host_goes_on_and_gets_the_constructors_bytes(device, trainer, frame, monkeypatch):
    create, may_compile = GPUDevice.create_compute_pipeline, threading.Event()

    def slowly(*given, **keys):
        assert may_compile.wait(60)
        return create(*given, **keys)

    interval = sys.getswitchinterval()
    monkeypatch.setattr(GPUDevice, "create_compute_pipeline", slowly)
    pending = Trainer.prepare(device, formats=["rgba32float", "bgra8unorm-srgb"], **OPTIONS)
    train(device, trainer, frame)
    assert trainer.loss > 0
    assert not pending.done()
    may_compile.set()

    results = []
    for each in (pending.result(120), Trainer(device, **OPTIONS)):
        pipelines = set(each._pipelines)
        train(device, each, frame, 0.5, 20)
        results.append((state_bytes(each), drawn(device, each).tobytes()))
        assert (set(each._pipelines) == pipelines) == (each is pending.result())
    assert results[0] == results[1]
    assert sys.getswitchinterval() == interval


def test_errors_name_their_cause(device):
    with pytest.raises(LearnedShaderError, match="batch_size"):
        Trainer.prepare(device, batch_size=1).result(60)
    for formats in ("rgba16float", [], ["rgba8uint"]):
        with pytest.raises(LearnedShaderError, match="format"):
            Trainer.prepare(device, formats=formats)


@pytest.mark.slow
def test_a_filter_on_every_back_end(backend_device):
    device, results = backend_device, []
    given, target = (upload(device, gradient_image(n * 40, n * 24)) for n in (1, 2))
    for each in (
        FilterTrainer.prepare(device, scale=2).result(120),
        FilterTrainer(device, scale=2),
    ):
        submit(device, lambda encoder, each=each: each.train(encoder, given, target))
        results.append(state_bytes(each))
    assert results[0] == results[1]
