"""The commands and their flags."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from typing import Any

import click

from .. import __version__
from ..base import checks
from ..base.console import note, printable
from ..base.errors import DriverSettingError, LearnedShaderError
from ..options.kinds import FILTER, NETWORK
from ..options.table import Group
from ..signature.roles import ROLES
from ..targets import FORMATS
from . import flags

_DRAWING = (Group.FRAMES, Group.SOURCE, Group.DEVICE)
_COUNT = click.IntRange(1, checks.MAX_STEPS)


class _Commands(click.Group):
    def parse_args(self, context: click.Context, arguments: list[str]) -> list[str]:
        context.meta["arguments"] = list(arguments)
        return super().parse_args(context, arguments)

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except DriverSettingError as error:
            note(f"{error} Starting again with that.")
            context.exit(_run_again(context.meta["arguments"], {**os.environ, **error.variables}))
        except LearnedShaderError as error:
            raise click.ClickException(printable(str(error))) from None


def _run_again(arguments: list[str], environment: dict[str, str]) -> int:
    command = [sys.executable, "-P", "-m", "learned_shader", *arguments]
    with subprocess.Popen(command, env=environment) as child:
        # It gets Ctrl-C too, and must have time to save. A request to end is passed on.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, lambda *_: child.terminate())
        return child.wait()


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """Train a tiny neural network to imitate a shader, in portable WGSL.

    SOURCE is a shader (.glsl, .frag, .json, .gdshader, .shader, .hlsl, .wgsl), an image, a video,
    a folder of frames or of a material's maps, a .py source, or the name of a built-in scene (see
    `info`). DIR is a checkpoint.

    \b
    Try:  learned-shader train nebula -o out/nebula
    """


@main.command()
@click.argument("source")
@flags.output("DIR", "A new or empty directory for the checkpoint.")
@flags.options(list(Group), NETWORK)
@flags.as_json
def train(**arguments: Any) -> None:
    """Learn SOURCE, and save a checkpoint with pictures of the result."""
    from .train import run

    run(["train"], NETWORK, **arguments)


@main.command()
@click.argument("subject", metavar="SOURCE|DIR")
@flags.output(
    "FILE", "The extension picks the format: .png, .jpg, .webp, .bmp, .tif, .exr, .npy, .gif, .mp4."
)
@click.option("--parameter", type=float, metavar="P", help="Default: the middle of the range.")
@click.option(
    "--frames",
    type=click.IntRange(1, checks.MAX_FRAMES),
    metavar="N",
    help="Sweep the range in N frames, for .gif and .mp4. Default: 25 a second, or a clip's own.",
)
@click.option(
    "--show", type=click.Choice(list(ROLES)), help="A material's map. Default: a lit ball."
)
@click.option("--level", type=int, metavar="N", help="A material's mip level. Default: 0.")
@flags.precision
@flags.options(_DRAWING)
def render(**arguments: Any) -> None:
    """Draw a source or a checkpoint into a file."""
    from .render import run

    run(**arguments)


@main.command("eval")
@click.argument("directory", metavar="DIR", type=flags.PATH)
@click.argument("source")
@click.option(
    "--parameter",
    "parameters",
    type=float,
    multiple=True,
    metavar="P",
    help="Score the raw numbers here; repeatable. Default: five values that `train` does not use.",
)
@click.option("--no-verdict", is_flag=True, help="Only score; skip the timing and the rivals.")
@flags.precision
@flags.options([*_DRAWING, Group.INPUT])
@flags.as_json
def evaluate(**arguments: Any) -> None:
    """Score a checkpoint against SOURCE, and say whether it should replace it."""
    from .evaluate import run

    run(**arguments)


@main.command()
@click.argument("directory", metavar="DIR", type=flags.PATH)
@flags.output("FILE", "The file to write.")
@click.option(
    "--format",
    metavar="F",
    help=f"One of {', '.join(FORMATS)}. Default: from the extension.",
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
    help="clamp, wrap or mirror. Default: clamp; mirror in a format that plays; wrap for a loop.",
)
@click.option("--godot-version", type=int, metavar="3|4", help="For the format godot. Default: 4.")
@click.option(
    "--force",
    is_flag=True,
    help="Replace files that no export wrote, though never what DIR was learned from.",
)
@click.option(
    "--credit", metavar="TEXT", help="Author and licence. Default: the checkpoint's credit."
)
@flags.precision
def export(**arguments: Any) -> None:
    """Write a checkpoint as code that runs without this package."""
    from .export import run

    run(**arguments)


@main.command()
@click.argument("subject", metavar="SOURCE|DIR")
@click.option(
    "--checkpoint",
    type=flags.PATH,
    metavar="DIR",
    help="Compare SOURCE with this, and go on training it.",
)
@click.option("--frames", type=_COUNT, metavar="N", help="Close after drawing N frames.")
@click.option(
    "--screenshot", type=flags.PATH, metavar="FILE", help="Save the window's last picture."
)
@flags.options(set(Group) - {Group.RUN})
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
@click.argument("source", metavar="TARGET")
@flags.output("DIR", "A new or empty directory for the checkpoint.")
@flags.options(list(Group), FILTER)
@flags.as_json
def train_filter(**arguments: Any) -> None:
    """Learn to make TARGET, which is any SOURCE, from --input or from half its size."""
    from .train import run

    run(["filter", "train"], FILTER, **arguments)


@filters.command("apply")
@click.argument("directory", metavar="DIR", type=flags.PATH)
@click.argument("image", type=flags.PATH)
@flags.output("FILE", "An image, a video (.mp4, .mov, .mkv, .webm), a .gif, an .apng or a folder.")
@flags.precision
@flags.options([Group.DEVICE])
def apply_filter(**arguments: Any) -> None:
    """Run a learned filter over IMAGE: a picture, an animation, a video or a folder."""
    from .apply import run

    run(**arguments)


@main.command()
@click.argument("subject", metavar="[DIR|SHADER]", required=False)
@click.option(
    "--check", is_flag=True, help="Test whether the adapter gives right answers, in about a minute."
)
@flags.as_json
@flags.options([Group.FRAMES, Group.SOURCE, Group.DEVICE])
def info(**arguments: Any) -> None:
    """List adapters and built-in scenes, a checkpoint's facts, or a shader's costly functions."""
    from .info import run

    run(**arguments)
