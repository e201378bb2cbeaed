"""`learned-shader info`."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from ..base.errors import ArgumentError
from ..base.files import as_path
from ..checkpoint.codecs.half import FP16
from ..checkpoint.credit import credit_in
from ..checkpoint.directory import METADATA, RESUME, WEIGHTS, holds_file
from ..checkpoint.reading import read_checkpoint
from ..gpu.adapters import describe, list_adapters, open_device
from ..options.table import checked, flags_of
from ..sources.probe import loop_limit
from ..sources.scene import built_in_scenes
from .output import say, say_json, say_table


def run(subject: str | None, check: bool, as_json: bool, **options: Any) -> None:
    given = checked(options)
    adapter, flags = given.get("adapter"), [name for name in given if name != "adapter"]
    is_shader = (
        subject
        and not os.path.isdir(subject)
        and Path(subject).name not in (METADATA, WEIGHTS, RESUME)
        and (os.path.isfile(subject) or subject.removeprefix("builtin:") in built_in_scenes())
    )
    if subject and is_shader and not check:
        from .functions import info

        info(subject, given, as_json)
        return
    if flags:
        raise ArgumentError(f"{flags_of(flags)} is for a shader's functions. Name a shader.")
    directory = None if subject is None else as_path("DIR", subject)
    if check and directory:
        raise ArgumentError("--check tests the adapter, not a checkpoint. Leave out the directory.")
    if check:
        from .check import run as run_checks

        run_checks(as_json, adapter)
    elif directory is None:
        _show_machine(as_json, adapter)
    else:
        _show_checkpoint(directory, as_json)


def _show_machine(as_json: bool, wanted: str | None) -> None:
    device = open_device(wanted)
    chosen, limit = describe(device.adapter), loop_limit(device)
    adapters = [describe(adapter) for adapter in list_adapters()]
    scenes = built_in_scenes()
    if as_json:
        say_json({"adapter": chosen, "adapters": adapters, "loopLimit": limit, "scenes": scenes})
        return
    say("Adapters, for --adapter:")
    used = adapters.index(chosen)
    say_table(
        [[str(n), name, "(used)" if n == used else ""] for n, name in enumerate(adapters)], "><<"
    )
    if limit:
        say(
            f"\nThis driver silently ends a pixel's loops after about {limit:,} iterations in all, "
            "so a shader that needs more draws wrongly."
        )
    say("\nBuilt-in scenes:")
    say_table(list(scenes.items()), "<<")


def _show_checkpoint(directory: Path, as_json: bool) -> None:
    checkpoint = read_checkpoint(directory)
    metadata = checkpoint.as_json()
    resumable, textures = holds_file(directory, RESUME), checkpoint.gpu_bytes
    fallback = checkpoint.fallback_bytes
    counted = " of textures" if fallback == textures else ", with its mips and its network"
    is_half = all(each.codec == FP16 for each in checkpoint.model.tensors(checkpoint.weights))
    if as_json:
        metrics = metadata.get("metrics")
        psnr = metrics.get("psnr") if isinstance(metrics, dict) else None
        sizes = {"bytes": len(checkpoint.data), "gpuBytes": textures}
        sizes |= {"fallbackGpuBytes": fallback} if fallback != textures else {}
        say_json({**metadata, "psnr": psnr, **sizes, "resumable": resumable})
        return
    facts = {
        "schema": metadata["schema"],
        "network": checkpoint.model.describe(" -> "),
        **checkpoint.format.summary(checkpoint.model),
        "weights": f"{len(checkpoint.data):,} bytes" + (" of FP16" if is_half else ""),
        "on the GPU": f"{textures:,} bytes{counted}" if textures else None,
        "in 8 bits": f"{fallback:,} bytes, where its format is lacking"
        if fallback != textures
        else None,
        "sha256": checkpoint.sha256,
        "colour space": checkpoint.signature.color_space,
        "trained at": "{}x{}".format(*checkpoint.size) if checkpoint.size else None,
        "steps": metadata.get("steps"),
        "batch size": metadata.get("batchSize"),
        "seed": metadata.get("seed"),
        "training": metadata.get("training"),
        "validation": metadata.get("validation"),
        "fixed state": metadata.get("fixedState"),
        "source digest": metadata.get("sourceShaderDigest"),
        "resumable": "yes" if resumable else f"no: it has no {RESUME}",
    }
    say(f"Checkpoint {directory}")
    rows = [[name, " ".join(str(fact).split())] for name, fact in facts.items() if fact is not None]
    credit = (credit_in(checkpoint) or "").splitlines()
    rows += [["" if at else "credit", line] for at, line in enumerate(credit)]
    say_table(rows, "<<")
