"""Finds adapters and opens a device, for the commands. Library users bring their own."""

from __future__ import annotations

import atexit
import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from functools import cache

import wgpu

from ..base.errors import ArgumentError, LearnedShaderError
from .tuning import helpful_features

NO_ADAPTER = (
    "No GPU adapter was found. Install your GPU's driver, or a software one: on Debian and Ubuntu "
    "`sudo apt install mesa-vulkan-drivers`, on Fedora `sudo dnf install mesa-vulkan-drivers`, "
    "on Arch `sudo pacman -S vulkan-swrast`."
)

# A shader's buffers are then filtered by the sampler, as where it was written, and not in code.
FLOAT32_FILTERING = "float32-filterable"
DXC_VARIABLE = "LEARNED_SHADER_DXC"

_PREFERENCE = {"DiscreteGPU": 0, "IntegratedGPU": 1, "CPU": 3}
# Once one of a process's OpenGL devices is dropped, the others draw nothing. So these never are.
_OPENGL_DEVICES: dict[tuple[str, ...], wgpu.GPUDevice] = {}


def list_adapters() -> list[wgpu.GPUAdapter]:
    """Every adapter, the most promising first."""
    if sys.platform == "linux":
        if not os.path.isdir(os.environ.get("XDG_RUNTIME_DIR", "")):
            os.environ["XDG_RUNTIME_DIR"] = _runtime_directory()
        # Between short dispatches, Linux tends to leave llvmpipe's two threads on one of two cores.
        if len(os.sched_getaffinity(0)) == 2:
            os.environ.setdefault("LP_NUM_THREADS", "4")
    if path := os.environ.get(DXC_VARIABLE):
        _select_dxc(path)
    return sorted(
        wgpu.gpu.enumerate_adapters_sync(),
        key=lambda adapter: (
            _PREFERENCE.get(adapter.info["adapter_type"], 2),
            adapter.info["backend_type"] == "OpenGL",
        ),
    )


def compiles_with_fxc(adapter: wgpu.GPUAdapter) -> bool:
    return adapter.info["backend_type"] == "D3D12" and not os.environ.get(DXC_VARIABLE)


def _runtime_directory() -> str:
    """Without one, Mesa's search for a Wayland display prints errors that mean nothing here. Some
    builds of lavapipe keep their memory in it, and crash if it does not exist."""
    if os.path.isdir(usual := f"/run/user/{os.getuid()}"):
        return usual
    own = tempfile.mkdtemp(prefix="learned-shader-")
    atexit.register(shutil.rmtree, own, ignore_errors=True)
    return own


@cache
def _select_dxc(path: str) -> None:
    from wgpu.backends.wgpu_native.extras import set_instance_extras

    # wgpu would abort, or leave Direct3D out with no word.
    if not os.path.isfile(path):
        raise LearnedShaderError(f"{DXC_VARIABLE} must name dxcompiler.dll, and {path} is no file.")
    # It refuses once a host has asked for an adapter, and then the host's choice stands.
    with suppress(RuntimeError):
        set_instance_extras(dx12_compiler="Dxc", dxc_path=os.path.abspath(path))


def describe(adapter: wgpu.GPUAdapter) -> str:
    info = adapter.info
    return f"{info['device']}, {info['adapter_type']}, {info['backend_type']}"


def find_adapter(wanted: str | None = None) -> wgpu.GPUAdapter:
    """`wanted` is a number from the list, or part of an adapter's description."""
    adapters = list_adapters()
    if not adapters:
        raise LearnedShaderError(NO_ADAPTER)
    if wanted is None:
        return adapters[0]
    for index, adapter in enumerate(adapters):
        # One or two digits are a place in the list; more are a card's model number.
        if len(wanted) <= 2 and wanted.isdecimal():
            if int(wanted) == index:
                return adapter
        elif wanted.casefold() in describe(adapter).casefold():
            return adapter
    listing = "".join(f"\n  {index}: {describe(item)}" for index, item in enumerate(adapters))
    raise ArgumentError(f"No adapter matches {wanted!r}. These are available:{listing}")


def open_device(wanted: str | None = None, optional_features: Sequence[str] = ()) -> wgpu.GPUDevice:
    adapter = find_adapter(wanted)
    wished = (*optional_features, FLOAT32_FILTERING, "texture-compression-bc")
    features = [name for name in wished if name in adapter.features]
    if adapter.info["backend_type"] != "OpenGL":
        return _request(adapter, features)
    key = (describe(adapter), *features)
    if key not in _OPENGL_DEVICES:
        _OPENGL_DEVICES[key] = _request(adapter, features)
    return _OPENGL_DEVICES[key]


def _request(adapter: wgpu.GPUAdapter, features: list[str]) -> wgpu.GPUDevice:
    try:
        return adapter.request_device_sync(required_features=features + helpful_features(adapter))
    except RuntimeError as error:
        raise LearnedShaderError(
            f"The adapter {describe(adapter)} could not be opened: {error}. "
            "`learned-shader info` lists others for --adapter."
        ) from error
