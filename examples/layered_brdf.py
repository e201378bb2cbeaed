"""Learn a costly layered material from a G-buffer, and score it on a mesh and cameras it never saw.

python examples/layered_brdf.py out/brdf
"""

import sys
from pathlib import Path

import numpy as np
import wgpu
from PIL import Image

from learned_shader import Trainer

FRAMES, STEPS_PER_FRAME = 400, 16
SIZE, VERTICES = 192, 6 * 32 * 32
INPUTS = {"normal": 3, "view": 3, "light": 3, "roughness": 1}

device = wgpu.gpu.request_adapter_sync(power_preference="high-performance").request_device_sync()
module = device.create_shader_module(code=Path(__file__).with_suffix(".wgsl").read_text("utf-8"))


def texture(format: str = "rgba16float") -> wgpu.GPUTexture:
    usage = "RENDER_ATTACHMENT|TEXTURE_BINDING|COPY_SRC"
    return device.create_texture(size=(SIZE, SIZE, 1), format=format, usage=usage)


def pipeline(vertex: str, fragment: str, targets: int, **more) -> wgpu.GPURenderPipeline:
    formats = [{"format": "rgba16float"}] * targets
    return device.create_render_pipeline(
        layout="auto",
        vertex={"module": module, "entry_point": vertex},
        fragment={"module": module, "entry_point": fragment, "targets": formats},
        **more,
    )


def draw(encoder, pipeline, resources, targets, counts, **more) -> None:
    clear = {"load_op": "clear", "store_op": "store"}
    attachments = [{"view": target.create_view(), **clear} for target in targets]
    entries = [{"binding": binding, "resource": item} for binding, item in resources]
    group = device.create_bind_group(layout=pipeline.get_bind_group_layout(0), entries=entries)
    render_pass = encoder.begin_render_pass(color_attachments=attachments, **more)
    render_pass.set_pipeline(pipeline)
    render_pass.set_bind_group(0, group)
    render_pass.draw(*counts)
    render_pass.end()


g_buffer = {name: texture() for name in INPUTS}
shaded, learned, depth = texture(), texture(), texture("depth32float")
depth_test = {"format": depth.format, "depth_write_enabled": True, "depth_compare": "less"}
meshes = {
    name: pipeline(name, "geometry", 4, depth_stencil=depth_test) for name in ("balls", "ring")
}
shading = pipeline("everywhere", "shade", 1)


def render(encoder, mesh: str, tilt: float = 0.0, lamp=(0, 0, 0), seed: float = 0.0) -> None:
    """Fills the G-buffer, and shades it the costly way."""
    c, s = np.cos(tilt), np.sin(tilt)
    columns = [(1, 0, 0, 0), (0, c, s, 0), (0, -s, c, 0), (0, 0, -4.2, 1), (*lamp, seed)]
    frame = device.create_buffer_with_data(data=np.array(columns, np.float32), usage="UNIFORM")
    cleared = {"depth_clear_value": 1.0, "depth_load_op": "clear", "depth_store_op": "store"}
    counts = (VERTICES, 36 if mesh == "balls" else 1)
    with_depth = {"depth_stencil_attachment": {"view": depth.create_view(), **cleared}}
    draw(encoder, meshes[mesh], [(0, frame)], g_buffer.values(), counts, **with_depth)
    views = [item.create_view() for item in g_buffer.values()]
    draw(encoder, shading, enumerate(views, 1), [shaded], (3,))


def tone_mapped(image: wgpu.GPUTexture) -> np.ndarray:
    data = device.queue.read_texture({"texture": image}, {"bytes_per_row": 8 * SIZE}, image.size)
    pixels = np.frombuffer(data, np.float16).reshape(SIZE, SIZE, 4).astype(float).clip(0)
    pixels[..., :3] = (pixels[..., :3] / (1 + pixels[..., :3])) ** (1 / 2.2)
    return pixels


directory = sys.argv[1] if len(sys.argv) > 1 else "out/brdf"
model = {
    "inputs": INPUTS,
    "hidden": [32, 32, 32],
    "activation": "sine",
    "bands": 0,
    "transform": "log",
}
# The material has no parameter: all that varies is in the G-buffer.
with Trainer(
    device, model=model, parameter_range=None, batch_size=1024, total_steps=FRAMES * STEPS_PER_FRAME
) as trainer:
    for number in range(FRAMES):
        encoder = device.create_command_encoder()
        render(encoder, "balls", seed=0.137 * number)
        trainer.train(encoder, shaded, (), STEPS_PER_FRAME, inputs=g_buffer)
        device.queue.submit([encoder.finish()])
    trainer.save(directory, fixed_state="the layers' colours and thickness", overwrite=True)
    shader = trainer.freeze()

pictures, errors = [], []
for tilt, lamp in ((0.5, (3, 4, 0)), (1.0, (-4, 1, -2)), (-0.8, (1, -2, 1))):
    encoder = device.create_command_encoder()
    render(encoder, "ring", tilt, lamp)
    shader.evaluate(encoder, learned, (), inputs=g_buffer)
    device.queue.submit([encoder.finish()])
    wanted, got = tone_mapped(shaded), tone_mapped(learned)
    covered = wanted[..., 3] == 1
    errors.append((got - wanted)[covered, :3])
    pictures.append(np.vstack([wanted[..., :3], got[..., :3] * covered[..., None]]))

Image.fromarray(np.uint8(255 * np.hstack(pictures))).save(f"{directory}/both.png")
psnr = -10 * np.log10(np.mean(np.concatenate(errors) ** 2))
print(f"Saved {directory}. On the unseen ring, tone-mapped: {psnr:.1f} dB")
