"""A pytest plugin that lets the tests of one process share what is slow to make.

A command opens a device, compiles its kernels, and tries a user's shader in a child process. Here
it finds the first two ready, and tries the shader in place. Tests that run the command line as a
program share nothing, so they cover the usual way.
"""

import gc
import os
from functools import cache

import pytest
import wgpu
from wgpu.backends.wgpu_native import GPUAdapter, GPUDevice

from learned_shader.sources import probe


def pytest_configure():
    # Mesa's software drivers then compile a quarter sooner, and give the same bits.
    os.environ.setdefault("GALLIVM_PERF", "nopt")
    # What is shared lives long, and need not be searched for cycles so often.
    gc.set_threshold(50_000)


def share_devices(patch):
    request, devices = GPUAdapter.request_device_sync, {}

    def shared(adapter, **options):
        # The commands always list features. Tests that do not are asking for a device of their own.
        if "required_features" not in options:
            return request(adapter, **options)
        key = (adapter, repr(options))
        if key not in devices:
            devices[key] = request(adapter, **options)
        return devices[key]

    patch.setattr(GPUAdapter, "request_device_sync", shared)
    gpu = type(wgpu.gpu)
    patch.setattr(gpu, "enumerate_adapters_sync", cache(gpu.enumerate_adapters_sync))


def share_kernels(patch):
    """Keyed by the code itself, so a changed kernel is always compiled."""
    make_module, make_pipeline = GPUDevice.create_shader_module, GPUDevice.create_compute_pipeline

    @cache
    def pipeline(device, layout, module, entry_point):
        return make_pipeline(
            device, layout=layout, compute={"module": module, "entry_point": entry_point}
        )

    patch.setattr(GPUDevice, "create_shader_module", cache(make_module))
    patch.setattr(
        GPUDevice,
        "create_compute_pipeline",
        lambda device, layout, compute, label="": pipeline(device, layout, **compute),
    )


@pytest.fixture(scope="session", autouse=True)
def _shared():
    with pytest.MonkeyPatch.context() as patch:
        share_devices(patch)
        share_kernels(patch)
        yield


@pytest.fixture(autouse=True)
def _shaders_tried_in_place(request):
    with pytest.MonkeyPatch.context() as patch:
        if not request.node.get_closest_marker("dangerous_shader"):
            patch.setattr(probe, "_in_child", lambda trial, _: probe.try_out(trial))
        yield
