"""The commands and their flags."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from .. import __version__, checks
from ..errors import LearnedShaderError
from .output import printable

_Decorator = Callable[[Callable[..., None]], Callable[..., None]]


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except LearnedShaderError as error:
            raise click.ClickException(printable(str(error))) from None


def _parse_size(context: click.Context, option: click.Parameter, text: str | None) -> Any:
    if text is None:
        return None
    match = re.fullmatch(r"\s*(\d{1,9})\s*[xX\N{MULTIPLICATION SIGN}]\s*(\d{1,9})\s*", text)
    if match is None:
        raise click.BadParameter(f"{text!r} is not a size; write it like 1920x1080.")
    return checks.size("--size", int(match[1]), int(match[2]))


def _size(default: str) -> _Decorator:
    return click.option("--size", metavar="WxH", callback=_parse_size, help=f"Default: {default}.")


def _output(metavar: str, help: str) -> _Decorator:
    return click.option("-o", "--output", metavar=metavar, type=_PATH, required=True, help=help)


def _parse_channels(context: click.Context, option: click.Parameter, given: Any) -> Any:
    if len(dict(given)) < len(given):
        raise click.BadParameter("a channel is given twice.")
    return dict(given)


def _parse_uniforms(context: click.Context, option: click.Parameter, given: Any) -> Any:
    uniforms = {}
    for name, text in given:
        try:
            numbers = [float(word) for word in text.split(",")]
        except ValueError:
            raise click.BadParameter(f"write the value of {name} like 0.5 or 320,180.") from None
        uniforms[name] = [checks.number(f"--uniform {name}", number) for number in numbers]
    return uniforms


def _shadertoy(command: Callable[..., None]) -> Callable[..., None]:
    channel = click.option(
        "--channel",
        "channels",
        type=(click.IntRange(0, 3), _PATH),
        multiple=True,
        callback=_parse_channels,
        metavar="N FILE",
        help="The image for a Shadertoy shader's iChannelN; repeatable.",
    )
    uniform = click.option(
        "--uniform",
        "uniforms",
        type=(str, str),
        multiple=True,
        callback=_parse_uniforms,
        metavar="NAME VALUE",
        help="Set iMouse, iDate or a uniform of its own: --uniform iMouse 320,180. Default: 0.",
    )
    return channel(uniform(command))


def _model(command: Callable[..., None]) -> Callable[..., None]:
    options = [
        click.option(
            "--model",
            metavar="NAME|FILE",
            help="tiny (the default), wide, grid, or a JSON or TOML file.",
        ),
        click.option(
            "--max-kib",
            type=click.IntRange(1, checks.MAX_KIB),
            metavar="N",
            help="The most that the weights may take, which grids fill. Default: 256 for grids.",
        ),
        click.option(
            "--domain",
            type=click.Choice(["picture", "direction"]),
            help="direction learns an equirectangular source as a sky. Default: picture.",
        ),
        click.option(
            "--transform",
            type=click.Choice(["linear", "log"]),
            help="log learns the logarithm of an HDR source. Default: linear.",
        ),
        click.option("--loss", type=click.Choice(["l2", "relative-l2", "l1"]), help="Default: l2."),
        click.option(
            "--alpha",
            type=click.Choice(checks.ALPHA_MODES),
            help="Skip pixels whose alpha is not 1 (mask, the default), ignore alpha, or learn it.",
        ),
    ]
    return _with_all(options, command)


def _run(command: Callable[..., None]) -> Callable[..., None]:
    options = [
        click.option("--no-holdout", is_flag=True, help="Train on the held-out pixels too."),
        click.option(
            "--save-every", type=_STEPS, metavar="N", help="Also save after every N steps."
        ),
        click.option(
            "--resume", type=_PATH, metavar="DIR", help="Continue this run, with its settings."
        ),
    ]
    return _with_all(options, command)


def _with_all(options: list[Any], command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(options):
        command = option(command)
    return command


_PATH = click.Path(path_type=Path, readable=False)
_STEPS = click.IntRange(1, checks.MAX_STEPS)
_json = click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")
_input = click.option(
    "--input", metavar="SOURCE", help="What a filter is given, to turn into the other source."
)
_scale = click.option(
    "--scale",
    type=click.IntRange(1, 2),
    metavar="2",
    help="Learn an upscaler. Without --input, it restores the source from half its size.",
)
_adapter = click.option(
    "--adapter", metavar="NAME", help="The GPU: its number in `info`, or part of its description."
)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """Train a tiny neural network to imitate a shader, on any GPU.

    SOURCE is a Shadertoy shader (.glsl, .frag, .json), a .wgsl scene, an image, a video, a folder
    of frames, a .py source, or the name of a built-in scene (see `info`). DIR is a checkpoint.

    \b
    Try:  learned-shader train nebula -o out/nebula
    """


@main.command()
@click.argument("source")
@_output("DIR", "A new or empty directory for the checkpoint.")
@_size("960x540, or an image's own")
@click.option(
    "--range",
    "parameter_range",
    type=(float, float),
    metavar="A B",
    help="The parameter values to learn. Default: -1 1; 0 2 for Shadertoy; all of a video.",
)
@click.option("--steps", type=_STEPS, metavar="N", help="Default: by the model and recipe.")
@click.option("--batch-size", type=int, metavar="N", help="Default: by the model and recipe.")
@click.option("--learning-rate", type=float, metavar="X", help="Default: the recipe's.")
@click.option("--seed", type=int, metavar="N", help="Default: 42.")
@click.option("--recipe", type=click.Choice(["tuned", "classic"]), help="Default: tuned.")
@_model
@_run
@_shadertoy
@_json
@_adapter
def train(**arguments: Any) -> None:
    """Learn SOURCE, and save a checkpoint with pictures of the result."""
    from .train import run

    run(**arguments)


@main.command()
@click.argument("subject", metavar="SOURCE|DIR")
@_output(
    "FILE", "The extension picks the format: .png, .jpg, .webp, .bmp, .tif, .exr, .npy, .gif, .mp4."
)
@_size("960x540, an image's own, or the size that a checkpoint was trained at")
@click.option("--parameter", type=float, metavar="P", help="Default: the middle of the range.")
@click.option(
    "--frames",
    type=click.IntRange(1, checks.MAX_FRAMES),
    metavar="N",
    help="Sweep the range in N frames, for .gif and .mp4. Default: 50.",
)
@_shadertoy
@_adapter
def render(**arguments: Any) -> None:
    """Draw a source or a checkpoint into a file."""
    from .render import run

    run(**arguments)


@main.command("eval")
@click.argument("directory", metavar="DIR", type=_PATH)
@click.argument("source")
@_size("the size that the checkpoint was trained at")
@click.option(
    "--parameter",
    "parameters",
    type=float,
    multiple=True,
    metavar="P",
    help="Score at this value; repeatable. Default: five values that `train` does not use.",
)
@_input
@click.option("--no-verdict", is_flag=True, help="Only score; skip the timing and the baking.")
@_shadertoy
@_json
@_adapter
def evaluate(**arguments: Any) -> None:
    """Score a checkpoint against SOURCE, and say whether it should replace it."""
    from .evaluate import run

    run(**arguments)


@main.command()
@click.argument("directory", metavar="DIR", type=_PATH)
@_output("FILE", "The file to write.")
@click.option(
    "--format",
    metavar="F",
    help="wgsl, glsl, hlsl, shadertoy, html or safetensors. Default: from the extension.",
)
@click.option(
    "--name",
    default="learned_shader",
    show_default=True,
    metavar="FUNCTION",
    help="Names the function, and prefixes everything else.",
)
@click.option(
    "--out-of-range",
    metavar="MODE",
    help="clamp, wrap or mirror. Default: clamp; mirror for shadertoy and html.",
)
def export(**arguments: Any) -> None:
    """Write a checkpoint as code that runs without this package."""
    from .export import run

    run(**arguments)


@main.command()
@click.argument("subject", metavar="SOURCE|DIR")
@click.option(
    "--checkpoint",
    type=_PATH,
    metavar="DIR",
    help="Compare SOURCE with this, and go on training it.",
)
@_size("960x540, an image's own, or the size that a checkpoint was trained at")
@click.option("--frames", type=_STEPS, metavar="N", help="Close after drawing N frames.")
@click.option("--screenshot", type=_PATH, metavar="FILE", help="Save the window's last picture.")
@_input
@_scale
@_model
@_shadertoy
@_adapter
def view(**arguments: Any) -> None:
    """Watch SOURCE being learned in a window, or play a checkpoint."""
    from .view import run

    run(**arguments)


@main.group("filter")
def filters() -> None:
    """Learn and apply image filters: blurs, outlines, anti-aliasing, upscalers.

    \b
    Try:  learned-shader filter train sculpture --scale 2 -o out/upscaler
    """


@filters.command("train")
@click.argument("target")
@_output("DIR", "A new or empty directory for the checkpoint.")
@_input
@_scale
@click.option("--model", metavar="NAME", help="tiny (the default), wide or linear.")
@_size("960x540, or an image's own. It is the target's")
@click.option("--steps", type=_STEPS, metavar="N", help="Default: 8,000.")
@click.option("--batch-size", type=int, metavar="N", help="Patches in a step. Default: 16.")
@click.option("--learning-rate", type=float, metavar="X", help="Default: 0.02.")
@click.option("--seed", type=int, metavar="N", help="Default: 42.")
@click.option(
    "--alpha",
    type=click.Choice(["mask", "ignore"]),
    help="Skip pixels whose alpha is not 1 (mask, the default), or ignore alpha.",
)
@_run
@_shadertoy
@_json
@_adapter
def train_filter(**arguments: Any) -> None:
    """Learn to make TARGET, which is any SOURCE, from --input or from half its size."""
    from .filters import train

    train(**arguments)


@filters.command("apply")
@click.argument("directory", metavar="DIR", type=_PATH)
@click.argument("image", type=_PATH)
@_output("FILE", "The extension picks the format: .png, .jpg, .webp, .bmp, .tif, .exr, .npy.")
@_adapter
def apply_filter(**arguments: Any) -> None:
    """Run a learned filter over IMAGE, which may be of any size."""
    from .filters import apply

    apply(**arguments)


@main.command()
@click.argument("directory", metavar="[DIR]", type=_PATH, required=False)
@_json
@_adapter
def info(**arguments: Any) -> None:
    """List adapters and built-in scenes, or a checkpoint's facts."""
    from .info import run

    run(**arguments)
