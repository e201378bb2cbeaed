"""The flags that several commands share."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from ..base import checks

_Decorator = Callable[[Callable[..., None]], Callable[..., None]]


def _parse_size(context: click.Context, option: click.Parameter, text: str | None) -> Any:
    if text is None:
        return None
    match = re.fullmatch(r"\s*(\d{1,9})\s*[xX\N{MULTIPLICATION SIGN}]\s*(\d{1,9})\s*", text)
    if match is None:
        raise click.BadParameter(f"{text!r} is not a size; write it like 1920x1080.")
    return checks.size("--size", int(match[1]), int(match[2]))


def size(default: str) -> _Decorator:
    return click.option("--size", metavar="WxH", callback=_parse_size, help=f"Default: {default}.")


def output(metavar: str, help: str) -> _Decorator:
    return click.option("-o", "--output", metavar=metavar, type=PATH, required=True, help=help)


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


def shadertoy(command: Callable[..., None]) -> Callable[..., None]:
    channel = click.option(
        "--channel",
        "channels",
        type=(click.IntRange(0, 3), PATH),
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


def model(command: Callable[..., None]) -> Callable[..., None]:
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


def run(command: Callable[..., None]) -> Callable[..., None]:
    options = [
        click.option("--no-holdout", is_flag=True, help="Train on the held-out pixels too."),
        click.option(
            "--save-every", type=STEPS, metavar="N", help="Also save after every N steps."
        ),
        click.option(
            "--resume", type=PATH, metavar="DIR", help="Continue this run, with its settings."
        ),
    ]
    return _with_all(options, command)


def _with_all(options: list[Any], command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(options):
        command = option(command)
    return command


PATH = click.Path(path_type=Path, readable=False)
STEPS = click.IntRange(1, checks.MAX_STEPS)
as_json = click.option(
    "--json", "as_json", is_flag=True, help="Print the result as one JSON object."
)
input = click.option(
    "--input", metavar="SOURCE", help="What a filter is given, to turn into the other source."
)
scale = click.option(
    "--scale",
    type=click.IntRange(1, 2),
    metavar="2",
    help="Learn an upscaler. Without --input, it restores the source from half its size.",
)
adapter = click.option(
    "--adapter", metavar="NAME", help="The GPU: its number in `info`, or part of its description."
)
