"""The README's animations."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from learned_shader import LearnedShader, open_source
from learned_shader.checkpoint.reading import read_checkpoint
from learned_shader.gpu.adapters import open_device
from learned_shader.gpu.offscreen import render_pixels
from learned_shader.media.images import to_bytes
from learned_shader.run.figures import font_file
from learned_shader.signature.uniforms import DIRECTION, LIGHT, Uniform

MILLISECONDS = 60  # of a frame
STRIP = 24  # above the pictures, for their captions
WIDTH, HEIGHT, ROW = 640, 300, 22  # of the sky, and of each slider


def side_by_side(name, directory, output):
    """A looped source beside what was learned of it."""
    device, size = open_device(None), read_checkpoint(directory).size
    learned = LearnedShader.load(device, directory)
    span = learned.parameter_range
    source = open_source(device, name, size=size, parameter_range=span, loop=True)
    font, (width, height) = ImageFont.truetype(font_file(), 14), size
    frames = []
    for value in np.linspace(*span, 50, endpoint=False).tolist():
        frame = Image.new("RGB", (2 * width, STRIP + height), (24, 24, 28))
        for left, caption, draw in (
            (0, "source", source.render),
            (width, "learned", learned.evaluate),
        ):
            pixels = render_pixels(device, draw, size, value)[..., :3]
            frame.paste(Image.fromarray(to_bytes(pixels, source.color_space)), (left, STRIP))
            centre = (left + width / 2, STRIP / 2)
            ImageDraw.Draw(frame).text(centre, caption, (230, 230, 235), font, anchor="mm")
        frames.append(frame)
    frames[0].save(
        output, save_all=True, append_images=frames[1:], duration=MILLISECONDS, quality=90
    )


def with_sliders(directory, output):
    """The learned sky, above its sliders as they move."""
    device = open_device(None)
    shader, font = (
        LearnedShader.load(device, directory),
        ImageFont.truetype(font_file(), 13),
    )
    frames = []
    for turn in np.linspace(0, 2 * np.pi, 120, endpoint=False):
        shares = {
            "sun": 0.04 + 0.8 * np.sin(turn / 2) ** 4,
            "haze": 0.45 - 0.45 * np.cos(2 * turn),
            "ground": 0.5 - 0.5 * np.cos(turn - 0.8),
        }
        ranges = {name: shader.parameter_range[name] for name in shares}
        values = {name: np.interp(shares[name], (0, 1), ranges[name]) for name in shares}
        pixels = render_pixels(device, shader.evaluate, (WIDTH, HEIGHT), values)
        frame = Image.new("RGB", (WIDTH, HEIGHT + 3 * ROW + 8), (24, 24, 28))
        frame.paste(Image.fromarray(to_bytes(pixels[..., :3], "linear")))
        draw = ImageDraw.Draw(frame)
        for row, (name, share) in enumerate(shares.items()):
            x, y = 80 + share * (WIDTH - 150), HEIGHT + 4 + ROW * (row + 0.5)
            draw.text((12, y), name, (230, 230, 235), font, anchor="lm")
            draw.line((80, y, WIDTH - 70, y), (70, 74, 88), 3)
            draw.ellipse((x - 6, y - 6, x + 6, y + 6), (89, 199, 217))
            draw.text((WIDTH - 12, y), f"{values[name]:.2f}", (230, 230, 235), font, anchor="rm")
        frames.append(frame)
    first, *rest = frames
    first.save(output, save_all=True, append_images=rest, duration=MILLISECONDS, quality=88)


def through_a_day(name, directory, output):
    """A sky beside what was learned of it, from before dawn until after dusk."""
    device, size = open_device(None), (1024, 512)
    draws = {
        "source": open_source(device, name, vary={LIGHT: None}).render,
        "learned": LearnedShader.load(device, directory).evaluate,
    }
    font, light = ImageFont.truetype(font_file(), 14), Uniform.checked(LIGHT, DIRECTION)
    width, height, frames = 512, 220, []
    for share in np.linspace(0, 1, 100):
        sun = {LIGHT: light.at([150 * share - 75, 66 * np.sin(np.pi * share) ** 2.5 - 7])}
        frame = Image.new("RGB", (2 * width, STRIP + height), (24, 24, 28))
        for left, (caption, draw) in zip((0, width), draws.items(), strict=True):
            pixels = render_pixels(device, draw, size, sun)[56:276, 256:768, :3]
            frame.paste(Image.fromarray(to_bytes(pixels, "linear")), (left, STRIP))
            centre = (left + width / 2, STRIP / 2)
            ImageDraw.Draw(frame).text(centre, caption, (230, 230, 235), font, anchor="mm")
        frames.append(frame)
    first, *rest = frames
    first.save(output, save_all=True, append_images=rest, duration=MILLISECONDS, quality=92, kmax=1)
