"""How work is cut up for each kind of adapter."""

from __future__ import annotations

from dataclasses import dataclass, replace

import wgpu

# With the first of these optional features, llvmpipe can read and write rgba32float in one kernel.
WIDE_TEXELS = "texture-adapter-specific-format-features"
SUBGROUPS = "subgroup"
LONG_ATOMICS = ("shader-int64", "shader-int64-atomic-all-ops")
_STACK = 4096


@dataclass(frozen=True)
class Tuning:
    threads: int  # per workgroup of the gradient kernel
    samples: int  # that a workgroup holds at once, if its memory allows
    max_workgroups: int
    sample_groups_per_thread: int = 1  # a sample group is the four samples in a vec4
    registers: int = 96  # that a plan may fill in a thread. On a CPU the stack serves as well.
    adam_threads: int = 0  # that share a block, on llvmpipe; with none, each weight has its own
    largest_block: int = 32  # weights whose gradients a thread sums in registers
    most_samples: int = 0  # that a tile in a texture grows to, for large batches
    in_textures: bool = False  # the tables that kernels pass on; see wgsl/gpu/storage.wgsl
    scratch_in_textures: bool = False  # the tile and Adam's exchange, or else in workgroup memory
    uniform_cost: int = 1  # of reading one number in a pixel, in multiply-adds
    in_quads: bool = False  # see wgsl/mlp/live_quads.wgsl
    wide_texels: bool = False  # a texel that is read and written holds a vec4; needs WIDE_TEXELS
    lanes: int = 0  # that a subgroup has at least, if kernels may shuffle; needs SUBGROUPS
    long_atomics: bool = False  # one add serves two of a grid's channels; needs LONG_ATOMICS

    @property
    def shuffles(self) -> bool:
        """Whether Adam's workgroup is one subgroup of eight."""
        return self.lanes == self.adam_threads == 8

    @property
    def holds_inputs(self) -> bool:
        """Whether a thread has room for all of a layer's inputs."""
        return self.registers >= _STACK

    @property
    def texel(self) -> int:
        """The numbers in a texel that is read and written."""
        return 4 if self.wide_texels else 1

    @property
    def tile_format(self) -> str:
        return "rgba32float" if self.wide_texels else "r32float"


TUNINGS = {
    "discrete": Tuning(threads=128, samples=32, max_workgroups=128),
    "integrated": Tuning(threads=128, samples=32, max_workgroups=32),
    # wgpu clears workgroup memory in one statement, on one thread. Direct3D's FXC takes minutes to
    # compile that for a tile, and DXC seconds (gfx-rs/wgpu#7443), so there it is a texture.
    # Tables stay buffers. wgpu puts a barrier between two uses of a storage texture only if the
    # first was read-write (`transition_textures` in wgpu-hal's dx12/command.rs), as scratch's are.
    "direct3d": Tuning(threads=128, samples=32, max_workgroups=128, scratch_in_textures=True),
    # On a CPU, eight threads are one SIMD vector, so a barrier has nobody to wait for.
    "cpu": Tuning(threads=8, samples=32, max_workgroups=32, registers=_STACK, largest_block=64),
    "llvmpipe": Tuning(
        threads=8,
        samples=64,
        sample_groups_per_thread=2,
        max_workgroups=32,
        registers=_STACK,
        adam_threads=8,
        largest_block=128,
        most_samples=512,
        in_textures=True,
        scratch_in_textures=True,
        uniform_cost=8,
        in_quads=True,
    ),
}


def tuning_for(device: wgpu.GPUDevice) -> Tuning:
    if is_llvmpipe(device.adapter):
        usable = set(helpful_features(device.adapter)) & set(device.features)
        return replace(
            TUNINGS["llvmpipe"],
            wide_texels=WIDE_TEXELS in usable,
            lanes=8 * (SUBGROUPS in usable),
            long_atomics=usable.issuperset(LONG_ATOMICS),
        )
    if device.adapter.info["backend_type"] == "D3D12":
        return TUNINGS["direct3d"]
    kinds = {"CPU": "cpu", "DiscreteGPU": "discrete"}
    return TUNINGS[kinds.get(device.adapter.info["adapter_type"], "integrated")]


def helpful_features(adapter: wgpu.GPUAdapter) -> list[str]:
    """Optional features that make training faster on this adapter."""
    if not is_llvmpipe(adapter):
        return []
    # Its subgroup is a SIMD vector, whose width is in its name. With NEON that holds only four.
    has_eight_lanes = "256 bits" in adapter.info["device"]
    return [
        name
        for name in [WIDE_TEXELS, *LONG_ATOMICS] + ([SUBGROUPS] if has_eight_lanes else [])
        if name in adapter.features
    ]


def is_llvmpipe(adapter: wgpu.GPUAdapter) -> bool:
    """Mesa's software driver has this name under Vulkan (lavapipe) and OpenGL alike."""
    return "llvmpipe" in adapter.info["device"]
