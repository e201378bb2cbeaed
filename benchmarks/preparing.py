"""How long a host's frames are held up while a trainer is made, with an empty shader cache."""

import os
import statistics
import subprocess
import sys
import tempfile
import time

from learned_shader import Trainer, open_source
from learned_shader.gpu.adapters import open_device

from harness import finishing, report

FORMAT, FRAME_SECONDS, MOST_MS = "rgba16float", 1 / 60, 50


def host(model, how, adapter=None):
    """Draws a small scene 60 times a second, and then trains and draws too once it can."""
    device = open_device(adapter)
    source, usage = open_source(device, "silk"), "RENDER_ATTACHMENT|TEXTURE_BINDING"
    frame, output = (
        device.create_texture(size=(96, 54, 1), format=FORMAT, usage=usage) for _ in range(2)
    )
    trainer = pending = None

    def record(encoder):
        source.render(encoder, frame, 0.0)
        if trainer:
            trainer.train(encoder, frame, 0.0)
            trainer.evaluate(encoder, output, 0.0)

    draw, held = finishing(device, record), []
    draw()
    start = time.perf_counter()
    while not (trainer and trainer.steps):
        began = time.perf_counter()
        if how == "constructor":
            trainer = Trainer(device, model=model)
        else:
            pending = pending or Trainer.prepare(device, formats=[FORMAT], model=model)
            trainer = pending.result() if pending.done() else None
        draw()
        held.append(1000 * (time.perf_counter() - began))
        time.sleep(max(0, FRAME_SECONDS - held[-1] / 1000))
    result = f"longest frame {max(held):.0f} ms, median {statistics.median(held):.0f} ms; "
    result += f"{sum(each > MOST_MS for each in held)} of {len(held)} over {MOST_MS} ms; "
    result += f"training after {time.perf_counter() - start:.1f} s"
    target = "" if how == "constructor" else f"{MOST_MS} ms"
    report(f"{model}, by {how}", result, target, max(held) <= MOST_MS, max(held))


def run(device, adapter):
    for model in ("tiny", "motion"):
        for how in ("constructor", "prepare"):
            with tempfile.TemporaryDirectory() as cache:
                environment = os.environ | {"XDG_CACHE_HOME": cache}
                environment.pop("MESA_SHADER_CACHE_DISABLE", None)
                command = [sys.executable, __file__, model, how, *filter(None, [adapter])]
                subprocess.run(command, env=environment, check=True)


if __name__ == "__main__":
    host(*sys.argv[1:])
