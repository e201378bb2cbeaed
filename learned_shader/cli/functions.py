"""What `info` and `eval` say of the functions in a shader."""

from __future__ import annotations

from typing import Any

from tqdm import tqdm

from ..base.checks import Size
from ..base.errors import ArgumentError
from ..gpu.adapters import describe, open_device
from ..in_place.replacing import share_of
from ..in_place.verdict import Verdict
from ..options.table import Given
from ..run.opening import open_request
from ..run.verdict.judging import WORTHWHILE
from ..sources.tracing.site import HasSites
from .output import say, say_json, say_table

_MOST_TIMED = 24


def info(shader: str, given: Given, as_json: bool) -> None:
    if "function" in given:
        raise ArgumentError("`info` lists all of a shader's functions. Leave out --function.")
    device = open_device(given.get("adapter"), ["timestamp-query"])
    picture = open_request(device, given, shader, revisits=False).target
    if not (picture and isinstance(picture, HasSites)):
        raise ArgumentError(f"{shader} is neither a checkpoint nor a GLSL, Godot or WGSL shader.")
    span = picture.default_range.over(given.get("parameter_range"), picture.name)
    queries = picture.signature.space(span).unseen()
    sites = sorted(picture.sites(), key=lambda each: -each.cost)
    timed = [each for each in sites if not each.problem][:_MOST_TIMED]
    found: list[dict[str, Any]] = []
    for site in tqdm(timed, "Timing", unit="function", leave=False, disable=None):
        share = share_of(device, picture, site, queries)
        own = {"name": site.name, "line": site.place.line, "arguments": list(site.arguments)}
        found.append(own | {"share": share, "mostGain": 1 / (1 - share)})
    found.sort(key=lambda each: -each["share"])
    others = {each.name: each.problem or "it was not timed" for each in sites if each not in timed}
    if as_json:
        say_json({"functions": found, "others": others, "adapter": describe(device.adapter)})
        return
    rows = [
        [
            f"{e['name']}({', '.join(e['arguments'])})",
            str(e["line"]),
            f"{e['share']:.0%}",
            f"{e['mostGain']:.2f}x",
        ]
        for e in found
    ]
    if rows:
        say(
            f"The functions of {picture.name} that can be learned, on {describe(device.adapter)}:\n"
        )
        say_table([["", "line", "of the frame's time", "the most to gain"], *rows], "<>>>")
        say("\nA function's share takes in those that it calls, and is only a rough measure.")
    if not any(each["mostGain"] >= WORTHWHILE for each in found):
        say("No function is worth replacing. `train` without --function learns the whole picture.")
    if others:
        say("\nNot listed:")
        say_table([[name, reason.partition(". ")[0]] for name, reason in others.items()], "<<")


def say_verdict(verdict: Verdict, size: Size) -> None:
    say("\nDrawing {}x{} on {}:\n".format(*size, verdict.adapter))
    rows = [
        ["", "time (ms)", "PSNR (dB)"],
        ["the shader", f"{verdict.source.ms:.2f}", "exact"],
        [
            f"with {verdict.function} replaced",
            f"{verdict.learned.ms:.2f}",
            f"{verdict.learned.db:.2f}",
        ],
    ]
    say_table(rows, "<>>")
    say(f"\nReplace it? {verdict.sentence}")
    if verdict.advice:
        say(verdict.advice)
