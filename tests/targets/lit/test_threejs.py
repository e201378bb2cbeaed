"""three.js lights a mesh with the export, and then with the maps in a standard material."""

import base64
from pathlib import Path

import numpy as np
import pytest

from learned_shader.targets.writer import export

from maps import WET, psnr, random_material

DRAW = Path(__file__).with_name("drawing.js").read_text()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("backend", "has_format"),
    [("WebGLRenderer", True), ("WebGLRenderer", False), ("WebGPU", True), ("WebGL", True)],
)
@pytest.mark.usefixtures("originals")
def test_it_is_lit_as_its_maps_are(site, rock, tmp_path, backend, has_format):
    export(rock, tmp_path / "a.js")
    other = random_material(roles=("color", "opacity", "height"), uniforms=(WET,))
    export(other, tmp_path / "b.js", name="other")
    page = site("module" if backend == "WebGLRenderer" else "webgpu")
    texts, is_native = page.evaluate(DRAW, [backend, has_format])
    assert is_native == (has_format if rock.model.block_codec else backend != "WebGPU")
    pictures = [np.frombuffer(base64.b64decode(each), np.uint8) / 255 for each in texts]
    *shots, dry, wet = (each.reshape(-1, 4)[:, :3] for each in pictures)
    for learned, maps, wrong in np.split(np.array(shots), 3):
        assert psnr(learned, maps) > max(36, psnr(learned, wrong) + 2)
    assert psnr(dry, wet) < 45
