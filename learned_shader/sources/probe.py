"""Builds and draws a user's shader in a child process first.

Some valid shaders abort the compiler, and that would take the whole process with it.
"""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys

import wgpu

from ..errors import LearnedShaderError
from ..gpu.adapters import describe, open_device
from ..gpu.textures import create_frame, read_texture
from .fragment import FragmentProgram

TIME_LIMIT = 60.0  # seconds
_REFUSED = 3  # the child's exit status when it has printed the compiler's message


class CompileError(Exception):
    """The compiler's own words, with line numbers in the whole module."""


def probe(adapter: wgpu.GPUAdapter, code: str, name: str) -> None:
    """Returns if `code` is safe to build in this process."""
    try:
        child = subprocess.run(
            [sys.executable, "-P", "-c", f"from {__name__} import main; main()"],
            input=json.dumps({"adapter": describe(adapter), "code": code}).encode(),
            capture_output=True,
            timeout=TIME_LIMIT,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise LearnedShaderError(
            f"{name} did not compile and draw a few pixels within {TIME_LIMIT:g} seconds. "
            "Look for a loop that never ends."
        ) from None
    if child.returncode == _REFUSED:
        raise CompileError(json.loads(child.stdout.splitlines()[-1]))
    if child.returncode != 0:
        log = child.stderr.decode(errors="replace")
        panic = re.search(r"panicked at .*\n(.+)", log)
        reason = panic[1] if panic else f"exit status {child.returncode}: {log.strip()[-200:]}"
        raise LearnedShaderError(
            f"{name} crashed the shader compiler ({reason.strip(': ')}). It may well be valid. "
            "One known cause is passing a pointer to part of a variable, as in f(&a[0]) or "
            "f(&s.x): copy that part into a variable of its own first."
        )


def main() -> None:
    request = json.load(sys.stdin)
    device = open_device(request["adapter"])
    try:
        program = FragmentProgram(device, request["code"])
        # Software drivers compile at the first draw.
        frame = create_frame(device, (8, 4))
        encoder = device.create_command_encoder()
        program.render(encoder, frame, 0.0)
        device.queue.submit([encoder.finish()])
        read_texture(device, frame)
    except wgpu.GPUError as error:
        print("\n" + json.dumps(str(error.message)))
        sys.exit(_REFUSED)
