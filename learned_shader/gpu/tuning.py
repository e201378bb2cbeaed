"""How work is cut up for each kind of adapter."""

from __future__ import annotations

from dataclasses import dataclass

import wgpu


@dataclass(frozen=True)
class Tuning:
    threads: int  # per workgroup of the gradient kernel
    samples: int  # that a workgroup holds at once
    quads_per_thread: int  # a quad is four samples
    max_workgroups: int  # each one adds a row of partial gradients for Adam to sum
    in_textures: bool = False  # see wgsl/table.wgsl


TUNINGS = {
    "discrete": Tuning(threads=64, samples=32, quads_per_thread=1, max_workgroups=128),
    "integrated": Tuning(threads=64, samples=32, quads_per_thread=1, max_workgroups=32),
    # On a CPU, eight threads are one SIMD vector, so a barrier has nobody to wait for.
    "cpu": Tuning(threads=8, samples=32, quads_per_thread=1, max_workgroups=32),
    "llvmpipe": Tuning(
        threads=8, samples=64, quads_per_thread=2, max_workgroups=32, in_textures=True
    ),
}


def tuning_for(device: wgpu.GPUDevice) -> Tuning:
    info = device.adapter.info
    if "llvmpipe" in info["device"]:
        return TUNINGS["llvmpipe"]
    kinds = {"CPU": "cpu", "DiscreteGPU": "discrete"}
    return TUNINGS[kinds.get(info["adapter_type"], "integrated")]
