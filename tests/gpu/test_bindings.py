import cffi.cparser
import pytest
from wgpu.backends.wgpu_native import ffi

from learned_shader.gpu.bindings import shorten_type_lookups


@pytest.mark.parametrize(
    "name", ["WGPULimits *", "WGPUColor[]", "uint32_t[3]", "void(WGPUStringView, size_t, void*)"]
)
def test_a_type_is_the_same_from_far_less_text(monkeypatch, name):
    shorten_type_lookups()
    pycparser, lengths = cffi.cparser._get_parser(), []

    def parse(text):
        lengths.append(len(text))
        return type(pycparser).parse(pycparser, text)

    monkeypatch.setattr(pycparser, "parse", parse)
    quick = ffi._parser.parse_type(name)
    monkeypatch.delitem(vars(ffi._parser), "_parse")
    assert ffi._parser.parse_type(name) == quick
    assert lengths[0] < lengths[1] / 20
