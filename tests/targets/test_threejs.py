"""The three.js modules, in both of its renderers."""

import base64
import json
from dataclasses import replace

import imageio.v3 as imageio
import numpy as np
import pytest

from learned_shader import LearnedFilter
from learned_shader.conv.pictures import filtered
from learned_shader.media.images import converted, to_bytes
from learned_shader.targets.writer import export

from hosted import (
    NAMES,
    SIZE,
    assert_alike,
    cases,
    expected,
    from_url,
    modest_filter,
    sample_picture,
)
from maps import random_material
from support import expected_image, textures_of

SCENE = """
    const scene = new THREE.Scene(), flat = new THREE.OrthographicCamera(-1, 1, 1, -1, -1, 1);
    const show = (material) => scene.add(new THREE.Mesh(new THREE.PlaneGeometry(2, 2), material));
    const camera = isSky ? new THREE.PerspectiveCamera(90, width / height) : flat;
    if (isSky) camera.position.set(5, 6, 7);
"""
WEBGL = f"""async ([width, height, uniforms, isSky]) => {{
    const [THREE, module] = [await import("three"), await import("/a.js")];{SCENE}
    const material = module.createMaterial(uniforms), renderer = new THREE.WebGLRenderer();
    if (isSky) scene.add(module.createSky(uniforms));
    else show(material);
    renderer.setSize(width, height);
    renderer.render(scene, camera);
    return renderer.domElement.toDataURL();
}}"""
# `making` gives the node. A headless browser shows no WebGPU canvas, so it is drawn into a target.
NODES = f"""async ([width, height, uniforms, isSky, forceWebGL, making]) => {{
    const [THREE, TSL] = [await import("three"), await import("three/tsl")];{SCENE}
    const node = await eval(making), renderer = new THREE.WebGPURenderer({{ forceWebGL }});
    await renderer.init();
    if (Boolean(renderer.backend.isWebGPUBackend) === forceWebGL) throw Error("the wrong back end");
    if (isSky) scene.backgroundNode = node;
    else show(Object.assign(new THREE.MeshBasicNodeMaterial(), {{ colorNode: node }}));
    const target = new THREE.RenderTarget(width, height, {{ colorSpace: THREE.SRGBColorSpace }});
    renderer.setRenderTarget(target);
    renderer.render(scene, camera);
    const bytes = await renderer.readRenderTargetPixelsAsync(target, 0, 0, width, height);
    renderer.dispose();
    return btoa(Array.from(bytes, (each) => String.fromCharCode(each)).join(""));
}}"""
MODULES_NODE = "import('/a.js').then((module) => module.createNode(uniforms))"
COMPOSER = """async ([width, height, scale, isAfterOutput]) => {
    const [THREE, { LearnedPass }] = [await import("three"), await import("/a.js")];
    const { EffectComposer } = await import("three/addons/postprocessing/EffectComposer.js");
    const { RenderPass } = await import("three/addons/postprocessing/RenderPass.js");
    const { OutputPass } = await import("three/addons/postprocessing/OutputPass.js");
    const scene = new THREE.Scene(), renderer = new THREE.WebGLRenderer();
    scene.background = await new THREE.TextureLoader().loadAsync("/given.png");
    scene.background.colorSpace = THREE.SRGBColorSpace;
    renderer.setSize(scale * width, scale * height);
    const composer = new EffectComposer(renderer);
    composer.addPass(new RenderPass(scene, new THREE.Camera()));
    if (isAfterOutput) composer.addPass(new OutputPass());
    new LearnedPass(isAfterOutput ? { colorSpace: THREE.SRGBColorSpace } : {}).addTo(composer);
    if (scale === 1 && !isAfterOutput) composer.addPass(new OutputPass());
    composer.render();
    return renderer.domElement.toDataURL();
}"""


def from_node(page, making, uniforms=None, is_sky=False, in_webgl=False):
    data = page.evaluate(NODES, [*SIZE, uniforms, is_sky, in_webgl, making])
    pixels = np.frombuffer(base64.b64decode(data), np.uint8).reshape(*SIZE[::-1], 4)
    return pixels[::-1] if in_webgl else pixels


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.slow
@pytest.mark.screenshot
def test_the_material_in_webgl(device, site, tmp_path, name):
    export(cases()[name].saved, tmp_path / "a.js")
    found = from_url(site("module").evaluate(WEBGL, [*SIZE, cases()[name].uniforms, name == "sky"]))
    assert_alike(found, expected(device, name), "threejs" if name == "atmosphere" else None)


@pytest.mark.parametrize(
    ("name", "in_webgl"), [*((name, False) for name in NAMES), ("packed", True)]
)
@pytest.mark.slow
def test_the_node_in_webgpu(device, site, tmp_path, name, in_webgl):
    export(cases()[name].saved, tmp_path / "a.js")
    found = from_node(site("webgpu"), MODULES_NODE, cases()[name].uniforms, name == "sky", in_webgl)
    assert_alike(found, expected(device, name))


@pytest.mark.slow
def test_the_function_can_be_called_from_other_nodes(device, site, tmp_path):
    export(cases()["function"].saved, tmp_path / "a.js")
    making = """import('/a.js').then((module) => module.createFunction()).then((shade) => shade(
        TSL.uv().x.mul(1.2), TSL.vec3(TSL.uv().y, 2, 1.5),
        TSL.int(2), TSL.bool(true), TSL.vec3(3, 0, -4),
    ).add(2).div(8))"""
    assert_alike(from_node(site("webgpu"), making), expected(device, "function"))


@pytest.mark.slow
def test_wgslfn_takes_a_plain_export_as_it_is(site, nebula, tmp_path):
    export(nebula, tmp_path / "a.wgsl")
    making = """fetch('/a.wgsl').then((file) => file.text()).then((code) => TSL.wgslFn(code)(
        { xy: TSL.uv().mul(TSL.vec2(2, -2)).add(TSL.vec2(-1, 1)), parameter: TSL.float(0.5) }))"""
    wanted = to_bytes(expected_image(nebula.weights, 0.5, SIZE), "linear")
    assert_alike(from_node(site("webgpu"), making), wanted)


@pytest.mark.parametrize("name", ["grids", "packed"])
@pytest.mark.slow
def test_another_reader_finds_the_grids_in_their_ktx2_files(site, tmp_path, name):
    export(cases()[name].saved, tmp_path / "a.glsl")
    listed, page = json.loads((tmp_path / "a.glsl.json").read_text())["textures"], site("module")
    reading = """async (name) => {
        const ktx = await import("three/addons/libs/ktx-parse.module.js");
        const file = ktx.read(new Uint8Array(await (await fetch(name)).arrayBuffer()));
        const [{ samples, bytesPlane }] = file.dataFormatDescriptor;
        const formats = Object.keys(ktx).filter((key) => key.startsWith("VK_"));
        const format = formats.find((key) => ktx[key] === file.vkFormat);
        const size = [file.pixelWidth, file.pixelHeight, file.pixelDepth].filter(Boolean);
        return [format, size, samples.length, bytesPlane[0], [...file.levels[0].levelData]];
    }"""
    for entry, texture in zip(listed, textures_of(cases()[name].saved), strict=True):
        format, size, channels, each, data = page.evaluate(reading, entry["file"])
        bits, kind = (8, "UNORM") if texture.is_bytes else (16, "SFLOAT")
        assert format == f"VK_FORMAT_{''.join(f'{c}{bits}' for c in 'RGBA'[:channels])}_{kind}"
        assert (size, each) == (entry["size"], texture.channels * bits // 8)
        assert bytes(data) == texture.data == (tmp_path / entry["bareFile"]).read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("latents", "wanted"),
    [("bc5", ["BC5_UNORM_BLOCK", 132, 16]), ("rgba4", ["R4G4B4A4_UNORM_PACK16", 1, 2])],
)
def test_another_reader_finds_a_material_s_levels(site, tmp_path, latents, wanted):
    saved = random_material(latents)
    export(saved, tmp_path / "a.glsl")
    reading = """async ([format, model, bytes]) => {
        const ktx = await import("three/addons/libs/ktx-parse.module.js");
        const response = await fetch("a.glsl.grid0.ktx2");
        const file = ktx.read(new Uint8Array(await response.arrayBuffer()));
        const [{ colorModel, bytesPlane }] = file.dataFormatDescriptor;
        const isNamed = file.vkFormat === ktx[`VK_FORMAT_${format}`] && bytesPlane[0] === bytes;
        return [isNamed, colorModel, file.levels.map((level) => [...level.levelData])];
    }"""
    is_named, model, levels = site("module").evaluate(reading, wanted)
    assert (is_named, model) == (True, wanted[1])
    assert list(map(bytes, levels)) == saved.format.program(saved, "f", "clamp").mipmaps[0].levels


@pytest.mark.parametrize(
    ("preset", "scale", "color_space", "is_after_output"),
    [
        ("tiny", 1, "srgb", False),
        ("tiny", 1, "linear", True),
        ("luma", 2, "srgb", True),
        ("tiny", 2, "linear", False),
    ],
)
@pytest.mark.slow
def test_a_filter_is_a_post_processing_pass(
    device, site, tmp_path, preset, scale, color_space, is_after_output
):
    saved, given = modest_filter(preset, scale), sample_picture()
    saved = replace(saved, model=saved.model.between(color_space, color_space))
    export(saved, tmp_path / "a.js")
    imageio.imwrite(tmp_path / "given.png", to_bytes(given, "srgb"))
    found = from_url(
        site("module").evaluate(COMPOSER, [*given.shape[1::-1], scale, is_after_output])
    )
    wanted = filtered(device, LearnedFilter(device, saved), converted(given, "srgb", color_space))
    assert_alike(found, to_bytes(wanted, color_space))
