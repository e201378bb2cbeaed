"""Learn frames that NumPy computes, with no window; then load the checkpoint and check it.

python examples/headless.py out/glow
"""

import sys

import numpy as np
import wgpu

from learned_shader import LearnedShader, Trainer

WIDTH, HEIGHT = 192, 108
FRAMES, STEPS_PER_FRAME = 64, 40


def glow(angle: float) -> np.ndarray:
    """The source: a lamp that swings through `angle` degrees. Row 0 is the top."""
    y, x = np.mgrid[-1 : 1 : HEIGHT * 1j, -1 : 1 : WIDTH * 1j]
    swing = np.radians(angle)
    distance = np.hypot(1.8 * x - 1.4 * np.sin(swing), y + 1 - 1.4 * np.cos(swing))
    rgb = np.exp(-(distance[..., None] ** 2) * [1.5, 4.0, 10.0])
    return np.dstack([rgb, np.ones_like(x)]).astype(np.float32)


directory = sys.argv[1] if len(sys.argv) > 1 else "out/glow"
device = wgpu.gpu.request_adapter_sync(power_preference="high-performance").request_device_sync()
usage = "TEXTURE_BINDING|RENDER_ATTACHMENT|COPY_DST|COPY_SRC"
texture = device.create_texture(size=(WIDTH, HEIGHT, 1), format="rgba32float", usage=usage)
whole, layout = {"texture": texture}, {"bytes_per_row": 16 * WIDTH}

# Knowing the length of the run lets the learning rate decay, which fits better.
with Trainer(device, parameter_range=(-40, 40), total_steps=FRAMES * STEPS_PER_FRAME) as trainer:
    # In a shuffled order, the whole range is in the replay pool while the rate is still high.
    for angle in np.random.default_rng(0).permutation(np.linspace(-40, 40, FRAMES)):
        device.queue.write_texture(whole, glow(angle), layout, texture.size)
        encoder = device.create_command_encoder()
        trainer.train(encoder, texture, angle, iterations=STEPS_PER_FRAME)
        device.queue.submit([encoder.finish()])
    trainer.save(directory, fixed_state="a lamp of fixed colour and length", overwrite=True)

with LearnedShader.load(device, directory) as shader:
    encoder = device.create_command_encoder()
    shader.evaluate(encoder, texture, 25)
    device.queue.submit([encoder.finish()])
learned = np.frombuffer(device.queue.read_texture(whole, layout, texture.size), np.float32)
error = learned.reshape(HEIGHT, WIDTH, 4)[..., :3] - glow(25)[..., :3]
print(f"Saved {directory}. At an unseen angle: {-10 * np.log10(np.mean(error**2)):.1f} dB")
