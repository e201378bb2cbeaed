import os
import sys
from types import SimpleNamespace

import pytest
import wgpu

from learned_shader import LearnedShaderError
from learned_shader.gpu.adapters import find_adapter, list_adapters
from learned_shader.gpu.tuning import TUNINGS, tuning_for


def adapter(name, kind, backend="Vulkan"):
    info = {"device": name, "adapter_type": kind, "backend_type": backend}
    return SimpleNamespace(info=info, features={"subgroup"})


MACHINE = [
    adapter("llvmpipe (LLVM 15)", "CPU"),
    adapter("Big 4070", "Unknown", "OpenGL"),
    adapter("Small 630", "IntegratedGPU"),
    adapter("Big 4070", "DiscreteGPU"),
    adapter("Basic Render Driver", "CPU", "D3D12"),
]


@pytest.mark.parametrize(
    ("wanted", "index"), [(None, 3), ("1", 2), ("630", 2), ("opengl", 1), ("LLVMpipe", 0)]
)
def test_choosing_an_adapter(monkeypatch, wanted, index):
    monkeypatch.setattr(wgpu.gpu, "enumerate_adapters_sync", lambda: MACHINE)
    assert find_adapter(wanted) is MACHINE[index]


def test_an_unknown_adapter_gets_the_list(monkeypatch):
    monkeypatch.setattr(wgpu.gpu, "enumerate_adapters_sync", lambda: MACHINE)
    with pytest.raises(LearnedShaderError, match=r"(?s)'9'.*0: Big 4070, DiscreteGPU"):
        find_adapter("9")


def test_each_kind_of_adapter_has_its_tuning():
    names = ["llvmpipe", "integrated", "integrated", "discrete", "direct3d"]
    chosen = [tuning_for(SimpleNamespace(adapter=item, features=set())) for item in MACHINE]
    assert chosen == [TUNINGS[name] for name in names]
    swiftshader = SimpleNamespace(adapter=adapter("SwiftShader", "CPU"), features=set())
    assert tuning_for(swiftshader) == TUNINGS["cpu"]


@pytest.mark.parametrize(("bits", "shuffles"), [(128, False), (256, True)])
def test_shuffles_need_a_subgroup_of_eight(bits, shuffles):
    own = adapter(f"llvmpipe (LLVM 15, {bits} bits)", "CPU")
    assert tuning_for(SimpleNamespace(adapter=own, features={"subgroup"})).shuffles == shuffles


@pytest.mark.skipif(sys.platform != "linux", reason="only Mesa on Linux needs one")
def test_the_runtime_directory_that_mesa_is_given_exists(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path / "missing"))
    list_adapters()
    assert os.path.isdir(os.environ["XDG_RUNTIME_DIR"])
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
    list_adapters()
    assert os.environ["XDG_RUNTIME_DIR"] == str(tmp_path)


@pytest.mark.skipif(sys.platform != "linux", reason="it is for Linux's scheduler")
@pytest.mark.parametrize(
    ("cores", "given", "used"), [(2, None, "4"), (2, "1", "1"), (8, None, None)]
)
def test_llvmpipe_gets_spare_threads_on_two_cores(monkeypatch, cores, given, used):
    environment = {"XDG_RUNTIME_DIR": "/"} | ({"LP_NUM_THREADS": given} if given else {})
    monkeypatch.setattr(os, "environ", environment)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(cores)))
    list_adapters()
    assert environment.get("LP_NUM_THREADS") == used
