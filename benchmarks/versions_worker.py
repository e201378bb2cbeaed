"""One side of versions.py. It lists its jobs, and then does each one that it is sent."""

import sys
from functools import partial

import numpy as np
import wgpu

from learned_shader import FilterTrainer, Trainer

summary, *features = sys.argv[1:]
adapter = next(each for each in wgpu.gpu.enumerate_adapters_sync() if each.summary == summary)
device = adapter.request_device_sync(required_features=features)
fence = device.create_buffer(size=4, usage="COPY_SRC")


def picture(width, height):
    y, x = np.mgrid[:height, :width] / width
    waves = 0.5 + 0.4 * np.sin(np.stack([9 * x, 14 * y, 20 * x * y], -1))
    pixels = np.dstack([waves, np.ones_like(x)]).astype(np.float32)
    size, usage = (width, height, 1), "TEXTURE_BINDING|COPY_DST|RENDER_ATTACHMENT"
    texture = device.create_texture(size=size, format="rgba32float", usage=usage)
    device.queue.write_texture({"texture": texture}, pixels, {"bytes_per_row": 16 * width}, size)
    return texture


def finish(record, *arguments):
    encoder = device.create_command_encoder()
    record(encoder, *arguments)
    device.queue.submit([encoder.finish()])
    device.queue.read_buffer(fence)


half, whole, output = picture(480, 270), picture(960, 540), picture(960, 540)
jobs = {}
for model, batch_size, steps in [
    ("tiny", 256, 512),
    ("tiny", 1024, 256),
    ("tiny", 4096, 128),
    ("wide", 1024, 32),
    ("grid", 1024, 32),
    ("motion", 4096, 32),
]:
    trainer = Trainer(device, model=model, batch_size=batch_size)
    # A real run has samples from the whole range in its replay pool.
    for t in np.linspace(-1, 1, 64).tolist():
        finish(trainer.train, whole, t, 4)
    train = partial(finish, trainer.train, whole, 0.2, steps)
    jobs[f"Training {model}, batch {batch_size:,}"] = train
    jobs[f"Drawing {model}, live"] = partial(finish, trainer.evaluate, output, 0.2)
    jobs[f"Drawing {model}, frozen"] = partial(finish, trainer.freeze().evaluate, output, 0.2)
upscaler = FilterTrainer(device, scale=2)
jobs["Training an upscaler"] = train = partial(finish, upscaler.train, half, whole, 32)
train()
jobs["Drawing an upscaler, frozen"] = partial(finish, upscaler.freeze().evaluate, half, output)

print(";".join(jobs), flush=True)
for line in sys.stdin:
    jobs[line.strip()]()
    print(flush=True)
