"""Draws Shadertoy shaders with Mesa's own GLSL ES compiler, as the standard to compare with.

Use it in a process that has no wgpu device: the two cannot share Mesa.
"""

import os
import pickle
import sys

import numpy as np

VERTEX = """#version 300 es
void main() { gl_Position = vec4(vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0, 0, 1); }
"""
HEAD = """#version 300 es
precision highp float; precision highp int; precision highp sampler2D;
#define mediump highp
#define lowp highp
#define HW_PERFORMANCE 1
uniform vec3 iResolution, iChannelResolution[4];
uniform vec4 iMouse, iDate;
uniform float iTime, iTimeDelta, iFrameRate, iSampleRate, iChannelTime[4];
uniform int iFrame;
uniform sampler2D iChannel0, iChannel1, iChannel2, iChannel3;
out vec4 site_color;
// Mesa leaves an out parameter undefined, even fragColor. This passes the caller's value in.
#define out inout
void mainImage(out vec4 c, in vec2 f);
void main() { vec4 c = vec4(0); mainImage(c, gl_FragCoord.xy); site_color = vec4(c.rgb, 1); }
#line 1
"""
SRGB8_ALPHA8 = 0x8C43


class Mesa:
    def __init__(self):
        import moderngl

        # WebGL zeroes variables, and Mesa only when asked.
        os.environ["glsl_zero_init"] = "true"  # noqa: SIM112
        os.environ["MESA_DEBUG"] = "silent"
        self._moderngl = moderngl
        self._gl = moderngl.create_standalone_context(
            backend="egl", libgl="libGL.so.1", libegl="libEGL.so.1"
        )

    def draw(self, code, size, time, channels=()):
        """RGB, top row first, or the compiler's complaint.

        A channel is its number, its RGBA bytes with the top row first, and the site's settings.
        """
        gl = self._gl
        try:
            program = gl.program(vertex_shader=VERTEX, fragment_shader=HEAD + code)
        except self._moderngl.Error as error:
            return str(error)
        resolutions = np.zeros((4, 3), np.float32)
        for number, pixels, sampling in channels:
            self._texture(pixels, **sampling).use(number)
            resolutions[number] = (pixels.shape[1], pixels.shape[0], 1)
        values = {
            "iResolution": (*size, 1),
            "iTime": time,
            "iFrame": round(time * 60),
            "iTimeDelta": 1 / 60,
            "iFrameRate": 60,
            "iSampleRate": 44100,
            **{f"iChannel{number}": number for number in range(4)},
        }
        for name in set(values) & set(program):
            program[name].value = values[name]
        if uniform := program.get("iChannelResolution", None):
            uniform.write(resolutions[: uniform.array_length].tobytes())
        target = gl.framebuffer(gl.renderbuffer(size, dtype="f4"))
        target.use()
        target.clear()
        gl.vertex_array(program, []).render(vertices=3)
        pixels = np.frombuffer(target.read(components=3, dtype="f4"), np.float32)
        return np.nan_to_num(pixels).clip(0, 1).reshape(size[1], size[0], 3)[::-1]

    def _texture(self, pixels, filter="mipmap", wrap="repeat", vflip=True, srgb=False):
        moderngl = self._moderngl
        data = np.ascontiguousarray(pixels[::-1] if vflip else pixels)
        texture = self._gl.texture(
            pixels.shape[1::-1], 4, data, internal_format=SRGB8_ALPHA8 if srgb else None
        )
        if filter == "mipmap":
            texture.build_mipmaps()
            # Mesa's 8-bit mip levels get darker with each halving, so they are made in float.
            exact = self._gl.texture(texture.size, 4, data.astype(np.float32), dtype="f4")
            exact.build_mipmaps()
            for level in range(1, 1 if srgb else max(texture.size).bit_length()):
                values = np.frombuffer(exact.read(level), np.float32)
                texture.write(np.rint(values).astype(np.uint8), level=level)
        else:
            texture.filter = (moderngl.NEAREST if filter == "nearest" else moderngl.LINEAR,) * 2
        texture.repeat_x = texture.repeat_y = wrap == "repeat"
        return texture


if __name__ == "__main__":
    mesa = Mesa()
    while sys.stdin.buffer.peek():
        pickle.dump(mesa.draw(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
        sys.stdout.flush()
