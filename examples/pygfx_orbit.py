"""Learn a pygfx scene on pygfx's own device, with the camera's orbit as the parameter.

pip install pygfx
python examples/pygfx_orbit.py out/orbit
"""

import sys

import numpy as np
import pygfx as gfx
from PIL import Image
from rendercanvas.offscreen import RenderCanvas

from learned_shader import Trainer

SIZE, FRAMES, STEPS_PER_FRAME = (192, 108), 64, 50

scene = gfx.Scene()
scene.add(gfx.Background.from_color("#203040", "#607890"), gfx.AmbientLight(intensity=0.4))
for color, x, radius in (("#c86848", -0.9, 0.8), ("#68a890", 1.0, 0.55)):
    ball = gfx.Mesh(gfx.sphere_geometry(radius), gfx.MeshPhongMaterial(color=color, shininess=8))
    ball.local.x = x
    scene.add(ball)
sun = gfx.DirectionalLight(intensity=2)
sun.local.position = (2, 3, 3)
scene.add(sun)
camera = gfx.PerspectiveCamera(40, SIZE[0] / SIZE[1])

canvas = RenderCanvas(size=SIZE)
renderer = gfx.WgpuRenderer(canvas)
device, context = renderer.device, canvas.get_context("wgpu")
# The trainer reads the canvas's own 8-bit sRGB texture, so that must allow it.
format = context.get_preferred_format(device.adapter)
context.configure(device=device, format=format, usage="RENDER_ATTACHMENT|TEXTURE_BINDING")


def render(degrees: float):
    angle = np.radians(degrees)
    camera.local.position = (4 * np.sin(angle), 1, 4 * np.cos(angle))
    camera.look_at((0, 0, 0))
    renderer.render(scene, camera)
    return context.get_current_texture()


def pixels(texture) -> np.ndarray:
    data = device.queue.read_texture(
        {"texture": texture}, {"bytes_per_row": 4 * SIZE[0]}, texture.size
    )
    return np.frombuffer(data, np.uint8).reshape(SIZE[1], SIZE[0], 4)


directory = sys.argv[1] if len(sys.argv) > 1 else "out/orbit"
# With color_space="srgb", errors count as the eye sees them.
with Trainer(
    device,
    parameter_range=(-45, 45),
    color_space="srgb",
    batch_size=512,
    total_steps=FRAMES * STEPS_PER_FRAME,
) as trainer:
    for degrees in np.random.default_rng(0).permutation(np.linspace(-45, 45, FRAMES)):
        texture = render(degrees)
        encoder = device.create_command_encoder()
        trainer.train(encoder, texture, degrees, iterations=STEPS_PER_FRAME)
        device.queue.submit([encoder.finish()])

    texture = render(20)
    score, source = trainer.metrics(texture, 20), pixels(texture)
    trainer.save(directory, fixed_state="two balls, one sun; camera 4 away", overwrite=True)
    encoder = device.create_command_encoder()
    trainer.evaluate(encoder, texture, 20)
    device.queue.submit([encoder.finish()])

Image.fromarray(np.hstack([source, pixels(texture)])).save(f"{directory}/both.png")
print(f"Saved {directory}. From an unseen angle: {score.psnr:.1f} dB")
