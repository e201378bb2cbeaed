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
precision highp float; precision highp int;
precision highp sampler2D; precision highp sampler3D; precision highp samplerCube;
#define mediump highp
#define lowp highp
#define HW_PERFORMANCE 1
// Browsers leave these names free.
#define packed site_packed
#define texture2D site_texture2D
#define texture3D site_texture3D
uniform vec3 iResolution, iChannelResolution[4];
uniform vec4 iMouse, iDate;
uniform float iTime, iTimeDelta, iFrameRate, iSampleRate, iChannelTime[4];
uniform int iFrame;
uniform %s iChannel0; uniform %s iChannel1; uniform %s iChannel2; uniform %s iChannel3;
out vec4 site_color;
// Mesa leaves an out parameter undefined, even fragColor. This passes the caller's value in.
#define out inout
"""
MAIN = """void mainImage(out vec4 c, in vec2 f);
void main() { vec4 c = vec4(0); mainImage(c, gl_FragCoord.xy); site_color = c; }
#line 1
"""
CUBE_MAIN = """uniform mat3 site_face;
void mainCubemap(out vec4 c, in vec2 f, in vec3 o, in vec3 d);
void main() {
    vec3 ray = site_face * vec3(2. * gl_FragCoord.xy / iResolution.xy - 1., 1);
    vec4 c = vec4(0); mainCubemap(c, gl_FragCoord.xy, vec3(0), normalize(ray)); site_color = c;
}
#line 1
"""
# Each face's directions of s, of t and of its centre, from the OpenGL specification's table.
FACES = [
    (0, 0, -1, 0, -1, 0, 1, 0, 0),
    (0, 0, 1, 0, -1, 0, -1, 0, 0),
    (1, 0, 0, 0, 0, 1, 0, 1, 0),
    (1, 0, 0, 0, 0, -1, 0, -1, 0),
    (1, 0, 0, 0, -1, 0, 0, 0, 1),
    (-1, 0, 0, 0, -1, 0, 0, 0, -1),
]
SAMPLERS = {"cubemap": "samplerCube", "volume": "sampler3D"}
SRGB8_ALPHA8, SEAMLESS_CUBES = 0x8C43, 0x884F


def tab(code, channels=(), name="Image"):
    """A channel is its number, what it reads, and the site's settings with the `type` of input.

    It reads another tab, by name, or RGBA bytes with the top row first.
    """
    return {"name": name, "code": code, "channels": channels}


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
        self._gl.enable_direct(SEAMLESS_CUBES)

    def draw(self, code, size, time, channels=()):
        """RGB, top row first, or the compiler's complaint.

        `code` is the Image tab's, or a list of tabs in the order of drawing. With a list of times,
        it draws a frame at each and gives the last.
        """
        tabs = [tab(code, channels)] if isinstance(code, str) else code
        try:
            programs = [self._program(each) for each in tabs]
        except self._moderngl.Error as error:
            return str(error)
        buffers = {each["name"]: Buffer(self._gl, each["name"], size) for each in tabs}
        images = {
            id(pixels): self._image(pixels, **sampling)
            for each in tabs
            for _, pixels, sampling in each["channels"]
            if not isinstance(pixels, str)
        }
        for moment in np.atleast_1d(time):
            for each, program in zip(tabs, programs, strict=True):
                textures = [
                    buffers[read].latest(how) if isinstance(read, str) else images[id(read)]
                    for _, read, how in each["channels"]
                ]
                buffer = buffers[each["name"]]
                self._set(program, each["channels"], textures, buffer.size, float(moment))
                buffer.draw(program)
        pixels = np.frombuffer(buffers["Image"].latest({}).read(), np.float32)
        return np.nan_to_num(pixels).clip(0, 1).reshape(size[1], size[0], 4)[::-1, :, :3]

    def _program(self, tab):
        types = {number: how.get("type") for number, _, how in tab["channels"]}
        head = HEAD % tuple(SAMPLERS.get(types.get(number), "sampler2D") for number in range(4))
        main = CUBE_MAIN if tab["name"] == "Cube A" else MAIN
        return self._gl.program(vertex_shader=VERTEX, fragment_shader=head + main + tab["code"])

    def _set(self, program, channels, textures, size, time):
        # Nothing is ever bound to units 4 to 7.
        units, resolutions = [4, 5, 6, 7], np.zeros((4, 3), np.float32)
        times = np.zeros(4, np.float32)
        for (number, _, how), texture in zip(channels, textures, strict=True):
            texture.use(number)
            units[number], resolutions[number] = number, (*texture.size, 1)[:3]
            times[number] = time * (how.get("type") == "music")
        values = {
            "iResolution": (*size, 1),
            "iTime": time,
            "iFrame": round(time * 60),
            "iTimeDelta": 1 / 60,
            "iFrameRate": 60,
            "iSampleRate": 44100,
            **{f"iChannel{number}": unit for number, unit in enumerate(units)},
        }
        for name in set(values) & set(program):
            program[name].value = values[name]
        for name, array in {"iChannelResolution": resolutions, "iChannelTime": times}.items():
            if uniform := program.get(name, None):
                uniform.write(array[: uniform.array_length].tobytes())

    def _image(self, pixels, type="texture", **sampling):
        # As below, mip levels are made in float.
        is_exact = sampling.get("filter") == "mipmap"
        numbers, dtype = (pixels / np.float32(255), "f4") if is_exact else (pixels, "f1")
        if type == "volume":
            texture = self._gl.texture3d(pixels.shape[2::-1], 4, numbers.tobytes(), dtype=dtype)
        elif type == "cubemap":
            faces = numbers[[0, 1, 3, 2, 4, 5], ::-1] if sampling.get("vflip") else numbers
            texture = self._gl.texture_cube(pixels.shape[2:0:-1], 4, faces.tobytes(), dtype=dtype)
        else:
            return self._texture(pixels, **sampling)
        return sampled(texture, sampling)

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


class Buffer:
    """Two copies, which take turns, as on the site. A cube map is drawn a face at a time."""

    def __init__(self, gl, name, size):
        self._gl, is_cube = gl, name == "Cube A"
        self.size, dtype = ((1024, 1024), "f2") if is_cube else (size, "f4")
        zeros = np.zeros((*self.size, 4), dtype).tobytes()
        self._copies = [
            [gl.texture(self.size, 4, zeros, dtype=dtype) for _ in range(6 if is_cube else 1)]
            for _ in range(2)
        ]
        self._cube = gl.texture_cube(self.size, 4, zeros * 6, dtype=dtype) if is_cube else None

    def latest(self, sampling):
        return sampled(self._cube or self._copies[0][0], sampling)

    def draw(self, program):
        self._copies.reverse()
        for face, texture in zip(FACES, self._copies[0], strict=False):
            if uniform := program.get("site_face", None):
                uniform.value = face
            self._gl.framebuffer(texture).use()
            self._gl.vertex_array(program, []).render(vertices=3)
        for face, texture in enumerate(self._copies[0] if self._cube else ()):
            self._cube.write(face, texture.read())


def sampled(texture, sampling):
    import moderngl

    filter = sampling.get("filter", "nearest")
    texture.filter = (moderngl.NEAREST if filter == "nearest" else moderngl.LINEAR,) * 2
    if filter == "mipmap":
        texture.build_mipmaps()
    texture.repeat_x = texture.repeat_y = texture.repeat_z = sampling.get("wrap") == "repeat"
    return texture


if __name__ == "__main__":
    mesa = Mesa()
    while sys.stdin.buffer.peek():
        pickle.dump(mesa.draw(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
        sys.stdout.flush()
