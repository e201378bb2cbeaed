"""Runs the probe's child, and tells a slow compile from a draw that hangs."""

from __future__ import annotations

import json
import os
import pickle
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from ..base.errors import DriverSettingError, LearnedShaderError, own_failure

# The child prints one of these as it starts on each pass, and then has so many seconds.
COMPILING, DRAWING = "compiling", "drawing"
LIMITS = {COMPILING: 300.0, DRAWING: 60.0}
# With Mesa 22, LLVM's analysis of a loop takes in every loop before it, again and again. Each
# further loop nearly trebles the time, so a shader that is not done by now may take days.
SOFTWARE_LIMIT = 60.0
_UNOPTIMISED = {"GALLIVM_PERF": "nopt"}


class CrashError(LearnedShaderError):
    """The driver or wgpu aborted."""


def answer_of(module: str, question: object, name: str, adapter: str) -> object:
    """`module.main` finds the pickled `question` on stdin, and prints JSON as its last line."""
    with tempfile.TemporaryDirectory() as folder:
        asked, said, logged = (Path(folder, each) for each in ("in", "out", "log"))
        asked.write_bytes(pickle.dumps(question))
        with asked.open("rb") as stdin, said.open("wb") as stdout, logged.open("wb") as stderr:
            child = subprocess.Popen(
                [sys.executable, "-P", "-c", f"from {module} import main; main()"],
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                env={**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            )
        try:
            _wait_for(child, said, name, adapter)
        finally:
            child.kill()
            child.wait()
        if child.returncode == 0:
            return json.loads(said.read_bytes().splitlines()[-1])
        log = logged.read_text(errors="replace")
    if child.returncode == 1 and "Traceback (most recent call last)" in log:
        raise own_failure(f"try out {name}", log.strip().splitlines()[-1])
    panic = re.search(r"panicked at .*\n(.+)", log)
    reason = panic[1] if panic else f"exit status {child.returncode}: {log.strip()[-200:]}"
    raise CrashError(
        f"{name} crashed the shader compiler ({reason.strip(': ')}). It may well be valid."
    )


def _wait_for(child: subprocess.Popen[bytes], said: Path, name: str, adapter: str) -> None:
    can_skip = "llvmpipe" in adapter and "nopt" not in os.environ.get("GALLIVM_PERF", "")
    limits = LIMITS | ({COMPILING: SOFTWARE_LIMIT} if can_skip else {})
    steps, since = [COMPILING], time.monotonic()
    while True:
        with suppress(subprocess.TimeoutExpired):
            child.wait(0.1)
            return
        words = said.read_text(errors="replace").split()
        if steps != (now := [COMPILING, *(word for word in words if word in limits)]):
            steps, since = now, time.monotonic()
        if time.monotonic() - since > (seconds := limits[steps[-1]]):
            break
    if steps[-1] == DRAWING:
        raise LearnedShaderError(
            f"{name} timed out: it compiled, but did not draw a few pixels within {seconds:g} "
            "seconds. Look for a loop that never ends."
        )
    slow = f"{name} is slow to compile: the driver had not finished after {seconds:g} seconds."
    if can_skip:
        raise DriverSettingError(
            f"{slow} Older versions of Mesa take that long over some 15 loops in a row, counting "
            "each call of a function that has one. Mesa 26 does not.",
            _UNOPTIMISED,
            "turns the driver's optimiser off, so everything runs slower than it could",
        )
    raise LearnedShaderError(
        f"{slow} It may well be valid. Drivers copy a function to each place that calls it, so "
        "call large ones from fewer places, or try another --adapter."
    )
