"""Learn a shader inside a plain wgpu-py render loop. The five marked lines are all that it takes.

python examples/render_loop.py out/ripples
"""

import hashlib
import math
import struct
import sys

import wgpu
from PIL import Image

from learned_shader import Trainer  # 1

SIZE = (256, 256, 1)
FRAMES = 300
SHADER = """
@group(0) @binding(0) var<uniform> time: f32;

struct Fragment { @builtin(position) position: vec4f, @location(0) uv: vec2f }

@vertex fn vertex(@builtin(vertex_index) index: u32) -> Fragment {
    let corner = vec2f(f32(index & 1u), f32(index >> 1u)) * 4.0 - 1.0;
    return Fragment(vec4f(corner, 0.0, 1.0), corner);
}

@fragment fn fragment(in: Fragment) -> @location(0) vec4f {
    let ripple = 7.0 * distance(in.uv, vec2f(0.3, 0.2)) - 2.0 * time;
    return vec4f(0.45 + 0.4 * cos(ripple + vec3f(0.0, 0.9, 1.8)), 1.0);
}
"""

# The host's own renderer: a shader, drawn into a float texture that compute passes may read.
device = wgpu.gpu.request_adapter_sync(power_preference="high-performance").request_device_sync()
module = device.create_shader_module(code=SHADER)
pipeline = device.create_render_pipeline(
    layout="auto",
    vertex={"module": module},
    fragment={"module": module, "targets": [{"format": "rgba16float"}]},
)
clock = device.create_buffer(size=4, usage="UNIFORM|COPY_DST")
bindings = device.create_bind_group(
    layout=pipeline.get_bind_group_layout(0), entries=[{"binding": 0, "resource": clock}]
)
texture = device.create_texture(
    size=SIZE, format="rgba16float", usage="RENDER_ATTACHMENT|TEXTURE_BINDING"
)
# With a window, this would be context.get_current_texture().
screen = device.create_texture(
    size=SIZE, format="rgba8unorm-srgb", usage="RENDER_ATTACHMENT|COPY_SRC"
)


def render_source(encoder: wgpu.GPUCommandEncoder, time: float) -> None:
    device.queue.write_buffer(clock, 0, struct.pack("f", time))
    target = {"view": texture.create_view(), "load_op": "clear", "store_op": "store"}
    render_pass = encoder.begin_render_pass(color_attachments=[target])
    render_pass.set_pipeline(pipeline)
    render_pass.set_bind_group(0, bindings)
    render_pass.draw(3)
    render_pass.end()


directory = sys.argv[1] if len(sys.argv) > 1 else "out/ripples"
digest = hashlib.sha256(SHADER.encode()).hexdigest()

with Trainer(device, parameter_range=(0, 2)) as trainer:  # 2
    for frame in range(FRAMES):
        time = 1 - math.cos(frame / 20)
        encoder = device.create_command_encoder()
        render_source(encoder, time)
        trainer.train(encoder, texture, time, iterations=8)  # 3
        trainer.evaluate(encoder, screen, time)  # 4
        device.queue.submit([encoder.finish()])
        if frame % 60 == 59:
            print(f"step {trainer.steps}: {trainer.metrics(texture, time).psnr:.1f} dB")
    trainer.save(directory, source_digest=digest, fixed_state="ripples", overwrite=True)  # 5

pixels = device.queue.read_texture({"texture": screen}, {"bytes_per_row": 4 * SIZE[0]}, SIZE)
Image.frombytes("RGBA", SIZE[:2], bytes(pixels)).save(f"{directory}/screen.png")
print(f"Saved the checkpoint and screen.png in {directory}")
