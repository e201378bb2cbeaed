"""Tell horizontal from vertical structure in rendered 8x8 patches, with 23 parameters.

python examples/frame_classifier.py [PICTURE.png]
"""

import sys

import numpy as np
import wgpu
from PIL import Image

from learned_shader import Conv2d, GlobalMeanPool, LogisticHead, Sequential

SIDE, ACROSS = 8, 64  # a sheet is 64 x 64 patches
STEPS, BATCH = 600, 128

# Each patch has noisy stripes or bars of its own tilt, width, contrast and brightness.
# Red is the picture, and green its label: 1 for vertical.
SHADER = """
@vertex fn vertex(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
    return vec4f(f32(i & 1u) * 4.0 - 1.0, f32(i >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

var<private> state: u32;
fn random() -> f32 {
    state = (state ^ (state >> 15u)) * 0x2c1b3c6du + 0x9e3779b9u;
    state = (state ^ (state >> 13u)) * 0x297a2d39u;
    return f32(state >> 8u) / 16777216.0;
}

@fragment fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let pixel = vec2u(at.xy);
    state = (pixel.y / 8u) * 65536u + pixel.x / 8u;
    _ = random();
    let is_vertical = step(0.5, random());
    let angle = radians(90.0 * (1.0 - is_vertical) + mix(-30.0, 30.0, random()));
    let across = dot(vec2f(pixel % 8u), vec2f(cos(angle), sin(angle)));
    let wave = sin(mix(0.7, 2.2, random()) * across + 6.2832 * random());
    let stripes = clamp(mix(1.0, 4.0, random()) * wave, -1.0, 1.0);
    let value = mix(0.35, 0.65, random()) + mix(0.08, 0.3, random()) * stripes;
    state ^= pixel.y * 65536u + pixel.x;
    return vec4f(value + 0.1 * (random() - 0.5), is_vertical, 0.0, 1.0);
}
"""


def render_patches(device: wgpu.GPUDevice) -> tuple[np.ndarray, np.ndarray]:
    """Two sheets, as patches of [1, 8, 8] around zero, and their labels."""
    size, format = (SIDE * ACROSS, 2 * SIDE * ACROSS, 1), "rgba8unorm"
    module = device.create_shader_module(code=SHADER)
    pipeline = device.create_render_pipeline(
        layout="auto",
        vertex={"module": module},
        fragment={"module": module, "targets": [{"format": format}]},
    )
    texture = device.create_texture(size=size, format=format, usage="RENDER_ATTACHMENT|COPY_SRC")
    encoder = device.create_command_encoder()
    attachment = {"view": texture.create_view(), "load_op": "clear", "store_op": "store"}
    render_pass = encoder.begin_render_pass(color_attachments=[attachment])
    render_pass.set_pipeline(pipeline)
    render_pass.draw(3)
    render_pass.end()
    device.queue.submit([encoder.finish()])
    data = device.queue.read_texture({"texture": texture}, {"bytes_per_row": 4 * size[0]}, size)
    pixels = np.frombuffer(data, np.uint8).reshape(-1, SIDE, ACROSS, SIDE, 4) / 255
    patches = pixels.transpose(0, 2, 4, 1, 3).reshape(-1, 4, SIDE, SIDE)
    return patches[:, :1] - 0.5, patches[:, 1, 0, 0]


device = wgpu.gpu.request_adapter_sync(power_preference="high-performance").request_device_sync()
patches, labels = render_patches(device)
(seen, unseen), (seen_labels, unseen_labels) = np.split(patches, 2), np.split(labels, 2)

filters, head = Conv2d(device, 1, 2, 3, activation="relu"), LogisticHead(device, 2)
# Kernels that sum to zero answer to edges and not to brightness, so neither unit starts dead.
filters.weights = filters.weights - filters.weights.mean((2, 3), keepdims=True)
classifier = Sequential(filters, GlobalMeanPool(device), head)
random = np.random.default_rng(0)
for _ in range(STEPS):
    batch = random.integers(len(seen), size=BATCH)
    loss = classifier.train(seen[batch], seen_labels[batch], learning_rate=0.03)

is_vertical = classifier.forward(unseen) > 0.5
count = sum(layer.weights.size + layer.bias.size for layer in (filters, head))
print(f"{count} parameters, last loss {loss:.3f}")
print(f"Right on {np.mean(is_vertical == unseen_labels):.1%} of {len(unseen):,} unseen patches")

if len(sys.argv) > 1:
    # A row of what it calls horizontal, and one of what it calls vertical.
    framed = np.pad(unseen[:, 0] + 0.5, ((0, 0), (1, 1), (1, 1)))
    rows = [np.hstack(framed[is_vertical == side][:16]) for side in (False, True)]
    Image.fromarray(np.uint8(255 * np.vstack(rows)).repeat(6, 0).repeat(6, 1)).save(sys.argv[1])
